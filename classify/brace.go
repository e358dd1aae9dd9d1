package classify

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"agentrelay/classify/action"
)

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
