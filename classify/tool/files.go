package tool

import (
	"strings"

	"agentrelay/classify/action"
)

func init() { register(fileTools) }

// fileTools create, change and remove files by name.
var fileTools = []Tool{
	{Names: "rm grm srm", Options: "r,R,recursive f,force d,dir v,verbose interactive=? preserve-root=? no-preserve-root one-file-system", Run: runRm},
	{Names: "rmdir grmdir", Options: "p,parents v,verbose ignore-fail-on-non-empty", Operands: "delete..."},
	{Names: "unlink", Operands: "delete..."},
	{Names: "trash trash-put rip rmtrash gvfs-trash wipe", Options: "trash-dir= graveyard= h:help", Operands: "delete-tree..."},
	{Names: "rimraf del-cli del premove", Options: "impl= tmp= max-retries= retry-delay= backoff= max-backoff= cwd=dir dry-run:dry h:help", Style: Exact, Run: runRimraf},
	{Names: "shred gshred", Options: "n,iterations= s,size= random-source=read u remove=?", Run: runShred},
	{Names: "gio", Subs: []Tool{
		{Names: "trash remove", Operands: "delete-tree..."},
		{Names: "cat", Operands: "read..."},
		{Names: "copy", Operands: "read... write"},
		{Names: "move", Operands: "delete-tree... write"},
	}},
	{Names: "touch gtouch", Options: "d,date= r,reference= t= time= A=", Operands: "keep..."},
	{Names: "mkdir gmkdir mkdirp", Options: "m,mode= p,parents context=?", Run: runMkdir},
	{Names: "mkfifo", Options: "m,mode=", Operands: "keep..."},
	{Names: "mknod", Options: "m,mode=", Operands: "keep text..."},
	{Names: "mktemp gmktemp", Options: "d,directory u,dry-run q,quiet p= tmpdir=? suffix= t", Run: runMktemp},
	{Names: "truncate gtruncate", Options: "s,size= r,reference= c,no-create o,io-blocks", Operands: "write..."},
	{Names: "fallocate", Options: "l,length= o,offset=", Operands: "write..."},
	{Names: "dd gdd dcfldd", Run: runDd},
	{Names: "chmod gchmod", Style: Raw, Run: runChmod},
	{Names: "chown gchown chgrp chcon chflags", Options: "R,recursive h,no-dereference reference= from=", Run: runChown},
	{Names: "chattr", Style: Raw, Run: runChattr},
	{Names: "setfacl", Options: "R,recursive m,modify= x,remove= M,modify-file= X,remove-file= set= set-file= test:dry", Run: changeOperands},
	{Names: "setfattr", Options: "n,name= v,value= x,remove=", Operands: "keep..."},
	{Names: "rename prename file-rename", Options: "n,nono,no-act,dry-run:dry e= E=", Run: runRename},
	{Names: "split gsplit", Options: "a,suffix-length= b,bytes= C,line-bytes= l,lines= n,number= t,separator= additional-suffix= filter=shell", Operands: "read keep"},
	{Names: "csplit", Options: "f,prefix=keep b,suffix-format= n,digits=", Operands: "read text..."},
	{Names: "dos2unix unix2dos mac2unix", Options: "c,convmode= i,info:dry", Operands: "write..."},
	{Names: "stow", Options: "t,target=keep d,dir= n,no,simulate:dry"},
	{Names: "defaults", Subs: []Tool{{Names: "write delete import", Run: writesHome("~/Library/Preferences")}}},
}

func runRm(c Call, a *Args) string {
	for _, name := range a.Operands {
		if a.Has("r") || a.Unsure || !action.Known(a.Operands[0]) && len(a.Operands) > 1 {
			c.DeleteTree(name)
		} else {
			c.Delete(name)
		}
	}
	return ""
}

// runRimraf covers the tools that expand patterns themselves.
func runRimraf(c Call, a *Args) string {
	for _, name := range a.Operands {
		if !a.Dry && !strings.HasPrefix(name, "!") {
			c.DeleteTree(patternAsHole(name))
		}
	}
	return ""
}

// patternAsHole replaces the part of a path from its first wildcard on.
func patternAsHole(pattern string) string {
	i := strings.IndexAny(pattern, "*?{")
	switch {
	case i < 0:
		return pattern
	case i == 0:
		return "./" + action.Unknown
	}
	return pattern[:i] + action.Unknown
}

func runShred(c Call, a *Args) string {
	for _, name := range a.Operands {
		c.Write(name)
		if a.Has("u", "remove") {
			c.Delete(name)
		}
	}
	return ""
}

func runMkdir(c Call, a *Args) string {
	for _, name := range a.Operands {
		if !c.IsDir(name) {
			c.Keep(name)
			c.madeDir(name)
		}
	}
	return ""
}

// runMktemp prints the template itself as the new name: it is as good as any
// other that is not taken, and lets later commands be followed exactly.
func runMktemp(c Call, a *Args) string {
	name, dir := a.Operand(0), a.Value("p")+a.Value("tmpdir")
	if dir == "" && (name == "" || a.Has("t", "p", "tmpdir")) {
		dir = c.tempDir()
	}
	if name == "" {
		name = "tmp.XXXXXXXXXX"
	}
	if name += a.Value("suffix"); dir != "" {
		name = strings.TrimSuffix(dir, "/") + "/" + name
	}
	if !a.Has("u") {
		c.Keep(name)
		if a.Has("d") {
			c.madeDir(name)
		}
	}
	return name + "\n"
}

func runDd(c Call, a *Args) string {
	in, out := "-", ""
	for _, word := range a.Operands {
		switch key, value, _ := strings.Cut(word, "="); key {
		case "if":
			in = c.expandHome(value)
			c.Read(in)
		case "of":
			out = c.expandHome(value)
		}
	}
	if out == "" {
		return c.Filtered(in)
	}
	c.Write(out)
	c.wrote(out, c.Filtered(in))
	return ""
}

var modeOptions = Options("R,recursive h,no-dereference reference= v,verbose c,changes f,silent,quiet", 0)

// runChmod sets the mode aside first, since one like -x looks like an option.
func runChmod(c Call, raw *Args) string {
	words := make([]string, len(raw.Operands))
	for i, word := range raw.Operands {
		if words[i] = word; len(word) > 1 && word[0] == '-' && strings.ContainsAny(word[1:2], "rwxXstugoa01234567") {
			words[i] = "a" + word
		}
	}
	if a := modeOptions(words); !a.Help {
		runChown(c, a)
	}
	return ""
}

func runChown(c Call, a *Args) string {
	if !a.Has("reference") {
		a.Operands = a.From(1)
	}
	return changeOperands(c, a)
}

func runChattr(c Call, a *Args) string {
	recursive := false
	for _, word := range a.Operands {
		if word != "" && strings.ContainsAny(word[:1], "-+=") {
			recursive = recursive || word == "-R"
		} else {
			c.OnFile(word, action.Action{Kind: action.Write, Keeps: true, Recursive: recursive})
		}
	}
	return ""
}

// changeOperands reports a change of metadata to each operand.
func changeOperands(c Call, a *Args) string {
	for _, name := range a.Operands {
		if !a.Dry {
			c.OnFile(name, action.Action{Kind: action.Write, Keeps: true, Recursive: a.Has("R"), NoFollow: a.Has("h")})
		}
	}
	return ""
}

// runRename reads both Perl's "rename EXPR FILE..." and util-linux's
// "rename FROM TO FILE...".
func runRename(c Call, a *Args) string {
	files := a.From(2)
	if a.Has("e", "E") {
		files = a.Operands
	} else if strings.ContainsAny(a.Operand(0), "/|#$") {
		files = a.From(1)
	}
	for _, name := range files {
		if !a.Dry {
			c.DeleteTree(name)
		}
	}
	return ""
}
