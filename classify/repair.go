package classify

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

// repair rewrites a construct that real shells accept and the parser does not
// into one that runs the same commands. It reports whether it found one.
func repair(text string, dialect syntax.LangVariant, err error) (string, bool) {
	// A here-document may end with the text, or with the $(…) around it.
	if _, rest, ok := strings.Cut(err.Error(), "unclosed here-document "); ok {
		delimiter, unquoteErr := strconv.Unquote(rest)
		if closing := "\n" + delimiter + ")"; unquoteErr == nil && strings.Contains(text, closing) {
			return strings.ReplaceAll(text, closing, "\n"+delimiter+"\n)"), true
		}
		return text + "\n" + delimiter + "\n", unquoteErr == nil
	}
	at := min(int(errorPosition(err).Offset()), len(text))
	if dialect == syntax.LangZsh {
		if mended, ok := repairZsh(text, at); ok {
			return mended, true
		}
	}
	// The key of an associative array need not be arithmetic.
	if open, end := strings.LastIndexByte(text[:at], '['), at+strings.IndexByte(text[at:], ']'); open > 0 && end >= at &&
		syntax.ValidName("_"+text[open-1:open]) && !strings.ContainsAny(text[open+1:end], "[]\"'\n;&|") {
		return text[:open+1] + `"` + text[open+1:end] + `"` + text[end:], true
	}
	// What is not arithmetic after "((" is a subshell in a subshell.
	if i := strings.LastIndex(text[:min(at+len("$(("), len(text))], "(("); i >= 0 {
		return text[:i+1] + " " + text[i+1:], true
	}
	return text, false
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

type rewrite struct {
	from *regexp.Regexp
	to   string
}

// zshShortForms spells out zsh's short forms of compound commands.
var zshShortForms = sync.OnceValue(func() []rewrite {
	const (
		items  = `\(((?:[^()\n]|\([^()\n]*\))*)\)`
		braces = `\{((?:[^{}]|\{[^{}]*\})*)\}`
		test   = `(\[\[.*?\]\]|\(\(.*?\)\))`
	)
	var rewrites []rewrite
	for _, pair := range [][2]string{
		{`\}\s*always\s*\{`, `}; {`},
		{`(?s)\bforeach (\w+) ` + items + `(.*?)\bend\b`, "for $1 in $2; do :\n${3}done"},
		{`\bfor (\w+) ` + items + `[;\s]*do\b`, `for $1 in $2; do`},
		{`\bfor (\w+) ` + items + `\s*` + braces, "for $1 in $2; do $3\ndone"},
		{`\bfor (\w+) ` + items + ` *([^;\n]+)`, "for $1 in $2; do $3\ndone"},
		{`\bfor (\w+) (\w+) in ([^;\n]*)[;\s]*do\b`, `for $1 in $3; do for $2 in $3; do :; done;`},
		{`\brepeat (\S+?)[;\s]+do\b`, `for _ in $1 $1; do`},
		{`\brepeat (\S+)\s*` + braces, "for _ in $1 $1; do $2\ndone"},
		{`\bif ` + test + `\s*` + braces + `\s*else\s*` + braces, "if $1; then $2\nelse $3\nfi"},
		{`\bif ` + test + `\s*` + braces, "if $1; then $2\nfi"},
		{`\bwhile ` + test + `\s*` + braces, "while $1; do $2\ndone"},
		{`\bfor (\w+) in ([^;\n]*); *((?:[^d;\s]|d[^o]|do\S)[^;\n]*)`, "for $1 in $2; do $3\ndone"},
	} {
		rewrites = append(rewrites, rewrite{regexp.MustCompile(pair[0]), pair[1]})
	}
	return rewrites
})

// repairWindow is how far from an error a short form is looked for.
const repairWindow = 4096

// repairZsh spells out the short form in which the parser stopped.
func repairZsh(text string, at int) (string, bool) {
	start := max(at-repairWindow, 0)
	near := text[start:min(at+repairWindow, len(text))]
	for _, r := range zshShortForms() {
		for _, match := range r.from.FindAllStringSubmatchIndex(near, -1) {
			if from, to := start+match[0], start+match[1]; from <= at && at <= to {
				return text[:from] + string(r.from.ExpandString(nil, r.to, near, match)) + text[to:], true
			}
		}
	}
	return text, false
}
