package tool

import (
	"slices"
	"strings"

	"agentrelay/classify/action"
	"agentrelay/internal/gitfiles"
)

// The subcommands that run other commands, and the usual extensions.
func init() {
	register([]Tool{
		{Names: "git-submodule", Subs: []Tool{
			{Names: "foreach", Style: InOrder, Run: gitForEachModule},
			{Names: "add", Options: "b,branch= name= reference= depth=", Run: func(c Call, a *Args) string {
				c.connectGit(c.rewriteURL(a.Operand(0)))
				return gitChanges(c, a)
			}},
			{Names: "update deinit", Options: "f,force N,no-fetch j,jobs= depth= reference= filter=", Run: gitUpdateModules},
			{Names: "init sync set-url set-branch absorbgitdirs", Run: gitChanges},
		}},
		{Names: "git-bisect", Subs: []Tool{
			{Names: "run", Style: Raw, Run: func(c Call, a *Args) string {
				c.Start(a.Operands)
				return gitChanges(c, a)
			}},
			{Names: "start good bad new old skip reset replay", Run: gitChanges},
		}},
		{Names: "git-for-each-repo", Options: "h:help config=", Style: InOrder, Run: func(c Call, a *Args) string {
			c.Dir = action.Unknown
			return runGit(c, a.Operands, nil)
		}},
		{Names: "git-filter-branch", Run: gitFilterBranch, Options: `h:help setup= env-filter= tree-filter= index-filter=
			parent-filter= msg-filter= commit-filter= tag-name-filter= subdirectory-filter= original= d=keep state-branch=`},
		{Names: "git-difftool", Options: "h:help x,extcmd=shell t,tool="},
		{Names: "git-hook", Options: "h:help to-stdin=read"},
		{Names: "git-maintenance", Subs: []Tool{
			{Names: "start stop", Does: action.Privilege, Detail: "edits the user's scheduled jobs"},
			{Names: "register unregister", Run: writesHome("~/.gitconfig")},
			{Names: "run", Run: gitChanges},
		}},
		{Names: "git-subtree", Options: "P,prefix= m,message= b,branch= onto= annotate=", Subs: []Tool{
			{Names: "push", Run: gitPush},
			{Names: "add pull", Run: func(c Call, a *Args) string {
				if len(a.Operands) > 1 {
					c.connectGit(c.remoteURLs(a.Operands[0], false)...)
				}
				return gitChanges(c, a)
			}},
			{Names: "merge split", Run: gitChanges},
		}},
		{Names: "git-lfs", Subs: []Tool{
			{Names: "push", Options: "d,dry-run:dry", Run: gitOtherPush},
			{Names: "fetch pull", Options: "I,include= X,exclude=", Run: func(c Call, a *Args) string {
				c.connectGit(c.remoteURLs(a.Operand(0), false)...)
				return action.Unknown
			}},
			{Names: "install update uninstall", Options: "f,force skip-repo m,manual", Run: func(c Call, a *Args) string {
				if (a.Has("force") || a.Path[0] == "uninstall") && !a.Has("skip-repo", "manual") {
					c.onRepository(action.Action{Kind: action.BypassHooks, Detail: "replaces or removes git hooks"}, action.Git{})
				}
				return action.Unknown
			}},
		}},
		{Names: "git-svn", Operands: "link...", Subs: []Tool{{Names: "dcommit set-tree commit-diff branch tag", Options: "n,dry-run:dry", Run: gitOtherPush}}},
		{Names: "git-p4", Subs: []Tool{{Names: "submit commit", Options: "n,dry-run:dry", Run: gitOtherPush}}},
		{Names: "git-annex git-town git-machete git-branchless", Subs: []Tool{
			{Names: "push sync ship propose submit", Options: "dry-run:dry no-push:dry", Run: gitOtherPush},
		}},
		{Names: "git-review", Options: "h:help n,dry-run:dry l,list:dry d,download:dry s,setup:dry", Run: gitOtherPush},
		{Names: "git-flow", Options: "h:help m,message= p,push", Run: func(c Call, a *Args) string {
			if a.Operand(1) == "publish" || a.Operand(0) == "publish" || a.Has("push") {
				return gitOtherPush(c, a)
			}
			return gitChanges(c, a)
		}},
		{Names: "git-send-email git-imap-send", Options: "h:help dry-run:dry", Does: action.Publish, Detail: "sends patches by mail"},
	})
}

// gitOtherPush is the Run of an extension that sends commits away by its own means.
func gitOtherPush(c Call, a *Args) string {
	if !a.Dry {
		c.reportPush(action.Git{SkipsHooks: true})
	}
	return action.Unknown
}

func gitForEachModule(c Call, a *Args) string {
	if len(a.Operands) > 0 {
		c.Dir = c.gitRoot() + "/" + action.Unknown
		for _, name := range [...]string{"name", "path", "sm_path", "displaypath", "sha1"} {
			c = c.withGitVariable(name, "./"+action.Unknown)
		}
		c.gitShell(a.Operands[0], a.From(1)...)
	}
	return action.Unknown
}

func gitUpdateModules(c Call, a *Args) string {
	if gitFlag(a, "force") {
		c.discard(action.Git{Op: action.ResetModules, Paths: a.Operands})
	}
	if a.Path[0] == "update" && !a.Has("no-fetch") {
		modules := gitfiles.Parse(c.Content(c.gitRoot() + "/.gitmodules"))
		for _, entry := range gitfiles.Select(modules, "submodule.*.url") {
			name, url, _ := strings.Cut(entry, "\n")
			dir, _ := lastOf(gitfiles.Select(modules, "submodule."+name+".path"))
			// One that is already cloned seldom needs its remote.
			if (len(a.Operands) == 0 || slices.Contains(a.Operands, dir)) && (a.Has("remote") || !c.exists(c.gitRoot()+"/"+dir+"/.git")) {
				c.connectGit(c.rewriteURL(url))
			}
		}
	}
	return gitChanges(c, a)
}

// gitFilterBranch evaluates the filters, which run in a temporary checkout.
func gitFilterBranch(c Call, a *Args) string {
	filter := c
	filter.Dir, filter.Stdin = gitScratchFile, action.Unknown
	for _, o := range a.Opts {
		if o.Name == "setup" || strings.HasSuffix(o.Name, "-filter") && o.Name != "subdirectory-filter" {
			filter.gitShell(o.Value)
		}
	}
	return gitChanges(c, a)
}
