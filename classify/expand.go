package classify

import (
	"os/user"
	"strings"

	"mvdan.cc/sh/v3/pattern"
	"mvdan.cc/sh/v3/syntax"

	"agentrelay/classify/action"
)

// A segment is a piece of an expanded word.
type segment struct {
	text string
	kind segmentKind
}

type segmentKind uint8

const (
	quoted   segmentKind = iota
	bare                 // may hold a pattern
	expanded             // may hold a pattern, and is split at IFS
	boundary             // ends a word, as between the items of "$@"
)

// fields expands words as the arguments of a command.
func (e *evaluator) fields(words []*syntax.Word) list {
	e.step(len(words) / 4)
	outer := e.loose
	e.loose = false
	items := make([]string, 0, len(words))
	for _, word := range words {
		if text, ok := plainWord(word); ok {
			e.charge(len(text))
			items = append(items, text)
			continue
		}
		for _, word := range e.braces(word) {
			items = e.split(items, e.segments(word, false))
		}
	}
	l := list{items, e.loose}
	e.loose = outer
	return l
}

// plainWord returns the text of a word that needs no expansion.
func plainWord(word *syntax.Word) (string, bool) {
	if len(word.Parts) != 1 {
		return "", false
	}
	switch part := word.Parts[0].(type) {
	case *syntax.Lit:
		text := part.Value
		return text, text == "[" || !strings.ContainsAny(text, `\*?[{~(`) && !strings.HasPrefix(text, "=") && !strings.Contains(text, escapePrefix)
	case *syntax.SglQuoted:
		return decode(part.Value), !part.Dollar
	}
	return "", false
}

// text expands a word without splitting or globbing. A nil word is empty.
func (e *evaluator) text(word *syntax.Word) string { return e.join(e.segments(word, false)) }

// pattern expands a word as a pattern, with what is quoted escaped.
func (e *evaluator) pattern(word *syntax.Word) string {
	return e.join(escaped(e.segments(word, false)))
}

func escaped(segments []segment) []segment {
	for i, s := range segments {
		if s.kind == quoted {
			segments[i].text = quotePattern(s.text)
		}
	}
	return segments
}

func quotePattern(text string) string {
	return decode(strings.ReplaceAll(pattern.QuoteMeta(encode(text), 0), "(", `\(`))
}

func (e *evaluator) join(segments []segment) string {
	if len(segments) == 1 {
		return segments[0].text
	}
	var b strings.Builder
	for _, s := range segments {
		e.charge(len(s.text))
		b.WriteString(s.text)
	}
	return b.String()
}

// segments expands a word up to splitting. assigned says that it is the value
// of an assignment, where a tilde also counts after a colon.
func (e *evaluator) segments(word *syntax.Word, assigned bool) []segment {
	if word == nil {
		return nil
	}
	segments := make([]segment, 0, len(word.Parts)+1)
	for i, part := range word.Parts {
		lit, ok := part.(*syntax.Lit)
		if !ok {
			segments = e.expandPart(segments, part, false)
			continue
		}
		text := decode(lit.Value)
		if strings.Contains(text, "~") {
			segments, text = e.tildes(segments, text, i == 0, i == len(word.Parts)-1, assigned)
		}
		segments = appendBare(segments, text)
	}
	return segments
}

// appendBare adds unquoted text, in which a backslash quotes.
func appendBare(segments []segment, text string) []segment {
	for {
		before, after, found := strings.Cut(text, `\`)
		if !found || after == "" {
			break
		}
		segments = append(segments, segment{before, bare}, segment{after[:1], quoted})
		text = after[1:]
	}
	return append(segments, segment{text, bare})
}

// tildes expands the tildes in unquoted text, and returns what is left of it.
func (e *evaluator) tildes(segments []segment, text string, startsWord, endsWord, assigned bool) ([]segment, string) {
	done, start := 0, -1
	if startsWord {
		start = 0
		if name, _, ok := strings.Cut(text, "="); ok && !assigned && syntax.ValidName(name) {
			start, assigned = len(name)+1, true // as in dd of=~/file
		}
	}
	for i := range len(text) {
		if text[i] != '~' || i != start && (!assigned || i == 0 || text[i-1] != ':') {
			continue
		}
		length := strings.IndexAny(text[i:], "/:")
		if length < 0 && !endsWord {
			break
		} else if length < 0 {
			length = len(text) - i
		}
		if home, ok := e.home(text[i+1 : i+length]); ok {
			segments = append(appendBare(segments, text[done:i]), segment{home, quoted})
			done = i + length
		}
	}
	return segments, text[done:]
}

// home returns the folder that ~name stands for.
func (e *evaluator) home(name string) (string, bool) {
	switch name {
	case "":
		if home, set := e.s.variable("HOME").text(); set != no {
			return home, true
		}
		return action.Unknown, true
	case "+":
		return e.s.dir, true
	case "-":
		return e.s.get("OLDPWD"), e.s.get("OLDPWD") != ""
	}
	if e.remote || hasHole(name) || decimal(name).known {
		return action.Unknown, true
	}
	e.step(100)
	if account, err := user.Lookup(name); err == nil {
		return account.HomeDir, true
	}
	home := e.inherited("HOME")
	return home, strings.HasSuffix(home, "/"+name)
}

// expandPart adds the value of one part of a word. inQuotes says that the part
// is inside double quotes.
func (e *evaluator) expandPart(segments []segment, part syntax.WordPart, inQuotes bool) []segment {
	e.enter()
	defer e.leave()
	switch part := part.(type) {
	case *syntax.Lit:
		return append(segments, segment{unescape(decode(part.Value), "$`\"\\"), quoted})
	case *syntax.SglQuoted:
		text := decode(part.Value)
		if part.Dollar {
			text = ansiQuoted(text)
		}
		return append(segments, segment{text, quoted})
	case *syntax.DblQuoted:
		if len(part.Parts) == 0 {
			return append(segments, segment{"", quoted})
		}
		for _, inner := range part.Parts {
			segments = e.expandPart(segments, inner, true)
		}
		return segments
	case *syntax.ParamExp:
		return e.parameter(segments, part, inQuotes)
	case *syntax.CmdSubst:
		return append(segments, valueSegment(e.substitute(part), inQuotes))
	case *syntax.ArithmExp:
		return append(segments, segment{e.arithmetic(part.X).String(), quoted})
	case *syntax.ProcSubst:
		return append(segments, segment{e.substituteProcess(part), quoted})
	case *syntax.ExtGlob:
		text := decode(part.Pattern.Value)
		if strings.ContainsAny(text, "$`") { // the parser leaves expansions in it
			text = e.join(e.operand(nil, e.parseWord(text), true))
		}
		return append(segments, segment{part.Op.String() + text + ")", bare})
	}
	return append(segments, segment{action.Unknown, expanded})
}

func valueSegment(text string, inQuotes bool) segment {
	if inQuotes {
		return segment{text, quoted}
	}
	return segment{text, expanded}
}

// unescape removes each backslash that stands before one of special.
func unescape(text, special string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	var b strings.Builder
	b.Grow(len(text))
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && strings.IndexByte(special, text[i+1]) >= 0 {
			i++
		}
		b.WriteByte(text[i])
	}
	return b.String()
}
