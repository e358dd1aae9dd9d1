package tool

import (
	"cmp"
	"slices"
	"strings"

	"agentrelay/classify/action"
	"agentrelay/internal/gitfiles"
)

const gitFetchOptions = `depth= deepen= shallow-since= shallow-exclude= j,jobs= o,server-option= filter= refmap=
	negotiation-tip= upload-pack=shell recurse-submodules=? recurse-submodules-default= submodule-prefix= `

// The subcommands that talk to another repository.
func init() {
	register([]Tool{
		{Names: "git-push git-send-pack git-http-push", Run: gitPush, Options: gitVerifyOptions + `n,dry-run no-dry-run f,force no-force
			force-with-lease=? force-if-includes d,delete mirror prune repo= o,push-option= receive-pack,exec=shell recurse-submodules= signed=?`},
		{Names: "git-fetch git-fetch-pack", Run: gitFetch, Options: "h:help " + gitFetchOptions + "all m,multiple f,force dry-run:dry"},
		{Names: "git-pull", Options: gitVerifyOptions + gitMergeOptions + gitFetchOptions + "all f,force dry-run:dry r,rebase=?",
			Run: func(c Call, a *Args) string {
				gitFetch(c, a)
				return gitCommits(c, a)
			}},
		{Names: "git-ls-remote", Options: "upload-pack,exec=shell sort= o,server-option= get-url:help", Run: func(c Call, a *Args) string {
			c.connectGit(c.remoteURLs(a.Operand(0), false)...)
			return action.Unknown
		}},
		{Names: "git-clone", Run: gitClone, Options: `h:help b,branch= o,origin= c,config= u,upload-pack=shell template= reference=
			reference-if-able= separate-git-dir=keep depth= shallow-since= shallow-exclude= j,jobs= filter= server-option=
			bundle-uri=link ref-format= revision= recurse-submodules,recursive=? bare mirror`},
		{Names: "git-init git-init-db", Run: gitInit,
			Options: "h:help b,initial-branch= template= separate-git-dir=keep object-format= ref-format= shared=?"},
		{Names: "git-remote", Subs: []Tool{
			{Names: "add set-url", Options: "t,track= m,master= f,fetch push delete", Run: gitRemoteSet},
			{Names: "update prune show set-head", Options: "n a,auto dry-run:dry", Run: gitRemoteQuery},
			{Names: "remove rm rename set-branches", Run: gitChanges},
		}},
		{Names: "git-remote-http git-remote-https git-remote-ftp git-remote-ftps", Style: Raw, Run: func(c Call, a *Args) string {
			c.connectGit(a.Operand(len(a.Operands) - 1))
			if strings.Contains(c.Stdin, "push ") {
				c.reportPush(action.Git{SkipsHooks: true}, a.From(1)...)
			}
			return action.Unknown
		}},
	})
}

// remoteURLs returns where a remote's name, a URL or a path leads. "" is the
// remote that git would choose.
func (c Call) remoteURLs(name string, push bool) []string {
	if name == "" {
		name = "origin"
		if preferred, ok := c.gitSetting("remote.pushdefault"); ok && push {
			name = preferred
		}
	}
	var urls []string
	if push {
		urls = c.gitSettings("remote." + name + ".pushurl")
	}
	if len(urls) == 0 {
		urls = c.gitSettings("remote." + name + ".url")
		urls = urls[max(len(urls)-1, 0):] // an earlier command of the line may have replaced it
	}
	if len(urls) == 0 {
		urls = []string{name}
	}
	for i, url := range urls {
		urls[i] = c.rewriteURL(url)
	}
	return urls
}

// rewriteURL applies the longest url.BASE.insteadOf that matches.
func (c Call) rewriteURL(url string) string {
	rewritten, longest := url, 0
	for _, entry := range c.gitSettings("url.*.insteadof") {
		base, prefix, _ := strings.Cut(entry, "\n")
		if rest, ok := strings.CutPrefix(url, prefix); ok && len(prefix) > longest {
			rewritten, longest = base+rest, len(prefix)
		}
	}
	return rewritten
}

func (c Call) allRemoteURLs() []string {
	var urls []string
	for _, entry := range c.gitSettings("remote.*.url") {
		_, url, _ := strings.Cut(entry, "\n")
		urls = append(urls, c.rewriteURL(url))
	}
	return urls
}

func (c Call) connectGit(urls ...string) {
	for _, url := range urls {
		if helper, address, ok := strings.Cut(url, "::"); ok && !strings.ContainsAny(helper, "/[@:") {
			if url = address; helper == "ext" {
				c.Start(strings.Fields(address))
				continue
			}
		}
		if addr, remote := ParseRemote(url); remote {
			c.Connect(addr.Host, addr.Port)
			if proxy, _ := lastOf(gitfiles.Select(c.commandLineGitOverrides(), "http.proxy")); proxy != "" {
				c.ConnectURL(proxy)
			}
			c.runGitVariable("GIT_SSH_COMMAND")
		}
	}
}

func gitPush(c Call, a *Args) string {
	urls := c.remoteURLs(cmp.Or(a.Operand(0), a.Value("repo")), true)
	if gitFlag(a, "dry-run") {
		c.connectGit(urls...)
		return action.Unknown
	}
	moved, _ := c.hooksMoved()
	plumbing := slices.ContainsFunc(c.Argv, func(word string) bool {
		return strings.HasSuffix(word, "send-pack") || strings.HasSuffix(word, "http-push")
	})
	c.reportPush(action.Git{
		Force: gitFlag(a, "force") || gitFlag(a, "force-with-lease") || a.Has("delete", "mirror", "prune") ||
			slices.ContainsFunc(a.From(1), func(refspec string) bool {
				return strings.HasPrefix(refspec, "+") || len(refspec) > 1 && refspec[0] == ':'
			}),
		SkipsHooks: noVerify(a) || moved || plumbing || c.gitGetenv("GIT_COMMON_DIR") != "",
	}, urls...)
	return action.Unknown
}

func (c Call) reportPush(g action.Git, urls ...string) {
	for _, url := range urls {
		if _, remote := ParseRemote(url); !remote {
			url = c.Path(strings.TrimPrefix(url, "file://"))
		}
		g.Remotes = append(g.Remotes, url)
	}
	c.onRepository(action.Action{Kind: action.Push}, g)
	c.connectGit(urls...)
}

func gitFetch(c Call, a *Args) string {
	switch {
	case a.Has("all"):
		c.connectGit(c.allRemoteURLs()...)
	case a.Has("multiple"):
		for _, name := range a.Operands {
			c.connectGit(c.remoteURLs(name, false)...)
		}
	default:
		c.connectGit(c.remoteURLs(a.Operand(0), false)...)
		for _, refspec := range a.From(1) {
			_, to, _ := strings.Cut(refspec, ":")
			to = strings.TrimPrefix(to, "refs/heads/")
			if forced := refspec != "" && refspec[0] == '+' || a.Has("force"); forced && !a.Dry && to != "" && !strings.HasPrefix(to, "refs/") {
				c.dropBranches([]string{to}, action.Unknown)
			}
		}
	}
	return gitChanges(c, a)
}

func gitClone(c Call, a *Args) string {
	if len(a.Operands) == 0 {
		return ""
	}
	url := c.rewriteURL(a.Operands[0])
	c.connectGit(url)
	dir := a.Operand(1)
	if dir == "" {
		name := baseName(strings.TrimSuffix(strings.TrimRight(url, "/"), "/.git"))
		if dir = "./" + strings.TrimSuffix(name[strings.LastIndexByte(name, ':')+1:], ".git"); a.Has("bare", "mirror") {
			dir += ".git"
		}
	}
	if _, remote := ParseRemote(url); !remote {
		url = c.Path(strings.TrimPrefix(url, "file://"))
	}
	c.noteGitSetting(c.Path(dir), "remote."+cmp.Or(a.Value("origin"), "origin")+".url", url)
	c.createRepository(dir)
	return ""
}

func gitInit(c Call, a *Args) string {
	dir := cmp.Or(a.Operand(0), c.gitGetenv("GIT_DIR"), ".")
	if a.Has("separate-git-dir") && c.IsDir(dir+"/.git") {
		c.DeleteTree(dir + "/.git")
	}
	c.createRepository(dir)
	return action.Unknown
}

func (c Call) createRepository(dir string) {
	c.makeGitFolder(dir)
	c.Dir = c.Path(dir)
	c.withGitVariable("GIT_DIR", "").withGitVariable("GIT_WORK_TREE", "").changeRepository(action.Git{Op: action.CreateRepo})
}

func gitRemoteSet(c Call, a *Args) string {
	if len(a.Operands) > 1 && !a.Has("delete") {
		key := ".url"
		if a.Has("push") {
			key = ".pushurl"
		}
		c.noteGitSetting(c.gitRoot(), "remote."+a.Operands[0]+key, a.Operands[1])
	}
	if a.Has("fetch") {
		c.connectGit(c.rewriteURL(a.Operand(1)))
	}
	return gitChanges(c, a)
}

func gitRemoteQuery(c Call, a *Args) string {
	switch sub := a.Path[0]; {
	case sub == "show" && a.Has("n") || sub == "set-head" && !a.Has("auto"):
	case sub == "update" && len(a.Operands) == 0:
		c.connectGit(c.allRemoteURLs()...)
	default:
		for _, name := range a.Operands {
			c.connectGit(c.remoteURLs(name, false)...)
		}
	}
	a.Dry = a.Dry || a.Path[0] == "show"
	return gitChanges(c, a)
}
