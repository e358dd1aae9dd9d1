package classify

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"agentrelay/internal/lazy"
	"agentrelay/internal/words"
)

// repair returns the fault's text, with a construct that shells accept and the
// parser does not rewritten into one that runs the same commands. If there is no
// such construct, the text is unchanged.
//
// Most are mistakes that a shell only reports when it reaches them. What stands
// in for one keeps its substitutions, and has an unknown value.
func (e *evaluator) repair(f *fault, dialect syntax.LangVariant) string {
	for _, try := range [...]func(*fault) string{
		func(f *fault) string { return e.repairBackquotes(f, dialect) },
		repairByMessage,
		func(f *fault) string { return repairZsh(f, dialect) },
		repairSubscript,
		func(f *fault) string { return e.repairParameter(f, dialect) },
		repairArithmetic,
		repairBuiltin,
	} {
		if text := try(f); text != "" {
			return text
		}
	}
	return f.text
}

// replace returns the fault's text with a range of it replaced.
func (f *fault) replace(from, to int, with string) string { return f.text[:from] + with + f.text[to:] }

func (f *fault) insert(at int, text string) string { return f.replace(at, at, text) }

// unknownValue opens an expansion that evaluates any text up to its "}".
const unknownValue = "${?:-"

// backquoted names the builtin that evaluates the text between backquotes.
const backquoted = "`"

// repairBackquotes leaves the text between backquotes to be parsed when it runs.
func (e *evaluator) repairBackquotes(f *fault, dialect syntax.LangVariant) string {
	open := strings.LastIndexByte(f.text[:f.at()], '`')
	for open >= 0 && isEscaped(f.text, open) {
		open = strings.LastIndexByte(f.text[:open], '`')
	}
	end := f.at()
	for end < len(f.text) && (f.text[end] != '`' || isEscaped(f.text, end)) {
		end++
	}
	if open < 0 || end == len(f.text) {
		return ""
	}
	// Only the parser knows whether that backquote opens anything.
	if _, cut := e.parseAs(dialect, f.text[:open+1]); cut == nil || cut.at() != open {
		return ""
	}
	return f.replace(open, end+1, "$("+words.Join([]string{backquoted, unescape(f.text[open+1:end], "$`\\")})+")")
}

// isEscaped reports whether an odd number of backslashes stand before offset at.
func isEscaped(text string, at int) bool { return (at-len(strings.TrimRight(text[:at], `\`)))%2 == 1 }

// repairByMessage handles the faults that the parser names.
func repairByMessage(f *fault) string {
	at, rest := f.at(), f.text[f.at():]
	says := func(part string) bool { return strings.Contains(f.Error(), part) }
	switch {
	case says("unclosed here-document"):
		return closeDocument(f)
	case says("cannot negate a command multiple times"): // ! ! cmd
		return f.replace(at, at+len("!")+strings.IndexByte(rest[1:], '!')+len("!"), "")
	case says("`!` cannot form a statement alone"):
		return f.insert(at+len("!"), " :")
	case says("`!` can only be used in full statements"): // time ! cmd
		return f.replace(at, at+len("!"), "")
	case says("`a[b]` must be followed by"): // a command named a[1]
		return f.insert(at, `""`)
	case says("inline variables cannot be arrays"):
		name, value, _ := strings.Cut(rest, "=")
		if strings.HasPrefix(value, "(") { // a=(1) cmd
			return f.replace(at, at+len(name+"=("), name+"=$(echo ")
		}
		return f.insert(at, "_=") // a[1]=x cmd
	}
	return ""
}

// closeDocument ends a here-document with the $(…) around it, or with the text.
func closeDocument(f *fault) string {
	_, quotedDelimiter, _ := strings.Cut(f.Error(), "here-document ")
	delimiter, err := strconv.Unquote(quotedDelimiter)
	if err != nil {
		return ""
	}
	if end := strings.Index(f.text[f.at():], "\n"+delimiter+")"); end >= 0 {
		return f.insert(f.at()+end+len("\n"+delimiter), "\n")
	}
	return f.text + "\n" + delimiter + "\n"
}

// repairSubscript quotes the key of an associative array, which need not be
// arithmetic.
func repairSubscript(f *fault) string {
	at := f.at()
	open, end := strings.LastIndexByte(f.text[:at], '['), at+strings.IndexByte(f.text[at:], ']')
	if open < 1 || end < at || strings.ContainsAny(f.text[open+1:end], "[]\"'\n;&|") ||
		!syntax.ValidName("_"+f.text[open-1:open]) && !strings.HasPrefix(f.text[end:], "]=") {
		return ""
	}
	return f.replace(open+1, end, `"`+f.text[open+1:end]+`"`)
}

// repairParameter handles a malformed ${…}, such as a template's ${user.name}.
func (e *evaluator) repairParameter(f *fault, dialect syntax.LangVariant) string {
	open, end := f.enclosing("${")
	if open < 0 || strings.HasPrefix(f.text[open:], unknownValue) {
		return ""
	}
	if _, alone := e.parseAs(dialect, f.text[open:end+1]); alone == nil {
		return ""
	}
	return f.replace(open, open+len("${"), unknownValue)
}

// repairArithmetic handles ((…)) or $[…] around what is not an expression.
func repairArithmetic(f *fault) string {
	open, end := f.enclosing("((")
	from, to := open+len("(("), end-1
	switch {
	case open < 0:
		if open, to = f.enclosing("$["); open < 0 {
			return ""
		}
		from = open + len("$[")
	case closing(f.text, open+1) != to: // a subshell in a subshell
		return f.insert(open+1, " ")
	}
	// With quotes or lines in it the brackets may be data, and what is between
	// them commands.
	inside := f.text[from:to]
	if strings.HasPrefix(inside, unknownValue) || strings.ContainsAny(inside, "'\"`\\\n") {
		return ""
	}
	if strings.HasSuffix(strings.TrimRight(f.text[:open], " "), "for") {
		return f.replace(from, to, unknownValue+inside+"}; $?;")
	}
	return f.replace(from, to, unknownValue+inside+"}")
}

// repairWindow is how far from a fault its construct may start or end.
const repairWindow = 4096

// enclosing returns where the innermost brackets around the fault that start with
// opener open and close, or -1.
func (f *fault) enclosing(opener string) (open, end int) {
	at := f.at()
	near := f.text[:min(at+repairWindow, len(f.text))]
	for open = min(at+1, len(near)-1); open >= max(at-repairWindow, 0); open-- {
		if strings.HasPrefix(near[open:], opener) {
			if end = closing(near, open+strings.IndexAny(opener, "([{")); end >= at {
				return open, end
			}
		}
	}
	return -1, -1
}

// closing returns the offset of the bracket that closes the one at open, or -1.
func closing(text string, open int) int {
	closer := ")]}"[strings.IndexByte("([{", text[open])]
	for i, depth := open, 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '\'', '"':
			i += 1 + strings.IndexByte(text[i+1:], text[i])
		case text[open]:
			depth++
		case closer:
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return -1
}

var parsedBuiltin = lazy.Regexp(`(?:^|[\s;&|(])(let|export|declare|local|readonly|typeset)\b[^;\n]*$`)

// repairBuiltin quotes the name of a builtin whose arguments have a grammar of
// their own, as in "export A-B=1", which makes them ordinary words.
func repairBuiltin(f *fault) string {
	start := max(f.at()-repairWindow, 0)
	end := f.at()
	if strings.HasPrefix(f.text[end:], "let") { // with no argument
		end += len("let")
	}
	if match := parsedBuiltin().FindStringSubmatchIndex(f.text[start:end]); match != nil {
		return f.insert(start+match[2], `\`)
	}
	return ""
}

// endComments puts a space after each backslash that ends a comment. To the
// parser the command goes on in the next line, but to a shell it does not.
// stmts are what the parser made of text.
func endComments(text string, stmts []*syntax.Stmt) string {
	hashes := continuedHashes(text)
	if len(hashes) == 0 {
		return text
	}
	isData := make([]bool, len(hashes))
	for _, stmt := range stmts {
		for node := range syntax.Preorder(stmt) {
			switch node.(type) {
			case *syntax.Lit, *syntax.SglQuoted:
				i, _ := slices.BinarySearch(hashes, int(node.Pos().Offset()))
				for ; i < len(hashes) && hashes[i] < int(node.End().Offset()); i++ {
					isData[i] = true
				}
			}
		}
	}
	var b strings.Builder
	done := 0
	for i, hash := range hashes {
		if !isData[i] && hash >= done {
			end := hash + strings.IndexByte(text[hash:], '\n')
			b.WriteString(text[done:end] + " ")
			done = end
		}
	}
	return b.String() + text[done:]
}

// continuedHashes returns the offsets of each # that could start a comment, in
// the lines that end in a backslash.
func continuedHashes(text string) (offsets []int) {
	if !strings.Contains(text, "\\\n") {
		return nil
	}
	start := 0
	for line := range strings.Lines(text) {
		for i := 0; i < len(line) && strings.HasSuffix(line, "\\\n"); i++ {
			if line[i] == '#' && (i == 0 || strings.IndexByte(" \t;&|()", line[i-1]) >= 0) {
				offsets = append(offsets, start+i)
			}
		}
		start += len(line)
	}
	return offsets
}
