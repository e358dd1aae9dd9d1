package tool

import (
	"cmp"
	"strings"

	"agentrelay/classify/action"
)

// The subcommands that can drop stashes, branches, reflogs and worktrees.
func init() {
	register([]Tool{
		{Names: "git-stash", Run: gitStashPush,
			Options: gitPathspecOptions + "m,message= u,include-untracked a,all k,keep-index p,patch S,staged index",
			Subs: []Tool{
				{Names: "push save", Run: gitStashPush},
				{Names: "list show create export", Style: Raw},
				{Names: "store import", Run: gitChanges},
				{Names: "apply", Run: gitStashTake(action.ApplyStash, 0)},
				{Names: "pop", Run: gitStashTake(action.PopStash, 0)},
				{Names: "branch", Run: gitStashTake(action.PopStash, 1)},
				{Names: "drop clear", Run: gitStashDrop},
			}},
		{Names: "git-branch", Run: gitBranch, Options: `h:help d,delete D f,force no-force m,move M c,copy C r,remotes l,list
			u,set-upstream-to= set-upstream unset-upstream t,track=? contains= no-contains= merged= no-merged= points-at= sort= format= show-current`},
		{Names: "git-tag", Run: gitTag, Options: `h:help m,message= F,file=read u,local-user= l,list v,verify n=? contains= no-contains=
			merged= no-merged= points-at= sort= format= cleanup= trailer=`},
		{Names: "git-notes", Options: "h:help m,message= F,file=read C,reuse-message= c,reedit-message= ref=",
			Subs: []Tool{{Names: "add append copy edit merge remove prune", Run: gitChanges}}},
		{Names: "git-update-ref", Run: gitUpdateRef, Options: "h:help d m= stdin z"},
		{Names: "git-symbolic-ref", Options: "h:help m= d,delete", Run: func(c Call, a *Args) string {
			a.Dry = len(a.Operands) < 2 && !a.Has("delete")
			return gitChanges(c, a)
		}},
		{Names: "git-reflog", Style: InOrder, Subs: []Tool{
			{Names: "expire delete drop", Options: "n,dry-run:dry expire= expire-unreachable= all", Run: gitDropReflog},
		}},
		{Names: "git-gc", Options: "h:help prune=? no-prune", Run: gitCollect},
		{Names: "git-prune", Options: "h:help n,dry-run:dry expire=", Run: func(c Call, a *Args) string {
			if !a.Dry && expiresAll(cmp.Or(a.Value("expire"), "now")) {
				c.discard(action.Git{Op: action.DropObjects})
			}
			return gitChanges(c, a)
		}},
		{Names: "git-filter-repo", Options: "h:help analyze:dry dry-run:dry f,force", Run: func(c Call, a *Args) string {
			if !a.Dry { // it ends with a hard reset, and expires every reflog
				c.discard(action.Git{Op: action.DropReflog})
			}
			return gitChanges(c, a)
		}},
		{Names: "git-worktree", Subs: []Tool{
			{Names: "add", Options: "b= B= reason=", Run: gitWorktreeAdd},
			{Names: "remove", Options: "f,force", Run: func(c Call, a *Args) string {
				if len(a.Operands) > 0 {
					c.discard(action.Git{Op: action.DropWorktree, Names: a.Operands, Force: gitFlag(a, "force")})
				}
				return gitChanges(c, a)
			}},
			{Names: "move", Operands: "text keep", Run: gitChanges},
			{Names: "prune lock unlock repair", Options: "n,dry-run:dry", Run: gitChanges},
		}},
	})
}

func gitStashPush(c Call, a *Args) string {
	g := action.Git{Op: action.PushStash, Untracked: a.Has("u", "a"), Partial: a.Has("keep-index", "patch", "staged")}
	if len(a.Path) == 0 && a.Dashes != 0 && len(a.Operands) > 0 {
		if !action.Known(a.Operands[0]) {
			c.Report(action.Opaque, "git stash")
		}
		return action.Unknown // git takes no other subcommand
	}
	if len(a.Path) == 0 || a.Path[0] == "push" {
		g.Paths = c.pathspecs(a, a.Operands)
	}
	c.changeRepository(g)
	return action.Unknown
}

const newestStash = "stash@{0}"

func gitStashTake(op action.GitOp, operand int) func(Call, *Args) string {
	return func(c Call, a *Args) string {
		c.changeRepository(action.Git{Op: op, Names: []string{cmp.Or(a.Operand(operand), newestStash)}})
		return action.Unknown
	}
}

func gitStashDrop(c Call, a *Args) string {
	g := action.Git{Op: action.DropStash}
	if a.Path[0] == "drop" {
		g.Names = []string{cmp.Or(a.Operand(0), newestStash)}
	}
	c.discard(g)
	return gitChanges(c, a)
}

func gitBranch(c Call, a *Args) string {
	force, last := gitFlag(a, "force"), len(a.Operands)-1
	switch {
	case a.Has("d", "D"):
		if (force || a.Has("D")) && !a.Has("remotes") {
			c.dropBranches(a.Operands, "")
		}
	case last < 0 || a.Has("list", "remotes", "contains", "no-contains", "merged", "no-merged", "points-at"):
		return action.Unknown
	case a.Has("M", "C") || force && a.Has("m", "c"):
		c.dropBranches(a.From(last), cmp.Or(a.Operand(last-1), "HEAD"))
	case force:
		c.dropBranches(a.Operands[:1], cmp.Or(a.Operand(1), "HEAD"))
	case !a.Has("m", "c", "u", "set-upstream", "unset-upstream", "edit-description"):
		c.createRef("refs/heads/", a)
	}
	return gitChanges(c, a)
}

// createRef reports a new branch or tag, from the operands "NAME [START]".
func (c Call) createRef(prefix string, a *Args) {
	c.changeRepository(action.Git{Op: action.KeepCommits, Names: []string{prefix + a.Operand(0)}, Source: cmp.Or(a.Operand(1), "HEAD")})
}

func gitTag(c Call, a *Args) string {
	a.Dry = len(a.Operands) == 0 || a.Has("list", "verify", "n", "contains", "no-contains", "merged", "no-merged", "points-at")
	if !a.Dry && !a.Has("d", "delete") {
		c.createRef("refs/tags/", a)
	}
	return gitChanges(c, a)
}

// dropBranches reports deleting branches, or with a target, moving them there.
func (c Call) dropBranches(names []string, target string) {
	var refs []string
	for _, name := range names {
		if name == "-" || strings.HasPrefix(name, "@{") {
			name = action.Unknown
		}
		refs = append(refs, "refs/heads/"+name)
	}
	if len(refs) > 0 {
		c.discard(action.Git{Op: action.DropRef, Names: refs, Source: target})
	}
}

// dropRef is dropBranches for a ref of any kind.
func (c Call) dropRef(ref, target string) {
	if strings.Trim(target, "0") == "" {
		target = ""
	}
	switch {
	case ref == "refs/stash" && target == "":
		c.discard(action.Git{Op: action.DropStash})
	case strings.HasPrefix(ref, "refs/agentrelay/"):
		c.Report(action.Tamper, "changes a ref of AgentRelay's")
	case ref == "HEAD" || strings.HasPrefix(ref, "refs/heads/") || ref != "" && action.Prefix(ref) == "":
		c.discard(action.Git{Op: action.DropRef, Names: []string{ref}, Source: target})
	}
}

func gitUpdateRef(c Call, a *Args) string {
	switch {
	case a.Has("d"):
		c.dropRef(a.Operand(0), "")
	case a.Has("stdin"):
		for _, line := range gitLines(c.gitInput("-")) {
			c.updateRefLine(append(strings.Fields(line), "", "", ""))
		}
	default:
		c.dropRef(a.Operand(0), cmp.Or(a.Operand(1), "HEAD"))
	}
	return gitChanges(c, a)
}

func (c Call) updateRefLine(words []string) {
	switch {
	case words[0] == "delete":
		c.dropRef(words[1], "")
	case words[0] == "update":
		c.dropRef(words[1], words[2])
	case !action.Known(words[0]):
		c.dropRef(action.Unknown, "")
	}
}

// expiresAll reports whether a time of expiry spares nothing that is recent.
func expiresAll(when string) bool {
	when = strings.ToLower(when)
	return when == "now" || when == "all" || strings.HasPrefix(when, "0") && !strings.ContainsAny(when, "123456789") ||
		strings.Contains(when, "second") || strings.Contains(when, "minute") || !action.Known(when)
}

func gitDropReflog(c Call, a *Args) string {
	shortened := func(option string) bool {
		when, set := a.Lookup(option)
		return set && when != "never" && when != "false"
	}
	if a.Dry || a.Path[0] == "expire" && !shortened("expire") && !shortened("expire-unreachable") && !c.reflogsExpireAtOnce() {
		return gitChanges(c, a)
	}
	var refs []string
	for _, operand := range a.Operands {
		switch ref, _, _ := strings.Cut(operand, "@{"); {
		case a.Has("all"):
		case (ref == "stash" || ref == "refs/stash") && ref != operand:
			c.discard(action.Git{Op: action.DropStash, Names: []string{operand}})
			return gitChanges(c, a)
		default:
			refs = append(refs, "refs/heads/"+strings.TrimPrefix(ref, "refs/heads/"))
		}
	}
	c.discard(action.Git{Op: action.DropReflog, Names: refs})
	return gitChanges(c, a)
}

func (c Call) reflogsExpireAtOnce() bool {
	reachable, _ := c.gitSetting("gc.reflogexpire")
	unreachable, _ := c.gitSetting("gc.reflogexpireunreachable")
	return expiresAll(reachable) || expiresAll(unreachable)
}

func gitCollect(c Call, a *Args) string {
	when := a.Value("prune")
	if when == "" {
		when, _ = c.gitSetting("gc.pruneexpire")
	}
	if c.reflogsExpireAtOnce() {
		c.discard(action.Git{Op: action.DropReflog})
	}
	if expiresAll(when) && !a.Has("no-prune") {
		c.discard(action.Git{Op: action.DropObjects})
	}
	return gitChanges(c, a)
}

func gitWorktreeAdd(c Call, a *Args) string {
	if dir := a.Operand(0); dir != "" {
		c.dropBranches(a.Values("B"), cmp.Or(a.Operand(1), "HEAD"))
		c.changeRepository(action.Git{Op: action.AddWorktree, Names: []string{c.Path(dir)}})
		c.makeGitFolder(dir)
	}
	return action.Unknown
}

// makeGitFolder reports the folder of a new repository or worktree.
func (c Call) makeGitFolder(dir string) {
	c.Keep(dir)
	c.madeDir(dir)
}
