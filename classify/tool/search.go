package tool

import (
	"strings"

	"agentrelay/classify/action"
)

func init() { register(searchTools) }

// searchTools take a pattern and then files.
var searchTools = []Tool{
	{Names: "grep egrep fgrep ggrep rgrep zgrep zegrep bzgrep xzgrep pcregrep pcre2grep ugrep", Run: runGrep, Options: "e,regexp= f,file=read " +
		"r,R,recursive,dereference-recursive d,directories= D,devices= A,after-context= B,before-context= C,context= m,max-count= v,invert-match " +
		"l,L,files-with-matches,files-without-match include= exclude= exclude-dir= exclude-from=read label= binary binary-files= group-separator= color,colour=?"},
	{Names: "rg ripgrep", Style: Exact, Run: runRipgrep, Options: "e,regexp= f,file=read include,g,glob,iglob= t,type= T,type-not= type-add= type-clear= " +
		"A,after-context= B,before-context= C,context= m,max-count= d,max-depth= M,max-columns= j,threads= r,replace= E,encoding= v,invert-match " +
		"l,files-with-matches color= colors= sort= sortr= max-filesize= ignore-file= engine= pre= pre-glob= path-separator= context-separator= h:help"},
	{Names: "ag ack ack-grep sift pt", Style: Exact, Run: runRipgrep, Options: "A= B= C=? m,max-count= G,file-search-regex= ignore= ignore-dir= depth= " +
		"e,match= files,g v,invert-match type="},
}

func runGrep(c Call, a *Args) string {
	return search(c, a, a.Has("r") || a.Value("d") == "recurse" || c.Name() == "rgrep")
}

func runRipgrep(c Call, a *Args) string {
	if a.Has("files", "type-list") {
		return matchingFiles(c, a.Operands)
	}
	if program := a.Value("pre"); program != "" {
		c.Start([]string{program, action.Unknown})
	}
	return search(c, a, c.Stdin == "" || len(a.Operands) > 1)
}

// search tells patterns from files: the first operand is the pattern, unless
// an option gave one.
func search(c Call, a *Args, recursive bool) string {
	pattern, files := a.Value("e"), a.Operands
	if !a.Has("e", "f") {
		pattern, files = a.Operand(0), a.From(1)
	}
	if !recursive {
		if len(files) > 0 && a.Has("l") {
			a.readOperands(c, files)
			return matchingFiles(c, files)
		}
		if len(files) == 0 && c.Stdin == processList {
			return selectProcesses(pattern, a.Has("v"))
		}
		a.readOperands(c, files)
		return selectLines(c, a)
	}
	if len(files) == 0 {
		files = []string{"."}
	}
	for _, name := range files {
		c.ReadTree(name)
		// A filter such as --include='.env*' names the files as well as a path does.
		for _, glob := range a.Values("include") {
			if base := strings.Trim(baseName(glob), "*"); base != "" && glob[0] != '!' {
				c.OnFile(joinName(name, base), action.Action{Kind: action.Read, Guessed: true})
			}
		}
	}
	if a.Has("l") {
		return matchingFiles(c, files)
	}
	return c.Filtered()
}

// matchingFiles returns every name that a search could list.
func matchingFiles(c Call, names []string) string {
	if c.Unheard {
		return action.Unknown
	}
	if len(names) == 0 {
		names = []string{"."}
	}
	return eachLine(names, func(name string) string {
		if c.mayBeDir(name) {
			return joinName(name, action.Unknown)
		}
		return name
	})
}
