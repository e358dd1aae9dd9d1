package classify

import (
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/pattern"

	"agentrelay/classify/action"
)

// glob adds the files that a word names, or the word itself if it names none.
func (e *evaluator) glob(fields []string, word []segment) []string {
	text := e.join(word)
	e.charge(len(text))
	if name, ok := strings.CutPrefix(text, "="); ok && e.process.zsh && word[0].kind == bare && name != "" && name[0] != '=' {
		return append(fields, action.Unknown+"/"+name) // zsh's =program
	}
	wild := slices.ContainsFunc(word, func(s segment) bool { return s.kind == bare && strings.ContainsAny(s.text, "*?[(") })
	if !wild || e.s.has(noGlob) || e.remote || len(text) > maxPath {
		return append(fields, text)
	}
	pat, dots := e.join(escaped(word)), e.s.has(dotGlob)
	if last := word[len(word)-1]; last.kind == bare {
		if rest, qualifiers, ok := cutQualifiers(pat); ok {
			pat, text, dots = rest, strings.TrimSuffix(text, pat[len(rest):]), strings.Contains(qualifiers, "D")
		}
	}
	if hasHole(text) || hasHole(e.path(text)) {
		e.loose = true
		return append(fields, text)
	}
	if strings.Contains(pat, "|") {
		pat = bareGroup().ReplaceAllString(pat, "$1@(")
	}
	g := globber{e: e, dots: dots}
	g.walk("", strings.Split(pat, "/"))
	switch {
	case e.files.listed > maxEntries:
		e.loose = true
		return append(append(fields, g.found...), text, text[:max(strings.IndexAny(text, "*?[("), 0)]+action.Unknown)
	case len(g.found) == 0 && (e.programs > 0 || !e.s.has(nullGlob)):
		return append(fields, text)
	}
	e.charge(len(g.found) * fieldCost)
	return append(fields, g.found...)
}

type globber struct {
	e     *evaluator
	dots  bool // wildcards match a leading dot
	found []string
}

// walk finds what matches the elements of a pattern beneath dir, which is ""
// or ends in a slash.
func (g *globber) walk(dir string, elements []string) {
	element, rest := elements[0], elements[1:]
	if !isPattern(element) {
		name := dir + unescape(element, `\*?[](`)
		if len(rest) > 0 {
			g.walk(name+"/", rest)
		} else if _, exists := g.e.Stat(g.e.path(name)); exists {
			g.found = append(g.found, name)
		}
		return
	}
	deep := element == "**" && (g.e.s.has(globStar) || g.e.process.zsh)
	if deep && len(rest) > 0 {
		g.walk(dir, rest)
	}
	entries, _ := g.e.ReadDir(g.e.path(dir))
	for _, entry := range entries {
		hidden := entry.Name[0] == '.' && !g.dots && !strings.HasPrefix(strings.TrimLeft(element, `\@(`), ".")
		if hidden || g.e.match(element, entry.Name, g.e.s.has(noCaseGlob)) == no {
			continue
		}
		if len(rest) == 0 {
			g.found = append(g.found, dir+entry.Name)
		}
		if deep && entry.Type.IsDir() {
			g.walk(dir+entry.Name+"/", elements)
		} else if !deep && len(rest) > 0 && entry.Type&(fs.ModeDir|fs.ModeSymlink) != 0 {
			g.walk(dir+entry.Name+"/", rest)
		}
	}
}

func isPattern(pat string) bool {
	for i := 0; i < len(pat); i++ {
		switch pat[i] {
		case '\\':
			i++
		case '*', '?', '(':
			return true
		case '[':
			if strings.Contains(pat[i:], "]") {
				return true
			}
		}
	}
	return false
}

// matches reports whether all of text matches a pattern, as in case and [[ ]].
func (e *evaluator) matches(pat, text string) truth {
	return e.match(pat, text, e.s.has(noCaseMatch))
}

func (e *evaluator) match(pat, text string, fold bool) truth {
	switch {
	case pat == "*" || pat == "**":
		return yes
	case hasHole(pat) || hasHole(text):
		return sameStart(action.Prefix(pat[:strings.IndexAny(pat+"*", `\*?[(@!+`)]), action.Prefix(text), fold)
	case !fold && !strings.ContainsAny(pat, `\*?[(`):
		return truthOf(pat == text)
	case !fold && pat[0] == '*' && !strings.ContainsAny(pat[1:], `\*?[(`):
		return truthOf(strings.HasSuffix(text, pat[1:]))
	}
	if inner, ok := strings.CutPrefix(pat, "!("); ok && strings.IndexByte(inner, ')') == len(inner)-1 {
		return e.match("@("+inner, text, fold).not()
	}
	key := matcherKey{pattern: pat, before: "^(?:", after: ")$"}
	if fold {
		key.mode = pattern.NoGlobCase
	}
	if m := e.matcher(key, text); m != nil {
		return truthOf(m.MatchString(text))
	}
	return maybe
}

// sameStart says whether texts with these known starts could be equal.
func sameStart(a, b string, fold bool) truth {
	if fold || strings.HasPrefix(a, b) || strings.HasPrefix(b, a) {
		return maybe
	}
	return no
}

// A matcherKey describes a regular expression: a pattern, and what surrounds it.
type matcherKey struct {
	pattern, before, after string
	mode                   pattern.Mode
}

// maxPattern is the length of the longest pattern that is matched.
const maxPattern = 4096

// matcher pays for matching text, and returns the expression to do it with, or
// nil if the pattern can't be translated.
func (e *evaluator) matcher(key matcherKey, text string) *regexp.Regexp {
	if hasHole(key.pattern) || len(key.pattern) > maxPattern {
		return nil
	}
	e.charge(len(text) * len(key.pattern))
	m, ok := e.matchers[key]
	if ok {
		return m
	}
	e.step(len(key.pattern)/8 + 4)
	if expr, err := pattern.Regexp(key.pattern, key.mode|pattern.ExtendedOperators); err == nil {
		m, _ = regexp.Compile("(?s)" + key.before + expr + key.after)
	}
	if e.matchers == nil {
		e.matchers = map[matcherKey]*regexp.Regexp{}
	}
	e.matchers[key] = m
	return m
}
