package forbid

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"agentrelay/internal/realpath"
)

// A pattern is one line of gitignore's language.
type pattern struct {
	text    string
	re      *regexp.Regexp
	negated bool
	dirOnly bool
}

// patterns is a list in which the last match wins.
type patterns []pattern

// compile leaves out the lines that match nothing in git either: blank lines,
// comments, and ones with an unclosed bracket or a final backslash.
func compile(lines []string, names realpath.Case) patterns {
	var list patterns
	for _, line := range lines {
		p := pattern{text: line}
		glob := bytewise(trimSpaces(line))
		if glob == "" || glob[0] == '#' {
			continue
		}
		glob, p.negated = strings.CutPrefix(glob, "!")
		glob, p.dirOnly = strings.CutSuffix(glob, "/")
		anchored := strings.Contains(glob, "/")
		expr, ok := translate(strings.TrimPrefix(glob, "/"))
		if !anchored {
			expr = "(?:.*/)?" + expr
		}
		if names == realpath.Folded {
			expr = "(?i)" + expr
		}
		var err error
		if p.re, err = regexp.Compile("(?s)^" + expr + "$"); ok && err == nil {
			list = append(list, p)
		}
	}
	return list
}

// bytewise makes each byte a character of its own, since git matches bytes.
func bytewise(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) {
		return text
	}
	runes := make([]rune, len(text))
	for i := range len(text) {
		runes[i] = rune(text[i])
	}
	return string(runes)
}

// trimSpaces drops final spaces that no backslash protects.
func trimSpaces(line string) string {
	trimmed := strings.TrimRight(line, " ")
	backslashes := len(trimmed) - len(strings.TrimRight(trimmed, `\`))
	if backslashes%2 == 1 && trimmed != line {
		return trimmed + " "
	}
	return trimmed
}

// translate turns a glob into a regular expression.
func translate(glob string) (string, bool) {
	var expr strings.Builder
	for i := 0; i < len(glob); i++ {
		switch glob[i] {
		case '*':
			rest := strings.TrimLeft(glob[i:], "*")
			end := len(glob) - len(rest)
			deep := end-i > 1 && (i == 0 || glob[i-1] == '/')
			switch {
			case deep && rest == "":
				expr.WriteString(".*")
			case deep && rest[0] == '/':
				expr.WriteString("(?:.*/)?")
				end++
			default:
				expr.WriteString("[^/]*")
			}
			i = end - 1
		case '?':
			expr.WriteString("[^/]")
		case '[':
			class, n := translateClass(glob[i:])
			if n == 0 {
				return "", false
			}
			expr.WriteString(class)
			i += n - 1
		case '\\':
			if i++; i == len(glob) {
				return "", false
			}
			fallthrough
		default:
			expr.WriteString(regexp.QuoteMeta(glob[i : i+1]))
		}
	}
	return expr.String(), true
}

var namedClass = regexp.MustCompile(`^\[:[a-z]+:\]`)

// translateClass translates the bracket expression that starts glob, and
// returns its length, or 0 if it is not closed.
func translateClass(glob string) (string, int) {
	var class strings.Builder
	class.WriteByte('[')
	i := 1
	if strings.HasPrefix(glob, "[!") || strings.HasPrefix(glob, "[^") {
		class.WriteByte('^')
		i++
	}
	for first := i; i < len(glob); i++ {
		c := glob[i]
		switch name := namedClass.FindString(glob[i:]); {
		case c == ']' && i > first:
			return withoutSlash(class.String() + "]"), i + 1
		case name != "":
			class.WriteString(name)
			i += len(name) - 1
			continue
		case c == '-' && i > first && !strings.HasPrefix(glob[i:], "-]"):
			class.WriteByte('-')
			continue
		case c == '\\' && i+1 < len(glob):
			i++
			c = glob[i]
		}
		if strings.IndexByte(`\[]^-`, c) >= 0 {
			class.WriteByte('\\')
		}
		class.WriteByte(c)
	}
	return "", 0
}

// withoutSlash spells a class out less the slash, which no class matches in git.
func withoutSlash(class string) string {
	re, err := regexp.Compile(class)
	if err != nil {
		return class
	}
	spelled := `[\x{100}` // no byte, so that the class is never empty
	for r := range rune(256) {
		if r != '/' && re.MatchString(string(r)) {
			spelled += fmt.Sprintf(`\x{%x}`, r)
		}
	}
	return spelled + "]"
}

// match returns the pattern that covers rel or a folder above it. As in git,
// nothing beneath a matched folder can be taken out again.
func (ps patterns) match(rel string, isDir bool) (string, bool) {
	if len(ps) == 0 || rel == "" {
		return "", false
	}
	for end := 0; end <= len(rel); end++ {
		if end < len(rel) && (rel[end] != '/' || end > realpath.MaxLen) {
			continue
		}
		for i := len(ps) - 1; i >= 0; i-- {
			p := ps[i]
			if p.dirOnly && end == len(rel) && !isDir || !p.re.MatchString(bytewise(rel[:end])) {
				continue
			}
			if !p.negated {
				return p.text, true
			}
			break
		}
	}
	return "", false
}
