package tool

import (
	"slices"
	"strings"

	"agentrelay/classify/action"
)

func init() { register(copyTools) }

const placeOptions = "t,target-directory= T,no-target-directory S,suffix= backup=? f,force v,verbose "

// copyTools put sources at a destination.
var copyTools = []Tool{
	{Names: "cp gcp ditto cpy ncp", Run: runCp, Options: placeOptions + "r,R,recursive a,archive s,symbolic-link l,link n,no-clobber parents " +
		"preserve=? no-preserve= reflink=? sparse= update=? remove-destination"},
	{Names: "mv gmv", Options: placeOptions + "n,no-clobber update=?", Run: runMv},
	{Names: "install ginstall", Options: placeOptions + "d,directory m,mode= o,owner= g,group= strip strip-program=", Run: runInstall},
	{Names: "ln gln link", Options: placeOptions + "s,symbolic n,h,no-dereference r,relative", Run: runLn},
	{Names: "rsync", Style: Exact, Run: runRsync, Options: "n,dry-run,list-only:dry r,recursive a,archive e,rsh= rsync-path= f,filter= exclude= include= " +
		"exclude-from=read include-from=read files-from=read password-file=read log-file=keep log-file-format= out-format= write-batch=write " +
		"only-write-batch=write read-batch=read backup-dir= suffix= T,temp-dir= partial-dir= compare-dest= copy-dest= link-dest= chmod= chown= " +
		"usermap= groupmap= timeout= contimeout= port= address= sockopts= bwlimit= max-size= min-size= max-delete= B,block-size= modify-window= " +
		"compress-level= skip-compress= info= debug= iconv= protocol= M,remote-option= checksum-choice="},
}

// A placement is one source and the name that it gets.
type placement struct{ source, dest string }

// placements pairs the operands of cp and its kin with where each lands.
func placements(c Call, a *Args) []placement {
	sources, dest := a.Operands, a.Value("t")
	intoDir := dest != ""
	if !intoDir {
		if len(sources) == 1 && !action.Known(sources[0]) {
			return []placement{{sources[0], action.Unknown}} // it may be several words
		}
		if len(sources) < 2 {
			return nil
		}
		sources, dest = sources[:len(sources)-1], sources[len(sources)-1]
		keepsLink := a.Has("no-dereference") && a.Has("symbolic")
		intoDir = !a.Has("T") && (len(sources) > 1 || !namesLink(dest) || !keepsLink && c.IsDir(dest))
	}
	list := make([]placement, len(sources))
	for i, source := range sources {
		list[i] = placement{source, dest}
		if a.Has("parents") {
			list[i].dest = joinName(dest, source)
		} else if intoDir && dest != "" {
			list[i].dest = joinName(dest, baseName(source))
		}
	}
	return list
}

func joinName(dir, name string) string { return strings.TrimSuffix(dir, "/") + "/" + name }

// put reports that dest gets the content of source.
func (c Call) put(p placement, how action.Action) {
	how.Kind = action.Write
	if base := baseName(p.dest); base == "." || base == ".." {
		how.Recursive, how.Keeps = false, true // merged into a folder, not replacing it
	}
	c.OnFile(p.dest, how)
	if !how.Recursive {
		c.wrote(p.dest, c.Content(p.source))
	}
}

// mayBeDir reports whether name is a folder, or can't be seen not to be one.
func (c Call) mayBeDir(name string) bool {
	if path := c.Path(name); action.Known(path) && !c.Remote {
		mode, ok := c.Host.Stat(path)
		return !ok || mode.IsDir()
	}
	return true
}

func runCp(c Call, a *Args) string {
	for _, p := range placements(c, a) {
		if a.Has("s") {
			c.link(p.dest, p.source)
			continue
		}
		recursive := (a.Has("r", "a") || c.Name() == "ditto") && c.mayBeDir(p.source)
		c.OnFile(p.source, action.Action{Kind: action.Read, Recursive: recursive})
		c.put(p, action.Action{Recursive: recursive, Keeps: a.Has("n"), NoFollow: a.Has("remove-destination")})
	}
	return ""
}

func runMv(c Call, a *Args) string {
	for _, p := range placements(c, a) {
		c.put(p, action.Action{Recursive: c.IsDir(p.source), Keeps: a.Has("n"), NoFollow: true})
		c.DeleteTree(p.source)
	}
	return ""
}

func runInstall(c Call, a *Args) string {
	if a.Has("d") {
		return runMkdir(c, a)
	}
	for _, p := range placements(c, a) {
		c.Read(p.source)
		c.put(p, action.Action{NoFollow: true})
	}
	return ""
}

func runLn(c Call, a *Args) string {
	if len(a.Operands) == 1 && !a.Has("t") {
		a.Operands = append(a.Operands, ".")
	}
	for _, p := range placements(c, a) {
		if !a.Has("s") {
			c.Read(p.source) // a hard link shows the content under a name that says nothing
		}
		if !a.Has("s") || a.Has("r") {
			p.source = c.Path(p.source)
		}
		c.link(p.dest, p.source)
	}
	return ""
}

func (c Call) link(name, target string) {
	c.OnFile(name, action.Action{Kind: action.Write, NoFollow: true})
	if !c.Remote && name != "" {
		c.Host.Linked(c.Path(name), target)
	}
}

func runRsync(c Call, a *Args) string {
	port := smallNumber(a.Value("port"))
	if shell := strings.Fields(a.Value("e")); len(shell) > 0 {
		port = sshRoute(c, sshOptions(shell[1:]))
	}
	if len(a.Operands) < 2 {
		c.connectIfRemote(a.Operand(0), port)
		return action.Unknown
	}
	sources, dest := a.Operands[:len(a.Operands)-1], a.Operands[len(a.Operands)-1]
	writes := !c.connectIfRemote(dest, port) && !a.Dry
	for _, source := range sources {
		if !c.connectIfRemote(source, port) && !a.Dry {
			c.OnFile(source, action.Action{Kind: action.Read, Recursive: a.Has("r", "a")})
			if a.Has("remove-source-files") {
				c.DeleteTree(source)
			}
		}
		if writes {
			rsyncInto(c, a, source, dest)
		}
	}
	return action.Unknown
}

func rsyncInto(c Call, a *Args, source, dest string) {
	if namesLink(source) && (!namesLink(dest) || c.IsDir(dest)) {
		dest = joinName(dest, baseName(source))
	}
	prunes := slices.ContainsFunc(a.Opts, func(o Opt) bool { return strings.HasPrefix(o.Name, "del") && o.Name != "delay-updates" })
	switch {
	case prunes && a.Has("exclude", "f", "exclude-from"):
		c.DeleteTree(joinName(dest, action.Unknown))
	case prunes:
		c.DeleteTree(joinName(dest, ""))
	case namesLink(source):
		c.Write(dest)
	default:
		c.Keep(dest)
	}
}

// connectIfRemote reports the connection for an operand of scp or rsync, and
// whether it named another machine. A port of 0 leaves the default.
func (c Call) connectIfRemote(word string, port int) bool {
	addr, ok := ParseRemote(word)
	if !ok {
		return false
	}
	if port == 0 {
		if port = addr.Port; strings.HasPrefix(addr.Path, ":") {
			port = schemePorts["rsync"]
		}
	}
	c.Connect(addr.Host, port)
	return true
}
