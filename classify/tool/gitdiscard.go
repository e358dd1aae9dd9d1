package tool

import (
	"cmp"
	"slices"
	"strings"

	"agentrelay/classify/action"
)

const gitPathspecOptions = "h:help pathspec-from-file= pathspec-file-nul "

// The subcommands that overwrite or remove files in the worktree.
func init() {
	register([]Tool{
		{Names: "git-checkout", Run: gitCheckout, Options: gitPathspecOptions +
			"b= B= orphan= t,track=? f,force no-force d,detach p,patch no-overlay conflict= recurse-submodules=?"},
		{Names: "git-switch", Run: gitSwitch,
			Options: "h:help c,create= C,force-create= orphan= t,track=? f,force no-force discard-changes conflict="},
		{Names: "git-restore", Run: gitRestore, Options: gitPathspecOptions + "s,source= S,staged W,worktree p,patch conflict="},
		{Names: "git-reset", Run: gitReset, Options: gitPathspecOptions + "hard soft mixed merge keep p,patch recurse-submodules=?"},
		{Names: "git-clean", Run: gitClean, Options: "h:help f,force no-force n,dry-run no-dry-run i,interactive e,exclude= d x X"},
		{Names: "git-rm", Run: gitRemove, Options: gitPathspecOptions + "f,force no-force n,dry-run no-dry-run cached"},
		{Names: "git-mv", Run: gitMove, Options: "h:help n,dry-run:dry"},
		{Names: "git-read-tree", Run: gitReadTree, Options: "h:help u reset n,dry-run:dry prefix= index-output=write"},
		{Names: "git-checkout-index", Run: gitCheckoutIndex, Options: "h:help f,force a,all prefix= stage= temp stdin z"},
	})
}

// discard reports that git would drop something.
func (c Call) discard(g action.Git) {
	c.onRepository(action.Action{Kind: action.Discard, Detail: strings.Join(slices.Concat([]string{string(g.Op)}, g.Paths, g.Names), " ")}, g)
}

// pathspecs returns operands, and those that --pathspec-from-file names.
func (c Call) pathspecs(a *Args, operands []string) []string {
	if file, ok := a.Lookup("pathspec-from-file"); ok {
		return slices.Concat(operands, gitLines(c.gitInput(file)))
	}
	return operands
}

// gitInput returns a list that git is told to read. Nobody passes an empty one,
// so "" means that we were not shown it, as at the shim.
func (c Call) gitInput(file string) string { return cmp.Or(c.Content(file), action.Unknown) }

func gitLines(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' })
}

func gitCheckout(c Call, a *Args) string {
	c.changeRepository(action.Git{})
	first, force := a.Operand(0), gitFlag(a, "force")
	overlay := !a.Has("no-overlay")
	if force {
		c.resetModulesToo(a)
	}
	switch paths := c.pathspecs(a, a.From(max(a.Dashes, 0))); {
	case a.Has("b", "B", "orphan", "detach") || len(paths) == 0 && !a.Has("patch"):
		c.switchBranch(first, a.Has("b"), force, a.Values("B"))
	case a.Dashes >= 0 || len(a.Operands) == 0:
		source := ""
		if a.Dashes > 0 {
			source = first
		}
		c.restoreFiles(source, paths, overlay)
	case len(paths) == 1 && !a.Has("patch") && !c.mayBePath(first):
		c.switchBranch(first, false, force, nil)
	default:
		c.discard(action.Git{Op: action.CheckoutName, Paths: paths, Overlay: overlay, Force: force || a.Has("patch")})
		if !c.mayBePath(first) {
			c.writeRestored(first, paths[1:])
		}
	}
	return action.Unknown
}

// mayBePath tells a file from a branch without starting git. Bringing back a
// file that is not there overwrites nothing.
func (c Call) mayBePath(word string) bool {
	return !action.LiteralPathspec(word) || c.exists(word) || !action.Known(word) && (word[0] == '.' || word[0] == '/')
}

func gitSwitch(c Call, a *Args) string {
	c.changeRepository(action.Git{})
	c.switchBranch(a.Operand(0), a.Has("create"), gitFlag(a, "force") || gitFlag(a, "discard-changes"), a.Values("force-create"))
	return action.Unknown
}

// switchBranch reports a change of branch, which may reset the branches in reset.
func (c Call) switchBranch(start string, creates, force bool, reset []string) {
	if start == "-" {
		start = "@{-1}"
	}
	if creates || start != "" && start != "HEAD" {
		c.changeRepository(action.Git{Op: action.SwitchBranch})
	}
	start = cmp.Or(start, "HEAD")
	if force {
		c.discard(action.Git{Op: action.ResetFiles, Source: start})
	}
	c.dropBranches(reset, start)
}

func gitRestore(c Call, a *Args) string {
	c.changeRepository(action.Git{})
	paths, staged := c.pathspecs(a, a.Operands), gitFlag(a, "staged")
	if len(paths) == 0 && !a.Has("patch") {
		return ""
	}
	if staged && !gitFlag(a, "worktree") {
		c.changeRepository(action.Git{Op: action.UnstageFiles, Paths: paths, Partial: a.Has("patch")})
		return ""
	}
	source := a.Value("source")
	if staged {
		source = cmp.Or(source, "HEAD")
	}
	c.restoreFiles(source, paths, false)
	return ""
}

func (c Call) restoreFiles(source string, paths []string, overlay bool) {
	c.discard(action.Git{Op: action.RestoreFiles, Source: source, Paths: paths, Overlay: overlay})
	c.writeRestored(source, paths)
}

// writeRestored reports the paths that get another revision's content, which
// may be protected though they hold no uncommitted work.
func (c Call) writeRestored(source string, paths []string) {
	for _, spec := range paths {
		if source != "" && source != "HEAD" && action.LiteralPathspec(spec) && action.Known(spec) {
			c.OnFile(spec, action.Action{Kind: action.Write, Keeps: true, NoFollow: true})
		}
	}
}

func gitReset(c Call, a *Args) string {
	c.changeRepository(action.Git{})
	mode := "mixed"
	for _, o := range a.Opts {
		if vocabulary("hard soft mixed merge keep").has(o.Name) {
			mode = o.Name
		}
	}
	source, paths := "HEAD", a.Operands
	if len(paths) > 0 && a.Dashes != 0 && (mode != "mixed" || a.Dashes > 0 || !c.mayBePath(paths[0])) {
		source, paths = paths[0], paths[1:]
	}
	if paths = c.pathspecs(a, paths); len(paths) == 0 && source != "HEAD" && source != "@" {
		c.changeRepository(action.Git{Op: action.MoveBranch})
	}
	switch mode {
	case "hard":
		c.discard(action.Git{Op: action.ResetFiles, Source: source})
		c.resetModulesToo(a)
	case "merge":
		c.discard(action.Git{Op: action.ResetStaged, Source: "HEAD"})
	case "mixed", "keep":
		c.changeRepository(action.Git{Op: action.UnstageFiles, Paths: paths, Partial: a.Has("patch")})
	}
	return action.Unknown
}

func (c Call) resetModulesToo(a *Args) {
	if gitFlag(a, "recurse-submodules") {
		c.discard(action.Git{Op: action.ResetModules})
	}
}

func gitClean(c Call, a *Args) string {
	if gitFlag(a, "dry-run") {
		return action.Unknown
	}
	if !gitFlag(a, "force") && !a.Has("interactive") {
		if value, set := c.gitSetting("clean.requireforce"); !set || !isFalse(value) && value != "off" && value != "" {
			return ""
		}
	}
	var options []string
	for _, o := range a.Opts {
		switch o.Name {
		case "d", "x", "X", "f":
			options = append(options, "-"+o.Name)
		case "e":
			options = append(options, "--exclude="+o.Value)
		}
	}
	c.changeRepository(action.Git{})
	c.discard(action.Git{Op: action.CleanFiles, Paths: a.Operands, Options: options})
	return action.Unknown
}

func gitRemove(c Call, a *Args) string {
	if gitFlag(a, "dry-run") {
		return action.Unknown
	}
	c.changeRepository(action.Git{})
	paths := c.pathspecs(a, a.Operands)
	if len(paths) == 0 {
		return action.Unknown
	}
	if gitFlag(a, "cached") {
		c.changeRepository(action.Git{Op: action.UntrackFiles, Paths: paths})
		return action.Unknown
	}
	// Without force, git itself refuses to remove a file with changes.
	if gitFlag(a, "force") {
		c.discard(action.Git{Op: action.RemoveFiles, Paths: paths})
	}
	for _, spec := range paths {
		switch {
		case !action.LiteralPathspec(spec) || action.Prefix(spec) == "":
		case c.IsDir(spec):
			c.Delete(spec + "/" + action.Unknown) // only what is tracked
		default:
			c.Delete(spec)
		}
	}
	return action.Unknown
}

func gitMove(c Call, a *Args) string {
	if a.Dry || len(a.Operands) < 2 {
		return action.Unknown
	}
	c.changeRepository(action.Git{})
	last := len(a.Operands) - 1
	for _, from := range a.Operands[:last] {
		to := a.Operands[last]
		if action.Prefix(from) == "" || action.Prefix(to) == "" {
			continue // git moves nothing out of the worktree
		}
		if c.IsDir(to) {
			to += "/" + baseName(from)
		}
		c.DeleteTree(strings.TrimRight(from, "/"))
		c.OnFile(to, action.Action{Kind: action.Write, Recursive: true})
	}
	return ""
}

func gitReadTree(c Call, a *Args) string {
	if !a.Dry && a.Has("u") && a.Has("reset") {
		c.discard(action.Git{Op: action.ResetFiles, Source: cmp.Or(a.Operand(len(a.Operands)-1), "HEAD")})
	}
	return gitChanges(c, a)
}

func gitCheckoutIndex(c Call, a *Args) string {
	switch prefix := a.Value("prefix"); {
	case prefix != "":
		c.Keep(prefix + action.Unknown)
	case a.Has("temp") || !gitFlag(a, "force"):
	case a.Has("all"):
		c.restoreFiles("", []string{"."}, false)
	case a.Has("stdin"):
		c.restoreFiles("", gitLines(c.gitInput("-")), false)
	case len(a.Operands) > 0:
		c.restoreFiles("", a.Operands, false)
	}
	return action.Unknown
}
