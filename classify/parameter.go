package classify

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"

	"agentrelay/classify/action"
)

// A value is what a parameter expands to.
type value struct {
	list
	set truth
	// spread is "@" or "*" when all the items are meant. Otherwise there is one.
	spread string
}

func single(text string, set truth) value { return value{list: scalar(text), set: set} }

func spread(l list, how string) value {
	v := value{l, truthOf(len(l.items) > 0), how}
	if hasHole(l.count()) {
		v.set = maybe
	}
	return v
}

// mapped returns v with change applied to each item.
func (v value) mapped(change func(string) string) value {
	v.items = slices.Clone(v.items)
	for i, item := range v.items {
		v.items[i] = change(item)
	}
	return v
}

func (v value) unknown() value {
	return value{list{[]string{action.HoleFor(v.items...)}, true}, maybe, v.spread}
}

// parameter adds the value of $name or ${…}.
func (e *evaluator) parameter(segments []segment, p *syntax.ParamExp, inQuotes bool) []segment {
	v := e.subject(p)
	switch {
	case p.Exp != nil && p.Exp.Op >= syntax.AlternateUnset && p.Exp.Op <= syntax.AssignUnsetOrNull:
		var word []segment
		if v, word = e.orDefault(p, v, inQuotes); word != nil {
			return append(segments, word...)
		}
	case v.set == no && v.spread == "" && e.s.has(noUnset):
		v = e.abort()
	default:
		v = e.transform(p, v)
	}
	if p.Flags != nil {
		v = applyFlags(p.Flags.Value, v)
	}
	switch {
	case p.Length && v.spread != "":
		v = single(v.count(), yes)
	case p.Length && !hasHole(v.items[0]):
		v = single(strconv.Itoa(utf8.RuneCountInString(v.items[0])), yes)
	case p.Length || p.IsSet || p.Width:
		v = v.unknown()
	}
	return e.appendValue(segments, v, inQuotes)
}

func (e *evaluator) appendValue(segments []segment, v value, inQuotes bool) []segment {
	if v.spread == "*" && inQuotes {
		ifs := e.separators()
		if !hasHole(ifs) {
			ifs = ifs[:min(len(ifs), 1)]
		}
		v.items = []string{strings.Join(v.items, ifs)}
	}
	e.loose = e.loose || v.loose && v.spread != ""
	for i, item := range v.items {
		if e.charge(len(item) + fieldCost); i > 0 {
			segments = append(segments, segment{" ", boundary})
		}
		segments = append(segments, valueSegment(item, inQuotes))
	}
	return segments
}

// subject returns the value that an expansion starts from.
func (e *evaluator) subject(p *syntax.ParamExp) value {
	if p.NestedParam != nil {
		inner := single(e.join(e.expandPart(nil, p.NestedParam, true)), yes)
		if p.Index != nil {
			return inner.unknown()
		}
		return inner
	}
	if p.Param == nil {
		return single("", yes)
	}
	name := p.Param.Value
	how := spreadOf(p.Index)
	switch {
	case p.Names != 0:
		return spread(unknownList, "@")
	case p.Excl && how != "":
		if v := e.s.variable(e.s.resolve(name)); !v.loose {
			return spread(list{items: v.allKeys()}, how)
		}
		return spread(unknownList, how)
	case p.Excl:
		target := e.lookup(name, p.Index)
		if word := e.parseWord("${" + strings.Join(target.items, " ") + "}"); word != nil && len(word.Parts) == 1 {
			if inner, ok := word.Parts[0].(*syntax.ParamExp); ok && !inner.Excl {
				return e.subject(inner)
			}
		}
		return target.unknown()
	}
	return e.lookup(name, p.Index)
}

// spreadOf returns "@" or "*" if that is the index, and otherwise "".
func spreadOf(index syntax.ArithmExpr) string {
	if word, ok := index.(*syntax.Word); ok && (word.Lit() == "@" || word.Lit() == "*") {
		return word.Lit()
	}
	return ""
}

func (e *evaluator) lookup(name string, index syntax.ArithmExpr) value {
	switch name {
	case "@", "*":
		return spread(e.s.args, name)
	case "#":
		return single(e.s.args.count(), yes)
	case "0":
		return single(e.process.name, yes)
	case "?", "$", "!", "-":
		return single(action.Unknown, yes)
	case "BASH_SOURCE":
		return single(e.source, truthOf(e.source != ""))
	}
	if name[0] >= '0' && name[0] <= '9' {
		n, _ := strconv.Atoi(name)
		return single(e.s.args.at(n - 1))
	}
	if name = e.s.resolve(name); !syntax.ValidName(name) {
		return single(action.Unknown, maybe)
	}
	v := e.s.variable(name)
	switch {
	case spreadOf(index) != "":
		return spread(v.list, spreadOf(index))
	case index != nil:
		return single(v.element(e.key(v, index)))
	case e.process.dialect == zsh && len(v.items) > 1:
		return spread(v.list, "*")
	}
	text, set := v.text()
	if text == "" {
		e.lastEmpty = name
	}
	return single(text, set)
}

// key evaluates a subscript of v.
func (e *evaluator) key(v variable, index syntax.ArithmExpr) string {
	if v.attributes&associative != 0 {
		if word, ok := index.(*syntax.Word); ok {
			return e.text(word)
		}
		e.arithmetic(index)
		return action.Unknown
	}
	n := e.arithmetic(index)
	if e.process.dialect == zsh && n.value > 0 {
		n.value--
	}
	return n.String()
}

// orDefault handles ${name:-word} and its kin. It returns the expanded word if
// that is the result, and otherwise a value.
func (e *evaluator) orDefault(p *syntax.ParamExp, v value, inQuotes bool) (value, []segment) {
	op := p.Exp.Op
	missing := v.set.not()
	if strings.HasPrefix(op.String(), ":") {
		missing = missing.or(isEmpty(strings.Join(v.items, " ")))
	}
	used := missing
	if op == syntax.AlternateUnset || op == syntax.AlternateUnsetOrNull {
		used, v = missing.not(), single("", yes)
	}
	if used == no && e.script {
		return v, nil
	}
	s := e.s
	word := []segment{valueSegment("", inQuotes)}
	e.branch(used != yes, func() outcome {
		word = e.operand(word, p.Exp.Word, inQuotes)
		return outcome{}
	})
	switch fails := op == syntax.ErrorUnset || op == syntax.ErrorUnsetOrNull; {
	case used == no || fails && used == maybe:
		e.s = s
		return v, nil
	case fails:
		return e.abort(), nil
	case used == maybe:
		word = []segment{valueSegment(action.Either(strings.Join(v.items, " "), e.join(word)), inQuotes)}
	}
	if (op == syntax.AssignUnset || op == syntax.AssignUnsetOrNull) && p.Param != nil {
		e.assign(assignment{name: p.Param.Value, index: p.Index, value: scalar(e.join(word))})
	}
	return v, word
}

// operand adds the word of ${name:-word}.
func (e *evaluator) operand(segments []segment, word *syntax.Word, inQuotes bool) []segment {
	if word == nil {
		return segments
	}
	if !inQuotes {
		for _, s := range e.segments(word, false) {
			if s.kind == bare {
				s.kind = expanded
			}
			segments = append(segments, s)
		}
		return segments
	}
	for _, part := range word.Parts {
		if single, ok := part.(*syntax.SglQuoted); ok && !single.Dollar {
			// Inside double quotes, single quotes are ordinary characters.
			inner := cmp.Or(e.parseWord(decode(single.Value)), &syntax.Word{})
			segments = append(e.operand(append(segments, segment{"'", quoted}), inner, true), segment{"'", quoted})
		} else {
			segments = e.expandPart(segments, part, true)
		}
	}
	return segments
}

// abort stands for the value of an unset variable that would end the shell. The
// author expects it to be set, so evaluation goes on, without certainty.
func (e *evaluator) abort() value {
	e.jump(&e.process.exited, e.result(no))
	return single(action.Unknown, maybe)
}
