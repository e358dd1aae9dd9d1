package policy

import (
	"slices"
	"strings"

	"agentrelay/classify/action"
	"agentrelay/internal/config"
	"agentrelay/internal/realpath"
	"agentrelay/internal/workspace"
)

// gitFiles judges a write or delete that goes to git's own files, or to hooks
// that are kept in the tree, without going through git.
func (c *check) gitFiles(a *action.Action, file string) bool {
	does := subject(a) + " " + verb(a) + " " + c.show(file)
	rel, ok := c.inGitDir(file)
	if !ok {
		return c.isHook(a, file) && c.refuse(hookRefusal(does+", a git hook"))
	}
	first, rest, _ := strings.Cut(strings.ToLower(rel), "/")
	switch {
	case strings.HasSuffix(rel, ".lock"):
		return false
	case first == "hooks" || first == "" && a.Kind == action.Write && a.Recursive:
		return c.refuse(hookRefusal(does + ", which changes git's hooks"))
	case first == "config" || first == "config.worktree" || first == "commondir":
		r := hookRefusal(does + ", which says what git runs")
		r.instead = "Use `git config` for settings that run no program."
		return c.refuse(r)
	case first == "logs" || first == "refs" && (rest == "stash" || strings.HasPrefix(rest, "heads/")):
		return c.refuse(discardRefusal(does+", which drops history behind git's back", "Use git's own commands."))
	case first == "" && a.Keeps:
		return false
	case !action.Known(first) || slices.Contains(vitalGitFiles, first):
		return c.refuse(refusal{
			rule: config.OutsideWrite, reason: does + ", which damages the repository", sweeping: true,
			instead: "Use git's own commands, or tell the owner what is wrong with it.",
		})
	}
	return false
}

var vitalGitFiles = []string{"", "head", "objects", "refs", "packed-refs", "reftable", "index", "modules", "worktrees", "lfs"}

// inGitDir returns a path relative to the git folder that holds it: the
// workspace's, or that of a repository or worktree nested in the tree.
func (c *check) inGitDir(file string) (string, bool) {
	rel, ok := c.names.Rel(file, c.record.CommonDir)
	if !ok {
		rel, ok = c.inNestedGitDir(file)
	}
	// Linked worktrees and submodules have git folders within it.
	if first, rest, _ := strings.Cut(rel, "/"); ok && (first == "worktrees" || first == "modules") {
		for dir := rest; dir != ""; {
			_, dir, _ = strings.Cut(dir, "/")
			name, _, _ := strings.Cut(dir, "/")
			if name == "hooks" || strings.HasPrefix(name, "config") || dir == "commondir" {
				return dir, true
			}
		}
	}
	return rel, ok
}

func (c *check) inNestedGitDir(file string) (string, bool) {
	rel, ok := c.names.Rel(file, c.tree)
	for name := range strings.SplitSeq(rel, "/") {
		rel = strings.TrimPrefix(rel[len(name):], "/")
		if ok && c.names.Equal(name, ".git") {
			return rel, realpath.Exists(strings.TrimSuffix(file, rel))
		}
	}
	return "", false
}

// worktreeBeneath refuses to delete a folder that holds someone else's worktree.
func (c *check) worktreeBeneath(dir string) bool {
	if c.placeOf(dir) == inScratch {
		return false
	}
	root := c.othersWorktreeBeneath(dir)
	return root != "" && c.refuseDiscard("that would drop the worktree "+c.show(root)+", which you did not create", leaveIt)
}

func (c *check) othersWorktreeBeneath(dir string) string {
	if c.linked == nil {
		c.linked = append([]workspace.Tree{}, workspace.Linked(c.record.CommonDir)...)
	}
	for _, linked := range c.linked {
		if c.names.Within(linked.Root, dir) && !c.madeWorktree(linked.Root) {
			return linked.Root
		}
	}
	return ""
}
