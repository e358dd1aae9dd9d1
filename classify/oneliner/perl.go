package oneliner

import (
	"strings"
	"sync"
)

// Perl returns the table for Perl 5.
func Perl() *Language { return perl() }

var perl = sync.OnceValue(func() *Language {
	return &Language{
		name:          "Perl",
		lineComments:  []string{"#"},
		documentation: [2]string{"=", "=cut"},
		quotes:        map[byte]quote{'\'': perlQuotes["q"], '"': perlQuotes["qq"], '`': perlQuotes["qx"]},
		sigils:        "$@%",
		heredoc:       "<<",
		literal:       perlLiteral,
		regexes:       true,
		concat:        ".",
		members:       setOf("-> ::"),
		topics:        true,
		bareCalls:     true,
		connectives:   setOf("and or xor if unless while until for foreach eq ne lt gt cmp x"),
		forms: table(map[string]form{
			"sub": functionForm, "for foreach": forForm, "use no package": perlUse,
			"my our local not":            skipped,
			"return":                      (*reader).expression,
			"if elsif unless while until": condition,
		}),
		synonyms: table(map[string]string{
			"CORE POSIX Cwd File.{Path,Copy,Slurp,Slurper,Basename,Temp} LWP.Simple MIME.Base64 Path.Tiny": global,
			"$ENV": environment,
		}),
		properties: table(map[string]effect{"STDIN <>": stdin, "$ARGV": arguments()}),
		calls: table(commonMethods, map[string]effect{
			"system exec readpipe": runsEither,
			"eval":                 evaluates,
			"do":                   includes,
			"shift":                shifts,
			"push":                 pushes,
			"join":                 joinsItems,
			"decode_base64":        decodesBase64,
			"sprintf":              printsFormat,
			"readline scalar":      plain,

			"open":                           perlOpen,
			"sysopen":                        after(1, opens),
			"IO.File.new":                    func(c call) value { return c.openPerl(words(c.arg(1), c.arg(0))) },
			"read_file read_text read_lines": reads,
			"write_file write_text":          writes,
			"append_file mkdir":              keeps,
			"make_path mkpath":               forEach(keeps),
			"chmod":                          after(1, forEach(keeps)),
			"chown utime":                    after(2, forEach(keeps)),
			"unlink rmdir":                   forEach(removes),
			"rmtree remove_tree":             forEach(removesTree),
			"truncate":                       truncates,
			"rename":                         renames,
			"symlink link":                   links,
			"copy cp":                        cp,
			"move mv":                        mv,
			"chdir":                          changesDir,
			"cwd getcwd":                     workingDir,
			"dirname":                        parent,
			"tempdir":                        newTempDir,
			"glob":                           globsFromHome,
			"File.Spec.{catfile,catdir}":     appendsPaths,
			"path":                           makes(pathType, func(c call) value { return text(c.expandHome(joins(c).text)) }),
			pathType + ".{slurp,slurp_utf8,slurp_raw,lines}": reads,
			pathType + ".{spew,spew_utf8,spew_raw}":          writes,
			pathType + ".remove":                             removes,
			pathType + ".remove_tree":                        removesTree,

			"get getprint head": fetches,
			"getstore mirror":   downloads,
			"{HTTP.Tiny,LWP.UserAgent,Mojo.UserAgent}.new":       newClient,
			clientType + ".{get,post,post_form,put,delete,head}": after(1, fetches),
			clientType + ".request":                              after(2, fetches),
			clientType + ".mirror":                               after(1, downloads),
			"IO.Socket.{INET,IP,SSL}.new Net.FTP.new":            connects("tcp"),
		}),
	}
})

var perlQuotes = map[string]quote{
	"q":  {escapes: quoteOnly},
	"qq": {holes: variables},
	"qx": {holes: variables, makes: commandGroup},
	"qw": {escapes: quoteOnly, makes: wordsGroup},
}

// patternParts is the number of delimited parts of each pattern operator.
var patternParts = map[string]int{"m": 1, "qr": 1, "s": 2, "tr": 2, "y": 2}

// perlLiteral reads q(...) and its kin, patterns, <HANDLE>, and variables such as $'.
func perlLiteral(l *lexer) bool {
	switch c := l.at(0); {
	case c == '$' && l.at(1) != 0 && strings.IndexByte("'\"`#/\\,;.&!@|?", l.at(1)) >= 0:
		l.emit(opaque, 2)
		return true
	case c == '<' && l.at(1) != '<' && l.expectsOperand():
		return perlAngles(l)
	case !isWordByte(c) || l.at(-1) == '-' || l.at(-1) == '>' && l.at(-2) == '-':
		return false
	}
	n := l.wordLength(l.pos)
	name := l.src[l.pos : l.pos+n]
	q, quotes := perlQuotes[name]
	if !quotes && patternParts[name] == 0 {
		return false
	}
	for l.at(n) == ' ' {
		n++
	}
	if next := l.at(n); next <= ' ' || isWordByte(next) || strings.IndexByte(";)}", next) >= 0 || next == '=' && l.at(n+1) == '>' {
		return false
	}
	l.pos += n
	if quotes {
		l.delimited(q)
	} else {
		perlPattern(l, patternParts[name])
	}
	return true
}

// perlPattern reads a pattern operator from its first delimiter. With the flag
// "e" a replacement is code.
func perlPattern(l *lexer, parts int) {
	var start, end int
	l.discard(func() {
		bracketed := closers[l.at(0)] != ""
		l.delimited(quote{escapes: raw})
		if parts == 1 {
			return
		}
		if !bracketed {
			l.pos--
		}
		for bracketed && l.at(0) == ' ' {
			l.pos++
		}
		start = l.pos + 1
		l.delimited(quote{escapes: raw})
		end = l.pos - 1
	})
	if start < end && strings.Contains(l.src[end+1:l.pos], "e") {
		whole, after := l.src, l.pos
		l.src, l.pos = whole[:end], start
		l.push(curlies, 0)
		l.code(0)
		l.close()
		l.src, l.pos = whole, after
	}
}

// perlAngles reads <$handle> as the handle, and <> as standard input.
func perlAngles(l *lexer) bool {
	n := 1
	if l.at(n) == '$' {
		n++
	}
	n += l.wordLength(l.pos + n)
	if l.at(n) != '>' {
		return perlGlob(l)
	}
	if n == 1 {
		l.emit(variable, 2)
		return true
	}
	l.pos++
	l.emit(variable, n-1)
	l.pos++
	return true
}

// perlGlob reads <pattern>.
func perlGlob(l *lexer) bool {
	rest := l.src[l.pos:min(l.pos+shortText, len(l.src))]
	if end := strings.IndexAny(rest, "> \n;"); end < 0 || rest[end] != '>' {
		return false
	}
	l.delimited(quote{holes: variables, makes: globGroup})
	return true
}

// perlUse skips the names in "use Module qw(names)", which are no calls.
func perlUse(_ *reader, c *cursor) value {
	c.takeWhile(func() bool { return !c.is(";") && c.peek().kind != curlies })
	return unknown
}

// shifts takes the first of a function's arguments, or of the program's.
func shifts(c call) value {
	name := "$ARGV"
	if from, ok := c.given(0); ok {
		name = from.from
	} else if c.functions > 0 {
		name = "$_"
	}
	all := c.lookup(name)
	if len(all.items) == 0 {
		return derived(all)
	}
	first := all.items[0]
	all.items = all.items[1:]
	c.set(name, all)
	return first
}

// perlOpen is open(HANDLE, ...), which stores what it opens in the handle.
func perlOpen(c call) value {
	c.set(c.arg(0).from, c.openPerl(words(c.from(1).args...)))
	return unknown
}

// perlModes gives C's spelling of each mode, longest first.
var perlModes = [][2]string{{"+>>", "a"}, {"+>", "w"}, {"+<", "r+"}, {">>", "a"}, {">", "w"}, {"<", "r"}, {"w", "w"}, {"a", "a"}}

// openPerl opens a mode and a name, or one word that has both.
func (c call) openPerl(args []string) value {
	if len(args) == 0 || len(args[0]) > maxPath {
		return unknown
	}
	spec := strings.TrimSpace(args[0])
	if strings.HasPrefix(spec, "-|") || strings.HasPrefix(spec, "|-") {
		return runsEither(call{c.reader, texts(args[1:]).items})
	}
	if script := strings.Trim(spec, "|"); script != spec {
		return c.start(Command{Script: strings.TrimSpace(script)})
	}
	mode := "r"
	for _, m := range perlModes {
		if rest, ok := strings.CutPrefix(spec, m[0]); ok && (len(args) > 1 || !isWordByte(m[0][0])) {
			mode, spec = m[1], strings.TrimSpace(rest)
			break
		}
	}
	switch {
	case strings.HasPrefix(spec, "&") || spec == "-": // another handle
		return unknown
	case len(args) > 1:
		return c.open(args[1], mode)
	}
	return c.open(spec, mode)
}
