package classify

import (
	"strings"
	"unicode/utf8"

	"mvdan.cc/sh/v3/pattern"
	"mvdan.cc/sh/v3/syntax"

	"agentrelay/classify/action"
	"agentrelay/internal/words"
)

// transform applies the operator of ${name…}, if there is one.
func (e *evaluator) transform(p *syntax.ParamExp, v value) value {
	switch {
	case p.Slice != nil:
		return e.slice(p, v)
	case p.Repl != nil:
		return e.replace(p.Repl, v)
	case len(p.Modifiers) > 0:
		for _, modifier := range p.Modifiers {
			v = v.mapped(func(text string) string { return e.modify(text, modifier.Value) })
		}
		return v
	case p.Exp == nil:
		return v
	}
	operand := e.pattern(p.Exp.Word)
	return v.mapped(func(text string) string {
		switch op := p.Exp.Op; {
		case op >= syntax.RemSmallSuffix && op <= syntax.RemLargePrefix:
			return e.trim(text, operand, op)
		case op == syntax.OtherParamOps:
			return e.convert(text, op.String()+operand)
		case operand == "":
			return e.convert(text, op.String())
		}
		return action.HoleFor(text)
	})
}

// convert applies an operator that takes no pattern.
func (e *evaluator) convert(text, op string) string {
	_, first := utf8.DecodeRuneInString(text)
	switch op {
	case "^^", "@U":
		return strings.ToUpper(text)
	case ",,", "@L":
		return strings.ToLower(text)
	case "^", "@u":
		return strings.ToUpper(text[:first]) + text[first:]
	case ",":
		return strings.ToLower(text[:first]) + text[first:]
	case "@Q":
		return words.Quote(text)
	case "@E":
		return ansiQuoted(text)
	case "@P": // expands as a prompt, which runs substitutions
		e.operand(nil, e.parseWord(text), true)
	}
	return action.HoleFor(text)
}

// trim removes a prefix or suffix that matches a pattern.
func (e *evaluator) trim(text, pat string, op syntax.ParExpOperator) string {
	if text == "" {
		return ""
	}
	// The first group is what is kept.
	key := matcherKey{pattern: pat, before: "^(?:", after: ")(.*)$"}
	switch op {
	case syntax.RemSmallPrefix:
		key.mode = pattern.Shortest
	case syntax.RemSmallSuffix:
		key.before, key.after = "^(.*)(?:", ")$"
	case syntax.RemLargeSuffix:
		key.before, key.after = "^(.*?)(?:", ")$"
	}
	m := e.matcher(key, text)
	if m == nil {
		return action.HoleFor(text)
	}
	groups := m.FindStringSubmatch(text)
	switch {
	case groups == nil:
		return text
	case op == syntax.RemSmallSuffix || op == syntax.RemLargeSuffix:
		return keepHole(groups[1], text)
	}
	return keepHole(groups[len(groups)-1], text)
}

func (e *evaluator) replace(r *syntax.Replace, v value) value {
	key := matcherKey{pattern: e.pattern(r.Orig), before: "(?:", after: ")"}
	with := e.text(r.With)
	if rest, ok := strings.CutPrefix(key.pattern, "#"); ok && !r.All {
		key.pattern, key.before = rest, "^(?:"
	} else if rest, ok := strings.CutPrefix(key.pattern, "%"); ok && !r.All {
		key.pattern, key.after = rest, ")$"
	} else if key.pattern == "" {
		return v
	}
	return v.mapped(func(text string) string {
		m := e.matcher(key, text)
		if m == nil || strings.Contains(with, "&") {
			return action.HoleFor(text, with)
		}
		if r.All {
			e.charge(len(text) * len(with))
			return keepHole(m.ReplaceAllLiteralString(text, with), text)
		}
		if at := m.FindStringIndex(text); at != nil {
			return keepHole(text[:at[0]]+with+text[at[1]:], text)
		}
		return text
	})
}

// slice handles ${name:offset:length}.
func (e *evaluator) slice(p *syntax.ParamExp, v value) value {
	offset, length := e.arithmetic(p.Slice.Offset), known(maxBytes)
	if p.Slice.Length != nil {
		length = e.arithmetic(p.Slice.Length)
	}
	if !offset.known || !length.known || hasHole(v.count()) || v.spread == "" && hasHole(v.items[0]) {
		return v.unknown()
	}
	if v.spread == "" {
		e.charge(len(v.items[0]) * 4)
		return single(decode(string(window([]rune(encode(v.items[0])), offset.value, length.value))), v.set)
	}
	if p.Index == nil { // the positional parameters count from $0
		v.items = append([]string{e.process.name}, v.items...)
	}
	v.items = window(v.items, offset.value, length.value)
	return v
}

// window returns part of items. Negative numbers count from the end.
func window[T any](items []T, offset, length int64) []T {
	size := int64(len(items))
	if offset < 0 {
		offset += size
	}
	if offset < 0 || offset > size {
		return nil
	}
	if length < 0 {
		length = max(size+length-offset, 0)
	}
	return items[offset : offset+min(length, size-offset)]
}
