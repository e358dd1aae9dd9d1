package tool

import (
	"slices"
	"strings"

	"agentrelay/classify/action"
	"agentrelay/internal/gitconfig"
	"agentrelay/internal/gitfiles"
)

const (
	gitVerifyOptions = "h:help verify no-verify "
	gitMergeOptions  = `s,strategy= X,strategy-option= S,gpg-sign=? cleanup= log=? verify-signatures no-verify-signatures
		abort quit continue `
)

// The subcommands that run a hook which can refuse them.
func init() {
	register([]Tool{
		{Names: "git-commit", Run: gitCommit, Options: `a,all o,only p,patch,interactive h:help verify n,no-verify m,message= F,file=read t,template=read
			C,reuse-message= c,reedit-message= fixup= squash= author= date= cleanup= trailer= u,untracked-files=?
			S,gpg-sign=? pathspec-from-file= dry-run:dry short:dry porcelain:dry long:dry e,edit no-edit no-verbose`},
		{Names: "git-merge", Run: gitMerge, Options: gitVerifyOptions + gitMergeOptions + "m,message= F,file=read into-name="},
		{Names: "git-cherry-pick git-revert", Run: gitCommits,
			Options: "h:help m,mainline= strategy= X,strategy-option= S,gpg-sign=? cleanup= abort quit n,no-commit"},
		{Names: "git-rebase", Run: gitRebase,
			Options: gitVerifyOptions + gitMergeOptions + "x,exec= onto= C= whitespace= empty= r,rebase-merges=? i,interactive"},
		{Names: "git-am", Run: gitCommits, Operands: "read...",
			Options: "h:help verify n,no-verify C= p= directory= exclude= include= whitespace= patch-format= S,gpg-sign=? abort quit"},
		{Names: "pre-commit prek lefthook husky overcommit simple-git-hooks", Style: Raw, Run: runHookManager},
	})
}

// runHookManager lets a manager run and install hooks, but not remove them.
func runHookManager(c Call, a *Args) string {
	if first := a.Operand(0); (first == "uninstall" || first == "--uninstall") && !slices.Contains(a.Operands, "--help") {
		c.onRepository(action.Action{Kind: action.BypassHooks, Detail: "removes git hooks"}, action.Git{})
	}
	return action.Unknown
}

func gitCommit(c Call, a *Args) string {
	g := action.Git{Op: action.CommitFiles, Paths: c.pathspecs(a, a.Operands), Partial: a.Has("patch") || a.Has("only") && len(a.Operands) == 0}
	if gitFlag(a, "all") {
		g.Paths = []string{":/"}
	}
	return c.commit(a, g)
}

func gitMerge(c Call, a *Args) string {
	if len(a.Operands) != 1 || a.Has("squash", "no-commit") {
		return gitCommits(c, a)
	}
	return c.commit(a, action.Git{Op: action.MergeCommits, Source: a.Operands[0]})
}

// gitCommits is the Run of a subcommand whose commits hold no uncommitted work.
func gitCommits(c Call, a *Args) string { return c.commit(a, action.Git{}) }

func (c Call) commit(a *Args, g action.Git) string {
	switch {
	case a.Dry:
	case a.Has("abort", "quit"):
		c.changeRepository(action.Git{})
	default:
		c.reportSkippedHooks(a)
		if !a.Has("m", "F", "no-edit") || a.Has("edit") {
			c.runGitVariable("GIT_EDITOR", gitScratchFile)
		}
		c.onRepository(action.Action{Kind: action.Commit}, g)
	}
	return action.Unknown
}

func gitRebase(c Call, a *Args) string {
	gitCommits(c, a)
	if a.Has("interactive") {
		c.runGitVariable("GIT_SEQUENCE_EDITOR", gitScratchFile)
	}
	for _, text := range a.Values("exec") {
		c.Dir = c.gitRoot()
		c.gitShell(text)
	}
	return action.Unknown
}

// hookSwitches holds the variables that turn a hook manager off, with the
// values that do; none means any.
var hookSwitches = []struct {
	name   string
	values []string
}{
	{"HUSKY", []string{"0"}},
	{"HUSKY_SKIP_HOOKS", []string{"1", "true"}},
	{"LEFTHOOK", []string{"0", "false"}},
	{"LEFTHOOK_EXCLUDE", nil},
	{"SKIP", nil},
	{"PREK_SKIP", nil},
	{"HK", []string{"0"}},
	{"OVERCOMMIT_DISABLE", []string{"1"}},
	{"SKIP_SIMPLE_GIT_HOOKS", []string{"1"}},
}

// reportSkippedHooks reports each way in which the call keeps hooks from running.
func (c Call) reportSkippedHooks(a *Args) {
	report := func(detail string, variable ...string) {
		c.onRepository(action.Action{Kind: action.BypassHooks, Detail: "skips git hooks with " + detail}, action.Git{Names: variable})
	}
	if noVerify(a) {
		report("--no-verify")
	}
	if moved, byAgent := c.hooksMoved(); moved && !byAgent {
		report("core.hooksPath")
	}
	for _, s := range hookSwitches {
		if value := c.gitGetenv(s.name); value != "" && (s.values == nil || slices.Contains(s.values, value)) {
			report(s.name+"="+value, s.name+"="+value)
		}
	}
	for _, entry := range gitfiles.Select(c.commandLineGitOverrides(), "hook.*.enabled") {
		name, value, _ := strings.Cut(entry, "\n")
		if on, _ := gitconfig.Bool(value); !on {
			report("hook." + name + ".enabled")
		}
	}
}

func noVerify(a *Args) bool {
	off := a.canonical("no-verify")
	for _, o := range slices.Backward(a.Opts) {
		if o.Name == off || o.Name == "verify" {
			return o.Name == off
		}
	}
	return false
}

// hooksMoved reports whether the call looks for hooks elsewhere than the config
// files say. byAgent means that this is the agent's doing and not the model's:
// Gemini CLI blanks core.hooksPath and credential.helper for every command.
func (c Call) hooksMoved() (moved, byAgent bool) {
	const key = "core.hookspath"
	dir, set := lastOf(gitfiles.Select(c.commandLineGitOverrides(), key))
	if !set {
		numbered := c.numberedGitOverrides()
		dir, set = lastOf(gitfiles.Select(numbered, key))
		byAgent = dir == "" && slices.Contains(numbered, gitOverride{Key: "credential.helper"})
	}
	if !set {
		return false, false
	}
	if stored, ok := lastOf(c.storedGitSettings(key)); ok {
		return dir != stored, byAgent
	}
	return dir != ".git/hooks" && dir != c.gitRoot()+"/.git/hooks", byAgent
}
