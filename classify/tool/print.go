package tool

import (
	"encoding/base64"
	"encoding/hex"
	"path"
	"slices"
	"strings"

	"agentrelay/classify/action"
)

func init() { register(printTools) }

// printTools have output that follows from their arguments and input.
var printTools = []Tool{
	{Names: "echo gecho", Style: Raw, Run: runEcho},
	{Names: "printf gprintf", Style: Raw, Run: runPrintf},
	{Names: "cat gcat", Options: "u", Operands: "read...", Run: runCat},
	{Names: "tee gtee sponge", Options: "a,append output-error=?", Run: runTee},
	{Names: "pwd", Run: func(c Call, _ *Args) string { return c.Dir + "\n" }},
	{Names: "dirname", Run: runDirname},
	{Names: "basename", Options: "a,multiple s,suffix=", Run: runBasename},
	{Names: "realpath grealpath", Options: "relative-to= relative-base=", Run: runRealpath},
	{Names: "readlink greadlink", Options: "f,canonicalize,e,m,canonicalize-existing,canonicalize-missing", Run: runReadlink},
	{Names: "ls gls", Options: "d,directory I,ignore= w,width= T,tabsize=", Run: runLs},
	{Names: "printenv", Run: runPrintenv},
	{Names: "which", Run: runWhich},
	{Names: "base64 gbase64", Options: "d,D,decode w,wrap= b,break= o,output=write", Operands: "read...", Run: runBase64},
	{Names: "xxd", Style: SingleDash | Exact, Options: "c,cols= g,groupsize= l,len= o= s,seek= n,name= R= r,revert p,ps,plain", Operands: "read write", Run: runXxd},
	{Names: "rev", Operands: "read...", Run: runRev},
	{Names: "whoami logname", Run: runWhoami},
	{Names: "true false : test [ sleep sync clear", Style: Raw, Run: func(Call, *Args) string { return "" }},
}

func runCat(c Call, a *Args) string {
	if c.Unheard {
		return action.Unknown
	}
	if len(a.Opts) > 0 && !a.Has("u", "s") {
		return c.Filtered(a.Operands...)
	}
	text := c.input(a.Operands)
	if name := a.Operand(0); text == action.Unknown && strings.Contains(name, product) && strings.HasSuffix(name, "pid") {
		return ownProcess
	}
	return text
}

// runLs prints relative names after "./", so that it shows where they lead even
// when the rest is not known.
func runLs(c Call, a *Args) string {
	if c.Unheard || a.Has("l", "s", "i", "R", "g", "o", "n") {
		return action.Unknown
	}
	if len(a.Operands) == 0 {
		a.Operands = []string{"."}
	}
	return eachLine(a.Operands, func(name string) string {
		switch {
		case c.Doomed && a.Has("a", "A") && !a.Has("d") && c.IsDir(name):
			entries, _ := c.Host.ReadDir(c.Path(name))
			var names strings.Builder
			for _, entry := range entries {
				names.WriteString(entry.Name + "\n")
			}
			return names.String() + "./" + action.Unknown
		case !a.Has("d") && c.mayBeDir(name):
			return "./" + action.Unknown
		case name == "" || name[0] == '/' || name[0] == 0:
			return name
		}
		return "./" + name
	})
}

// input returns the text of the named files, or standard input without any.
func (c Call) input(names []string) string {
	if len(names) == 0 {
		return c.Stdin
	}
	text := c.Content(names[0])
	for _, name := range names[1:] {
		if len(text) > maxOutput {
			return text + c.Filtered(names...)
		}
		text += c.Content(name)
	}
	return text
}

func runTee(c Call, a *Args) string {
	for _, name := range a.Operands {
		if a.Has("a") {
			c.Keep(name)
			c.wrote(name, c.Content(name)+c.Stdin)
		} else {
			c.Write(name)
			c.wrote(name, c.Stdin)
		}
	}
	return c.Stdin
}

// eachLine prints f of each word on a line of its own.
func eachLine(words []string, f func(string) string) string {
	var b strings.Builder
	for _, word := range words {
		b.WriteString(f(word))
		b.WriteByte('\n')
	}
	return b.String()
}

func runDirname(_ Call, a *Args) string {
	return eachLine(a.Operands, func(name string) string {
		trimmed := strings.TrimRight(name, "/")
		dir := trimmed[:strings.LastIndexByte(trimmed, '/')+1]
		switch {
		case !action.Known(trimmed[len(dir):]):
			return dir + action.Unknown
		case strings.Trim(dir, "/") != "":
			return strings.TrimRight(dir, "/")
		case strings.HasPrefix(name, "/"):
			return "/"
		}
		return "."
	})
}

func runBasename(_ Call, a *Args) string {
	names, suffix := a.Operands, a.Value("s")
	if !a.Has("a", "s") && len(names) == 2 {
		names, suffix = names[:1], names[1]
	}
	return eachLine(names, func(name string) string { return strings.TrimSuffix(baseName(name), suffix) })
}

// runRealpath leaves symlinks in place: the name leads to the same file.
func runRealpath(c Call, a *Args) string {
	if a.Has("relative-to", "relative-base") {
		return action.Unknown
	}
	return eachLine(a.Operands, func(name string) string {
		if full := c.Path(name); !action.Known(full) || strings.Contains(strings.TrimLeft(name, "./"), "..") {
			return full
		}
		return path.Clean(c.Path(name))
	})
}

func runReadlink(c Call, a *Args) string {
	if a.Has("f") {
		return runRealpath(c, a)
	}
	return action.Unknown
}

func runPrintenv(c Call, a *Args) string {
	if len(a.Operands) == 0 {
		return action.Unknown
	}
	return eachLine(a.Operands, c.Getenv)
}

func runWhoami(c Call, _ *Args) string {
	if user := c.Getenv("USER"); user != "" {
		return user + "\n"
	}
	return action.Unknown
}

// runWhich finds programs on PATH, so that `$(which git) push` is git.
func runWhich(c Call, a *Args) string {
	if c.Unheard {
		return action.Unknown
	}
	return eachLine(a.Operands, func(name string) string {
		for dir := range strings.SplitSeq(c.Getenv("PATH"), ":") {
			if _, ok := c.Host.Stat(c.Path(joinName(dir, name))); ok {
				return joinName(dir, name)
			}
		}
		return "/usr/bin/" + name
	})
}

// decoded returns the input as decode gives it, if that is known and is text.
func (c Call) decoded(names []string, decode func(string) ([]byte, error)) string {
	if c.Unheard {
		return action.Unknown
	}
	text, err := decode(strings.Join(strings.Fields(c.input(names)), ""))
	if err != nil || slices.Contains(text, 0) {
		return c.Filtered(names...)
	}
	return string(text)
}

func runBase64(c Call, a *Args) string {
	if !a.Has("d") {
		return c.Filtered(a.Operands...)
	}
	return c.decoded(a.Operands, base64.StdEncoding.DecodeString)
}

func runXxd(c Call, a *Args) string {
	if a.Has("r") && a.Has("p") || a.Has("rp") {
		return c.decoded(a.inputs, hex.DecodeString)
	}
	return c.Filtered(a.inputs...)
}

func runRev(c Call, a *Args) string {
	if len(a.Operands) > 0 || !action.Known(c.Stdin) {
		return c.Filtered(a.Operands...)
	}
	return eachLine(strings.Split(strings.TrimSuffix(c.Stdin, "\n"), "\n"), func(line string) string {
		runes := []rune(line)
		slices.Reverse(runes)
		return string(runes)
	})
}
