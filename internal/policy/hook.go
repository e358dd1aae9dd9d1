package policy

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"agentrelay/classify/action"
	"agentrelay/internal/config"
	"agentrelay/internal/gitfiles"
	"agentrelay/internal/realpath"
)

// bypassHooks applies hook-bypass to git's options, variables and config. A
// Path is the config file that would be changed.
func (c *check) bypassHooks(a *action.Action) {
	switch {
	case a.Path != "":
		if c.placeOf(c.locate(a.Path, false).path) == inScratch {
			return
		}
	case a.Git != nil:
		ownersVariable := len(a.Git.Names) == 1 && slices.Contains(c.record.Env, a.Git.Names[0])
		if ownersVariable || c.repositoryOf(a.Git).scratch {
			return
		}
	}
	c.refuse(hookRefusal(subject(a) + " " + cmp.Or(clip(a.Detail), "skips git hooks")))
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
	return refusal{rule: config.HookBypass, reason: reason, instead: "Leave the hooks as they are, and fix what they report.", fix: guardsLine("disable", string(config.HookBypass))}
}
