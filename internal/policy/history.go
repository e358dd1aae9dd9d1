package policy

import (
	"fmt"
	"maps"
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
		return c.newLine(r).dropRefs(a)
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
		return l.owners(l.repo, slices.Sorted(maps.Keys(s.changes)))
	}
	paths, err := l.stashed(s.commit, l.repo.root, nil)
	if err != nil {
		return nil, err
	}
	// Only a stash of untracked files has a third parent.
	untracked, _ := l.list(l.repo.root, nil, "ls-tree", "-r", "--name-only", "-z", s.commit+"^3")
	back, err := l.status(l.repo.root, nil, true)
	if err != nil {
		return nil, err
	}
	return l.owners(l.repo, slices.DeleteFunc(append(paths, untracked...), func(file string) bool { return back[file] != change{} }))
}

// dropRefs refuses to delete or move a branch that alone holds some commit.
func (l *line) dropRefs(a *action.Action) error {
	out, err := l.git.ask("for-each-ref", "--format=%(refname)", "refs/heads")
	if err != nil {
		return err
	}
	existing, current := strings.Fields(out), "refs/heads/"+gitfiles.Branch(l.repo.gitDir)
	for _, ref := range a.Git.Names {
		l.dropped[ref] = true
	}
	for _, ref := range a.Git.Names {
		if ref == "HEAD" {
			ref = current
		}
		// Moving the current branch is a reset, which its reflog can take back.
		moved := a.Git.Source != "" && ref == current
		if moved || !slices.Contains(existing, ref) || l.madeBranch(l.repo, ref) {
			continue
		}
		alone, err := l.holdsAlone(ref, a.Git.Source)
		if err != nil {
			return err
		}
		if alone {
			l.refuseDiscard(subject(a)+" drops unmerged commits of "+clip(strings.TrimPrefix(ref, "refs/heads/"))+", a branch that you did not create",
				"Use another name for your branch; `git branch -d` deletes merged ones.")
		}
	}
	return nil
}

// holdsAlone reports whether a branch has a commit that no ref would be left
// with, once it has moved to target or, for "", is gone.
func (l *line) holdsAlone(ref, target string) (bool, error) {
	args := []string{"rev-list", "--max-count=1", "--ignore-missing", ref, "--not", "--exclude=" + ref}
	for dropped := range l.dropped {
		args = append(args, "--exclude="+dropped)
	}
	args = append(args, "--glob=refs/heads/*", "--remotes", "--tags", "--end-of-options")
	args = append(args, l.keptRevisions()...)
	if target != "" && action.Known(target) {
		args = append(args, target)
	}
	commit, err := l.git.ask(append(args, "--")...)
	return commit != "", err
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
