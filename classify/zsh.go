package classify

import (
	"path"
	"regexp"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"agentrelay/classify/action"
	"agentrelay/internal/lazy"
)

// A shortForm is a compound command of zsh, and the same spelled out.
type shortForm struct {
	from *regexp.Regexp
	to   string
}

// zshShortForms lists the forms that the parser lacks. One command may take
// several in turn.
var zshShortForms = sync.OnceValue(func() (forms []shortForm) {
	const (
		items  = `\(((?:[^()\n]|\([^()\n]*\))*)\)`
		braces = `\s*\{((?:[^{}]|\{[^{}]*\})*)\}`
		test   = `(\[\[.*?\]\]|\(\(.*?\)\))`
		loop   = `\b(for \w+ in [^;\n]*|for \(\(.*?\)\))[; ]+`
		simple = `((?:[^d;\s]|d[^o]|do\S)[^;\n]*)` // a command, and not "do"
	)
	for _, pair := range [][2]string{
		{`\}\s*always\s*\{`, `}; {`},
		{`; +;`, `;`},
		{`\bfor (\w+(?: \w+)?) ` + items + `;?`, `for $1 in $2;`},
		{`\bfor (\w+) (\w+) in `, `$2=$$? && for $1 in `}, // the second name is unknown
		{`\brepeat (\S+?)[;\s]+(do\b|\{)`, `for _ in $1 $1; $2`},
		{loop + braces, "$1; do $2\ndone"},
		{loop + simple, "$1; do $2\ndone"},
		{`\bwhile ` + test + braces, "while $1; do $2\ndone"},
		{`\bif ` + test + braces + `\s*else` + braces, "if $1; then $2\nelse $3\nfi"},
		{`\bif ` + test + braces, "if $1; then $2\nfi"},
		{`\bif ` + test + ` +([^;&|\n]+)`, "if $1; then $2\nfi"},
	} {
		forms = append(forms, shortForm{regexp.MustCompile(pair[0]), pair[1]})
	}
	return forms
})

// repairZsh spells out the short form in which the parser stopped.
func repairZsh(f *fault, dialect syntax.LangVariant) string {
	if dialect != syntax.LangZsh {
		return ""
	}
	start := max(f.at()-repairWindow, 0)
	near := f.text[start:min(f.at()+repairWindow, len(f.text))]
	for _, form := range zshShortForms() {
		for _, match := range form.from.FindAllStringSubmatchIndex(near, -1) {
			if from, to := start+match[0], start+match[1]; from <= f.at() && f.at() <= to {
				return f.replace(from, to, string(form.from.ExpandString(nil, form.to, near, match)))
			}
		}
	}
	return ""
}

// applyFlags handles the parameter flags that split a value, as in ${(f)text}.
// With any other the value is unknown.
func applyFlags(flags string, v value) value {
	separator := "\n"
	switch flags = strings.Trim(flags, "@"); {
	case flags == "":
		return spread(v.list, "@")
	case len(flags) > len("s::") && flags[0] == 's' && strings.Count(flags, flags[1:2]) == 2 && flags[1] == flags[len(flags)-1]:
		separator = flags[2 : len(flags)-1]
	case flags != "f":
		return v.unknown()
	}
	text := strings.Join(v.items, " ")
	return spread(list{strings.Split(text, separator), hasHole(text)}, "@")
}

// modify applies one of zsh's modifiers, as in ${file:h}.
func (e *evaluator) modify(text, modifier string) string {
	if hasHole(text) {
		return action.HoleFor(text)
	}
	switch modifier {
	case "h":
		return path.Dir(text)
	case "t":
		return path.Base(text)
	case "r":
		return strings.TrimSuffix(text, path.Ext(text))
	case "e":
		return strings.TrimPrefix(path.Ext(text), ".")
	case "a", "A":
		return e.path(text)
	case "u":
		return strings.ToUpper(text)
	case "l":
		return strings.ToLower(text)
	}
	return action.Unknown
}

// cutQualifiers removes zsh's glob qualifiers, as in *.log(N.), from a pattern.
func cutQualifiers(pat string) (rest, qualifiers string, ok bool) {
	open := strings.LastIndexByte(pat, '(')
	if open < 1 || !strings.HasSuffix(pat, ")") || strings.ContainsAny(pat[open-1:open], `\@!+`) || strings.Contains(pat[open:], "|") {
		return pat, "", false
	}
	qualifiers = pat[open+1 : len(pat)-1]
	afterWildcard := strings.ContainsAny(pat[open-1:open], "*?")
	return pat[:open], qualifiers, !afterWildcard || strings.Trim(qualifiers, "./@*DNom[],0123456789") == ""
}

// bareGroup matches the start of zsh's (a|b), which bash spells @(a|b).
var bareGroup = lazy.Regexp(`(^|[^\\?*+@!])\(`)

// repeatBuiltin is "repeat N COMMAND" and "repeat N { COMMAND }".
func (e *evaluator) repeatBuiltin(args list) outcome {
	args = args.from(1)
	if n := len(args.items); n > 1 && args.items[0] == "{" && args.items[n-1] == "}" {
		args.items = args.items[1 : n-1]
	}
	return e.dispatch(args)
}
