package tool

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"agentrelay/classify/action"
)

const gitDiffOptions = `h:help output=write output-indicator-new= S= G= O= I= L= n,max-count= U,unified=? M=? C=? B=? l= grep= author=
	committer= since= until= after= before= skip= date= format=? pretty=? p,u,patch no-index cached,staged z `

// The subcommands that show or take in the content of files.
func init() {
	register([]Tool{
		{Names: "git-diff git-diff-files git-diff-index git-diff-tree git-range-diff", Style: Exact, Options: gitDiffOptions, Run: gitDiff},
		{Names: "git-show git-cat-file git-unpack-file", Style: Exact, Options: gitDiffOptions, Run: gitShow},
		{Names: "git-log git-whatchanged", Style: Exact, Options: gitDiffOptions, Run: func(c Call, a *Args) string {
			for _, lines := range a.Values("L") {
				c.Read(lines[strings.LastIndexByte(lines, ':')+1:])
			}
			if a.Has("patch") {
				c.readPathspecs(a, 0)
			}
			return action.Unknown
		}},
		{Names: "git-blame git-annotate", Options: "h:help L= S=read contents=read ignore-rev= ignore-revs-file= date= M=? C=?", Run: gitShow},
		{Names: "git-grep", Run: gitGrep, Options: `e= f=read A,after-context= B,before-context= C,context= m,max-count= max-depth=
			threads= O,open-files-in-pager=?shell no-index l,files-with-matches,name-only L,files-without-match z,null`},
		{Names: "git-ls-files git-ls-tree", Options: "z x,exclude= X,exclude-from=", Run: func(_ Call, a *Args) string { return gitFileList(a) }},
		{Names: "git-status", Style: Raw},
		{Names: "git-rev-parse", Style: Raw, Run: gitRevParse},
		{Names: "git-add git-stage git-update-index", Run: gitAdd,
			Options: gitPathspecOptions + "n,dry-run:dry f,force u,update A,all p,patch i,interactive e,edit N,intent-to-add chmod= cacheinfo= force-remove assume-unchanged skip-worktree no-assume-unchanged no-skip-worktree"},
		{Names: "git-hash-object", Options: "h:help t= path= w", Run: func(c Call, a *Args) string {
			if a.Has("w") { // a hash alone gives nothing away
				c.readPathspecs(a, 0)
			}
			return action.Unknown
		}},
		{Names: "git-apply", Run: gitApply, Operands: "read...", Options: `h:help R,reverse check:dry stat:dry numstat:dry summary:dry apply
			cached p= C= directory= exclude= include= whitespace=`},
		{Names: "git-archive", Options: "h:help o,output=write remote= exec=shell format= prefix= add-file=read", Run: func(c Call, a *Args) string {
			if remote, ok := a.Lookup("remote"); ok {
				c.connectGit(c.remoteURLs(remote, false)...)
			}
			return action.Unknown
		}},
		{Names: "git-format-patch git-bugreport git-diagnose git-mailsplit", Style: Exact,
			Options: "h:help o,output-directory=keep output=write s,signoff v,reroll-count= subject-prefix= signature-file=read"},
		{Names: "git-bundle", Subs: []Tool{{Names: "create", Operands: "write", Style: InOrder}, {Names: "unbundle", Run: gitChanges}}},
		{Names: "git-fast-export", Options: "h:help export-marks=write"},
		{Names: "git-merge-file", Options: "h:help L= p,stdout:dry", Operands: "write read..."},
		{Names: "git-credential git-credential-store git-credential-cache git-credential-osxkeychain git-credential-libsecret git-credential-manager",
			Options: "h:help file=", Run: func(c Call, a *Args) string {
				if a.Operand(0) != "exit" && a.Operand(0) != "capability" {
					c.Read(cmp.Or(a.Value("file"), c.expandHome("~/.git-credentials")))
				}
				return action.Unknown
			}},
	})
}

// gitFileList is the output of a command that lists paths of the worktree. That
// they are relative is what tells "git checkout $(git ls-files -m)" from a
// change of branch.
func gitFileList(a *Args) string {
	if a.Has("z") {
		return "./" + action.Unknown
	}
	return "./" + action.Unknown + "\n"
}

// readPathspecs reports reading the files among the operands from first on.
func (c Call) readPathspecs(a *Args, first int) {
	for i, word := range a.Operands {
		if i >= first && action.LiteralPathspec(word) && (a.Dashes >= 0 && i >= a.Dashes || c.exists(word)) {
			c.OnFile(word, action.Action{Kind: action.Read, Recursive: true, NoFollow: namesLink(word)})
		}
	}
}

func showsNoContent(a *Args) bool {
	return !a.Has("patch") && a.Has("name-only", "name-status", "stat", "numstat", "shortstat", "quiet", "no-patch", "s", "e", "t")
}

func gitShow(c Call, a *Args) string {
	if showsNoContent(a) {
		return action.Unknown
	}
	c.readPathspecs(a, 0)
	for i, word := range a.Operands {
		_, file, ok := strings.Cut(strings.TrimPrefix(word, ":0"), ":")
		switch {
		case !ok || file == "" || strings.ContainsAny(file[:1], "/!^(") || a.Dashes >= 0 && i >= a.Dashes:
		case strings.HasPrefix(file, "./") || strings.HasPrefix(file, "../"):
			c.OnFile(file, action.Action{Kind: action.Read, NoFollow: true})
		default:
			c.OnFile(c.gitRoot()+"/"+file, action.Action{Kind: action.Read, NoFollow: true})
		}
	}
	return action.Unknown
}

// worktreePatch starts each line that gitDiff gives for uncommitted changes. The
// rest of the line is a pathspec, a space and a hole.
const worktreePatch = "diff --git a/"

func gitDiff(c Call, a *Args) string {
	gitShow(c, a)
	c.runGitVariable("GIT_EXTERNAL_DIFF")
	if a.Has("name-only") {
		return gitFileList(a)
	}
	paths := a.Operands
	if a.Operand(0) == "HEAD" {
		paths = a.From(1)
	}
	if c.Unheard || showsNoContent(a) || a.Has("no-index", "R") || slices.ContainsFunc(paths, func(word string) bool { return !c.mayBePath(word) }) {
		return action.Unknown
	}
	if len(paths) == 0 {
		paths = []string{":/"}
	}
	return worktreePatch + strings.Join(paths, " "+action.Unknown+"\n"+worktreePatch) + " " + action.Unknown + "\n"
}

func gitApply(c Call, a *Args) string {
	if a.Dry && !a.Has("apply") {
		return action.Unknown
	}
	c.changeRepository(action.Git{})
	if a.Has("cached") {
		return ""
	}
	files := a.Operands
	if len(files) == 0 {
		files = []string{"-"}
	}
	for _, file := range files {
		c.applyGitPatch(c.Content(file), a)
	}
	return ""
}

// applyGitPatch reports the files that a patch changes. Applying the output of
// git diff in reverse is a restore.
func (c Call) applyGitPatch(patch string, a *Args) {
	var reversed []string
	for line := range strings.Lines(patch) {
		if spec, ok := strings.CutSuffix(line, " "+action.Unknown+"\n"); ok && strings.HasPrefix(spec, worktreePatch) && a.Has("reverse") {
			reversed = append(reversed, spec[len(worktreePatch):])
		}
	}
	if len(reversed) > 0 {
		c.restoreFiles("", reversed, false)
	}
	c.Dir = c.gitRoot()
	for _, name := range patchedFiles(patch) {
		if name = strings.Trim(name, `"`); a.Has("p") {
			name = stripElements(name, a)
		} else if _, rest, ok := strings.Cut(name, "/"); ok {
			name = rest
		}
		c.OnFile(path.Join(a.Value("directory"), name), action.Action{Kind: action.Write, NoFollow: true})
	}
}

func gitGrep(c Call, a *Args) string {
	first := 1
	if a.Has("e", "f") {
		first = 0
	}
	if a.Has("l", "L") {
		return gitFileList(a)
	}
	c.readPathspecs(a, first)
	return action.Unknown
}

func gitAdd(c Call, a *Args) string {
	if a.Dry {
		return action.Unknown
	}
	if a.Has("force-remove", "assume-unchanged", "skip-worktree", "no-assume-unchanged", "no-skip-worktree") {
		return gitChanges(c, a)
	}
	for _, spec := range a.Operands {
		if action.LiteralPathspec(spec) && !a.Has("update") {
			c.OnFile(spec, action.Action{Kind: action.Read, NoFollow: true})
		}
	}
	g := action.Git{Paths: c.pathspecs(a, a.Operands), Untracked: !a.Has("update"), Partial: a.Has("p", "i", "e", "N", "refresh")}
	if len(g.Paths) > 0 || a.Has("all", "update") {
		g.Op = action.StageFiles
	}
	c.changeRepository(g)
	return ""
}

// gitRevParse answers the questions whose answer is a path, which commands go on to use.
func gitRevParse(c Call, a *Args) string {
	words := slices.DeleteFunc(slices.Clone(a.Operands), func(word string) bool { return strings.HasPrefix(word, "--path-format") })
	if c.Unheard || c.Remote || len(words) == 0 || len(words) > 2 {
		return action.Unknown
	}
	root := c.gitRoot()
	gitDir := c.Path(cmp.Or(c.gitGetenv("GIT_DIR"), root+"/.git"))
	if link, ok := strings.CutPrefix(c.Content(gitDir), "gitdir: /"); ok { // a linked worktree
		gitDir = "/" + strings.TrimSpace(link)
	}
	common, _, _ := strings.Cut(gitDir, "/worktrees/")
	if !strings.HasSuffix(common, ".git") {
		common = gitDir
	}
	switch strings.Join(words, " ") {
	case "--show-toplevel":
		return root + "\n"
	case "--git-dir", "--absolute-git-dir":
		return gitDir + "\n"
	case "--git-common-dir":
		return common + "\n"
	}
	if words[0] == "--git-path" && len(words) == 2 {
		return common + "/" + words[1] + "\n"
	}
	return action.Unknown
}
