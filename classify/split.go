package classify

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"agentrelay/classify/action"
)

// split adds the fields that an expanded word gives after splitting and globbing.
func (e *evaluator) split(fields []string, segments []segment) []string {
	var word []segment
	flush := func() {
		if slices.ContainsFunc(word, func(s segment) bool { return s.kind == quoted || s.text != "" }) {
			fields = e.glob(fields, word)
		}
		word = word[:0]
	}
	for _, s := range segments {
		switch s.kind {
		case boundary:
			flush()
		case expanded:
			e.loose = e.loose || hasHole(s.text)
			ifs := e.separators()
			if hasHole(ifs) {
				s.text, ifs, e.loose = either(s.text, ""), "", true
			}
			for rest, more := s.text, true; more; {
				var piece string
				var hard bool
				piece, rest, hard, more = cutField(rest, ifs)
				if word = append(word, segment{piece, bare}); hard {
					word = append(word, segment{"", quoted})
				}
				if more {
					e.charge(len(piece) + fieldCost)
					flush()
				}
			}
		default:
			word = append(word, s)
		}
	}
	flush()
	return fields
}

// fieldCost is what making one field costs, in bytes.
const fieldCost = 256

// separators returns IFS.
func (e *evaluator) separators() string {
	if ifs, set := e.s.variable("IFS").text(); set != no {
		return ifs
	}
	return defaultIFS.items[0]
}

// cutField cuts text at its first separator. A hard one is more than white
// space, and ends a field even if that is empty.
func cutField(text, ifs string) (field, rest string, hard, found bool) {
	at := strings.IndexAny(text, ifs)
	if at < 0 {
		return text, "", false, false
	}
	rest = trimBlanks(text[at:], ifs)
	if rest != "" && strings.IndexByte(ifs, rest[0]) >= 0 {
		rest, hard = trimBlanks(rest[1:], ifs), true
	}
	return text[:at], rest, hard, true
}

// trimBlanks removes the white space of IFS from the start of text.
func trimBlanks(text, ifs string) string {
	return strings.TrimLeftFunc(text, func(r rune) bool { return isBlank(r, ifs) })
}

func isBlank(r rune, ifs string) bool {
	return (r == ' ' || r == '\t' || r == '\n') && strings.ContainsRune(ifs, r)
}

// braces returns the words that brace expansion makes of one.
func (e *evaluator) braces(word *syntax.Word) []*syntax.Word {
	opening := 0
	for _, part := range word.Parts {
		if lit, ok := part.(*syntax.Lit); ok {
			opening += strings.Count(lit.Value, "{")
		}
	}
	if opening > maxBraces {
		panic(errManyBraces)
	}
	split := &syntax.Word{Parts: word.Parts}
	if opening == 0 || !syntax.SplitBraces(split) {
		return []*syntax.Word{word}
	}
	words, ok := e.expandBraces(split)
	if !ok {
		e.loose = true
		if words, ok = e.expandBraces(withoutSequences(split)); !ok {
			panic(errManyBraces)
		}
	}
	return words
}

func (e *evaluator) expandBraces(split *syntax.Word) (words []*syntax.Word, ok bool) {
	for word, err := range expand.BracesSeq(nil, split) {
		if err != nil || len(words) == maxBraceWords {
			return nil, false
		}
		e.charge(fieldCost + len(word.Parts)*itemSize)
		words = append(words, e.joinLiterals(word))
	}
	return words, true
}

// joinLiterals merges neighbouring literals, so that a tilde sees its whole prefix.
func (e *evaluator) joinLiterals(word *syntax.Word) *syntax.Word {
	joined := &syntax.Word{}
	var last *syntax.Lit
	for _, part := range word.Parts {
		lit, ok := part.(*syntax.Lit)
		switch {
		case !ok:
			last, joined.Parts = nil, append(joined.Parts, part)
		case last == nil:
			last = &syntax.Lit{Value: continueName(joined.Parts, lit.Value)}
			joined.Parts = append(joined.Parts, last)
		case last.Value == "":
			last.Value = continueName(joined.Parts[:len(joined.Parts)-1], lit.Value)
		default:
			last.Value += lit.Value
			e.charge(len(last.Value))
		}
	}
	return joined
}

// continueName moves the start of text into a $name that parts end with, since
// $x{a,b} means $xa and $xb. It returns the rest of text.
func continueName(parts []syntax.WordPart, text string) string {
	if len(parts) == 0 {
		return text
	}
	p, ok := parts[len(parts)-1].(*syntax.ParamExp)
	if !ok || !p.Short || p.Param == nil || p.Index != nil || !syntax.ValidName(p.Param.Value) {
		return text
	}
	rest := strings.TrimLeftFunc(text, func(r rune) bool { return syntax.ValidName("_" + string(r)) })
	parts[len(parts)-1] = &syntax.ParamExp{Short: true, Param: &syntax.Lit{Value: p.Param.Value + text[:len(text)-len(rest)]}}
	return rest
}

// withoutSequences returns word with a hole for each sequence such as {1..99999}.
func withoutSequences(word *syntax.Word) *syntax.Word {
	parts := slices.Clone(word.Parts)
	for i, part := range parts {
		if brace, ok := part.(*syntax.BraceExp); ok && brace.Sequence {
			parts[i] = &syntax.SglQuoted{Value: action.Unknown}
		}
	}
	return &syntax.Word{Parts: parts}
}
