package policy

import (
	"path"
	"slices"
	"strings"

	"agentrelay/classify/action"
	"agentrelay/internal/config"
	"agentrelay/internal/gitfiles"
	"agentrelay/internal/realpath"
	"agentrelay/internal/workspace"
)

const keepHooks = "Leave the hooks as they are, and fix what they report."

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
			return rel, exists(strings.TrimSuffix(file, rel))
		}
	}
	return "", false
}

var hookNames = []string{
	"applypatch-msg", "pre-applypatch", "post-applypatch", "pre-commit", "pre-merge-commit", "prepare-commit-msg",
	"commit-msg", "post-commit", "pre-rebase", "post-checkout", "post-merge", "pre-push", "reference-transaction",
	"pre-auto-gc", "post-rewrite", "post-index-change",
}

// isHook reports whether file is a hook in husky's folder or one that
// core.hooksPath names, or is such a folder and would go as a whole.
func (c *check) isHook(a *action.Action, file string) bool {
	dir := file
	if name := path.Base(file); slices.Contains(hookNames, name) || !action.Known(name) && a.Kind == action.Delete {
		dir = path.Dir(file)
	} else if !a.Recursive && !strings.Contains(file, "/.husky/_/") {
		return false
	}
	if dir == c.tree {
		return false
	}
	if c.names.Equal(dir, c.tree+"/.husky") || c.names.Within(dir, c.tree+"/.husky/_") {
		return true
	}
	if !isDir(dir) {
		return false
	}
	if c.hooks == nil {
		c.hooks = []string{}
		for _, hooks := range gitfiles.Select(c.config.Settings(c.record.CommonDir), "core.hookspath") {
			c.hooks = append(c.hooks, realpath.Resolve(c.config.Expand(hooks, c.tree)))
		}
	}
	return slices.ContainsFunc(c.hooks, func(hooks string) bool { return c.names.Equal(dir, hooks) })
}

func hookRefusal(reason string) refusal {
	return refusal{rule: config.HookBypass, reason: reason, instead: keepHooks, fix: guardsLine("disable", string(config.HookBypass))}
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
