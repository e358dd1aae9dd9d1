package policy

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"agentrelay/classify/action"
	"agentrelay/internal/gitfiles"
	"agentrelay/internal/workspace"
)

// dropHistory judges the loss of stashes, branches, reflogs and worktrees.
func (c *check) dropHistory(a *action.Action, r repository) error {
	g := a.Git
	if slices.ContainsFunc(g.Names, hasHole) || r.gitDir == "" {
		c.unknownDiscard(a)
		return nil
	}
	if r.fresh {
		r = c.repositoryAt(c.tree)
	}
	switch g.Op {
	case action.DropStash:
		return c.newLine(r).dropStashes(a)
	case action.DropRef:
		return c.dropRefs(a, r)
	case action.DropWorktree:
		return c.dropWorktrees(a, r)
	case action.DropReflog:
		if len(g.Names) == 0 || slices.ContainsFunc(g.Names, func(ref string) bool { return !c.madeBranch(r, ref) }) {
			c.refuseDiscard(subject(a)+" drops reflog entries, by which the owner recovers lost commits", leaveIt)
		}
	default:
		c.refuseDiscard(subject(a)+" deletes unreachable objects at once, so that lost work can't be recovered", "Plain `git gc` is fine.")
	}
	return nil
}

func (c *check) madeBranch(r repository, ref string) bool {
	return r.ours && c.Work != nil && c.Work.MadeBranch(ref)
}

func (l *line) dropStashes(a *action.Action) error {
	if err := l.replay(true); err != nil {
		return err
	}
	for _, i := range l.stashesNamed(a.Git.Names) {
		s := l.stashes[i]
		if s.commit != "" && (!l.repo.ours || l.Work == nil || !l.Work.MadeStash(s.commit)) {
			l.refuseDiscard(fmt.Sprintf("%s drops stash@{%d}, which you did not create", subject(a), i), leaveIt)
			return nil
		}
		stranded, err := l.onlyIn(s)
		if err != nil {
			return err
		}
		if len(stranded) > 0 {
			l.refuseDiscard(fmt.Sprintf("%s drops stash@{%d}, which holds the owner's uncommitted work in %s", subject(a), i, some(stranded)),
				"Bring it back with `git stash pop`.")
		}
	}
	return nil
}

// onlyIn returns the owner's work that one of the agent's stashes took away,
// and that is not back in the tree.
func (l *line) onlyIn(s stash) ([]string, error) {
	if s.applied {
		return nil, nil
	}
	if s.commit == "" {
		return l.owners(l.repo, s.paths)
	}
	paths, err := l.list(l.repo.root, nil, "diff", "--name-only", "-z", "--no-renames", s.commit+"^", s.commit)
	if err != nil {
		return nil, err
	}
	// Only a stash of untracked files has a third parent.
	untracked, _ := l.list(l.repo.root, nil, "ls-tree", "-r", "--name-only", "-z", s.commit+"^3")
	changed, err := l.list(l.repo.root, nil, "status", "--porcelain", "-z", "--untracked-files=all", "--no-renames")
	if err != nil {
		return nil, err
	}
	back := map[string]bool{}
	for _, record := range changed {
		back[record[min(3, len(record)):]] = true
	}
	return l.owners(l.repo, slices.DeleteFunc(append(paths, untracked...), func(file string) bool { return back[file] }))
}

// dropRefs refuses to delete or move a branch that alone holds some commit.
func (c *check) dropRefs(a *action.Action, r repository) error {
	git := c.runner(r)
	g := a.Git
	out, err := git.ask("for-each-ref", "--format=%(refname)", "refs/heads")
	if err != nil {
		return err
	}
	existing := strings.Fields(out)
	if c.dropped == nil {
		c.dropped = map[string]bool{}
	}
	for _, ref := range g.Names {
		c.dropped[ref] = true
	}
	others := []string{"--not"}
	for _, ref := range existing {
		if c.dropped[ref] {
			others = append(others, "--exclude="+ref)
		}
	}
	current := "refs/heads/" + gitfiles.Branch(r.gitDir)
	for _, ref := range g.Names {
		if ref == "HEAD" {
			ref = current
		}
		// Moving the current branch is a reset, which its reflog can take back.
		moved := g.Source != "" && ref == current
		if moved || !slices.Contains(existing, ref) || c.madeBranch(r, ref) {
			continue
		}
		args := slices.Concat([]string{"rev-list", "--max-count=1", "--ignore-missing", ref}, others,
			[]string{"--exclude=" + ref, "--glob=refs/heads/*", "--remotes", "--tags"})
		if g.Source != "" && action.Known(g.Source) {
			args = append(args, "--end-of-options", g.Source)
		}
		alone, err := git.ask(append(args, "--")...)
		if err != nil {
			return err
		}
		if alone != "" {
			c.refuseDiscard(subject(a)+" drops unmerged commits of "+clip(strings.TrimPrefix(ref, "refs/heads/"))+", a branch that you did not create",
				"Use another name for your branch; `git branch -d` deletes merged ones.")
		}
	}
	return nil
}

func (c *check) dropWorktrees(a *action.Action, r repository) error {
	for _, linked := range workspace.Linked(gitfiles.CommonDir(r.gitDir)) {
		named := slices.ContainsFunc(a.Git.Names, func(name string) bool {
			if !path.IsAbs(name) && strings.HasSuffix(linked.Root, "/"+name) {
				return true
			}
			return c.names.Equal(linked.Root, c.locate(c.config.Expand(name, r.dir), false).path)
		})
		if !named {
			continue
		}
		if r.ours && c.madeWorktree(linked.Root) || c.placeOf(linked.Root) == inScratch {
			c.atRisk(linked.Root)
			continue
		}
		if !a.Git.Force {
			changes, err := c.runner(repository{root: linked.Root, gitDir: linked.GitDir}).ask("status", "--porcelain")
			if err != nil {
				return err
			}
			if len(changes) > 0 {
				continue // git itself refuses
			}
		}
		c.refuseDiscard(subject(a)+" drops the worktree "+c.show(linked.Root)+", which you did not create", leaveIt)
	}
	return nil
}
