package tool

import (
	"encoding/base64"
	"encoding/hex"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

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

// maxOutput bounds what a format may grow to by being reused or padded.
const maxOutput = 1 << 20

func runEcho(_ Call, a *Args) string {
	words, end, escapes := a.Operands, "\n", false
	for len(words) > 0 && len(words[0]) > 1 && words[0][0] == '-' && strings.Trim(words[0][1:], "neE") == "" {
		if strings.Contains(words[0], "n") {
			end = ""
		}
		escapes = escapes || strings.Contains(words[0], "e")
		words = words[1:]
	}
	text := strings.Join(words, " ")
	if escapes {
		text = expandEscapes(text, true)
	}
	return text + end
}

// expandEscapes interprets backslashes as printf does in its format, or, with
// zeroOctal, as echo -e does. A NUL can't be held in a string here, and becomes
// a newline, which separates items as well.
func expandEscapes(text string, zeroOctal bool) string {
	var b strings.Builder
	for {
		before, after, found := strings.Cut(text, `\`)
		if !found || after == "" {
			return b.String() + text
		}
		b.WriteString(before)
		decoded, size := decodeEscape(after, zeroOctal)
		b.WriteString(strings.ReplaceAll(decoded, "\x00", "\n"))
		text = after[size:]
	}
}

// decodeEscape reads what follows a backslash, and returns how much it used.
func decodeEscape(text string, zeroOctal bool) (string, int) {
	if i := strings.IndexByte(`abefnrtv\`, text[0]); i >= 0 {
		return "\a\b\x1b\f\n\r\t\v\\"[i : i+1], 1
	}
	start, width, base := 1, 0, 16
	switch {
	case text[0] == 'x':
		width = 2
	case text[0] == 'u':
		width = 4
	case text[0] == 'U':
		width = 8
	case text[0] == '0' && zeroOctal:
		start, width, base = 0, 4, 8
	case text[0] >= '0' && text[0] <= '7':
		start, width, base = 0, 3, 8
	}
	for end := min(start+width, len(text)); end > start; end-- {
		if n, err := strconv.ParseUint(text[start:end], base, 31); err == nil && width > 3 && base == 16 {
			return string(utf8.AppendRune(nil, rune(n))), end
		} else if err == nil {
			return string([]byte{byte(n)}), end
		}
	}
	return `\`, 0
}

func runPrintf(_ Call, a *Args) string {
	words := a.Operands
	if len(words) > 0 && words[0] == "--" {
		words = words[1:]
	}
	if len(words) == 0 {
		return ""
	}
	var b strings.Builder
	for format, args := words[0], words[1:]; ; {
		left := formatOnce(&b, format, args)
		if len(left) == 0 || len(left) == len(args) {
			return b.String()
		}
		if args = left; b.Len() > maxOutput {
			return b.String() + action.Unknown
		}
	}
}

// formatOnce writes one pass over a format, and returns the unused arguments.
func formatOnce(b *strings.Builder, format string, args []string) []string {
	for {
		literal, rest, found := strings.Cut(format, "%")
		b.WriteString(expandEscapes(literal, false))
		verb := strings.TrimLeft(rest, "-+ #.*"+digits)
		if !found || verb == "" {
			return args
		}
		if verb[0] == 0 {
			b.WriteString(verb)
			return nil
		}
		plain, arg := len(verb) == len(rest), ""
		if format = verb[1:]; verb[0] != '%' && len(args) > 0 {
			arg, args = args[0], args[1:]
		}
		switch {
		case verb[0] == '%':
			b.WriteByte('%')
		case verb[0] == 'b':
			b.WriteString(expandEscapes(arg, true))
		case verb[0] == 'q':
			b.WriteString("'" + strings.ReplaceAll(arg, "'", `'\''`) + "'")
		case plain && (verb[0] == 's' || verb[0] == 'd' && isNumber(arg)), !action.Known(arg):
			b.WriteString(arg)
		default:
			b.WriteString(action.Unknown)
		}
	}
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
