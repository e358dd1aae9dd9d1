package policy

import (
	"cmp"
	"os"
	"path"

	"agentrelay/classify/action"
	"agentrelay/internal/config"
	"agentrelay/internal/gitfiles"
	"agentrelay/internal/realpath"
	"agentrelay/internal/workspace"
)

// A repository is the one that a git command would work on.
type repository struct {
	// dir is where git runs, and root is the worktree. Where git would find no
	// repository, root is dir and gitDir is empty.
	dir, root, gitDir string
	// ours means that it shares its refs with the workspace.
	ours bool
	// scratch means that its history is outside the git rules.
	scratch bool
	// fresh means that an earlier command of the line makes the worktree.
	fresh bool
	// unknown means that the command's folder can't be known.
	unknown bool
}

// repositoryAt finds the repository that holds dir now.
func (c *check) repositoryAt(dir string) repository {
	if !path.IsAbs(dir) || len(dir) > realpath.MaxLen {
		return repository{unknown: true}
	}
	dir = c.locate(dir, false).path
	r := repository{dir: dir, root: dir}
	if tree, ok := workspace.Enclosing(knownDir(dir)); ok {
		r.root, r.gitDir = tree.Root, tree.GitDir
	}
	r.scratch = c.placeOf(dir) == inScratch && (r.gitDir == "" || c.isScratch(r.gitDir) || !c.isScratch(r.root))
	r.ours = !r.scratch && r.gitDir != "" && gitfiles.CommonDir(r.gitDir) == c.record.CommonDir
	r.unknown = !r.scratch && !action.Known(dir)
	return r
}

// repositoryOf finds the repository of the action being judged, which earlier
// commands of the line may have made.
func (c *check) repositoryOf(g *action.Git) repository {
	if g == nil {
		return repository{unknown: true}
	}
	r := c.repositoryAt(g.Dir)
	for _, made := range c.made {
		if c.names.Within(r.dir, made.root) && (r.gitDir == "" || len(made.root) >= len(r.root)) {
			made.dir = r.dir
			r = made
		}
	}
	if g.GitDir != "" {
		gitDir := c.locate(g.GitDir, false).path
		if path.Base(gitDir) == ".git" {
			gitDir = cmp.Or(gitfiles.GitDir(gitDir), gitDir)
		}
		r = repository{dir: r.dir, root: r.dir, gitDir: gitDir, scratch: c.placeOf(gitDir) == inScratch}
		r.ours = gitfiles.CommonDir(gitDir) == c.record.CommonDir
		r.unknown = !r.scratch && !action.Known(gitDir) || r.dir == "" && g.WorkTree == ""
	}
	if g.WorkTree != "" {
		r.root = c.locate(g.WorkTree, false).path
		r.unknown = r.unknown || !action.Known(r.root) && c.placeOf(r.root) != inScratch
		if !c.names.Within(r.dir, r.root) {
			r.dir = r.root
		}
	}
	return r
}

// maxMade is how many new repositories of one line are told apart from their
// surroundings.
const maxMade = 100

// changeRepository applies outside-write to a git command that changes a
// repository, and notes the repositories and worktrees that the line makes.
func (c *check) changeRepository(a *action.Action) {
	g := a.Git
	r := c.repositoryOf(g)
	c.noteStep(g, r)
	switch {
	case len(c.made) >= maxMade:
	case g.Op == action.CreateRepo && isVacant(r.dir):
		c.made = append(c.made, repository{root: r.dir, fresh: true, scratch: c.placeOf(r.dir) == inScratch})
	case g.Op == action.AddWorktree && len(g.Names) > 0:
		if root := c.locate(g.Names[0], false).path; isVacant(root) {
			c.made = append(c.made, repository{root: root, gitDir: r.gitDir, fresh: true, ours: r.ours, scratch: r.scratch})
		}
	}
	if r.unknown || r.scratch {
		return
	}
	if c.placeOf(r.root) == outside && (!r.ours || !c.madeWorktree(r.root)) || !r.ours && g.GitDir != "" && c.placeOf(r.gitDir) == outside {
		c.refuse(refusal{
			rule: config.OutsideWrite, reason: subject(a) + " changes the repository in " + c.show(r.root) + ", outside the workspace",
			instead: "Work in the workspace, or in a clone in a temp folder.",
			fix:     guardsLine("writable", c.show(r.root)),
		})
	}
}

// isVacant reports whether a repository made in dir would start with no files
// of anyone's.
func isVacant(dir string) bool {
	entries, _ := os.ReadDir(dir) // a missing folder is vacant too
	return path.IsAbs(dir) && len(entries) == 0
}

// madeWorktree reports whether the unit made one of our repository's worktrees.
func (c *check) madeWorktree(root string) bool {
	return c.Work != nil && root != c.record.Main && c.Work.MadeWorktree(root)
}
