package classify

import (
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/pattern"

	"agentrelay/classify/action"
)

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
