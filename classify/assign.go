package classify

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"agentrelay/classify/action"
)

// An assignment is name=value in any of its forms, with the value expanded.
type assignment struct {
	name    string
	index   syntax.ArithmExpr
	value   list                // no items if only the name was given
	keys    []syntax.ArithmExpr // of an array's items, nil where not given
	array   bool
	appends bool
}

func (e *evaluator) expandAssignment(node *syntax.Assign) assignment {
	a := assignment{name: node.Name.Value, index: node.Index, appends: node.Append, array: node.Array != nil}
	if !a.array {
		if !node.Naked {
			a.value = scalar(e.join(e.segments(node.Value, true)))
		}
		return a
	}
	for _, elem := range node.Array.Elems {
		var words list
		if elem.Index != nil || elem.Value == nil {
			words = scalar(e.text(elem.Value))
		} else {
			words = e.fields([]*syntax.Word{elem.Value})
		}
		a.value = list{append(a.value.items, words.items...), a.value.loose || words.loose}
		a.keys = append(a.keys, slices.Repeat([]syntax.ArithmExpr{elem.Index}, len(words.items))...)
	}
	return a
}

// parseAssignment reads an argument of export or its kin that was only known
// after expansion.
func (e *evaluator) parseAssignment(word string) assignment {
	name, text, assigns := strings.Cut(word, "=")
	name, appends := strings.CutSuffix(name, "+")
	a := assignment{name: name, appends: appends}
	if array, subscript, ok := strings.Cut(name, "["); ok {
		a.name, a.index = array, e.parseArithmetic(strings.TrimSuffix(subscript, "]"))
	}
	if assigns {
		a.value = scalar(text)
	}
	return a
}

func (e *evaluator) assign(a assignment) {
	name := e.s.resolve(a.name)
	v := e.s.variable(name)
	if a.array {
		e.store(name, e.filled(v, a))
		return
	}
	key, text := "0", a.value.items[0]
	if a.index != nil {
		key = e.key(v, a.index)
	}
	old, _ := v.element(key)
	switch {
	case v.attributes&readOnly != 0:
		text = action.Either(old, text) // whether the shell goes on depends on the shell
	case v.attributes&integer != 0 && a.appends:
		text = operate("+", e.numberIn(old), e.numberIn(text)).String()
	case v.attributes&integer != 0:
		text = e.numberIn(text).String()
	case v.attributes&caseFolded != 0:
		text = action.HoleFor(text)
	case a.appends:
		e.charge(len(old) + len(text))
		text = old + text
	}
	e.store(name, v.withElement(key, text))
}

// filled returns v after name=(…) or name+=(…).
func (e *evaluator) filled(v variable, a assignment) variable {
	if !a.appends {
		v.list, v.keys = list{}, nil
	}
	keyed := slices.ContainsFunc(a.keys, func(key syntax.ArithmExpr) bool { return key != nil })
	if !keyed && v.keys == nil && v.attributes&associative == 0 {
		v.list = list{slices.Concat(v.items, a.value.items), v.loose || a.value.loose}
		return v
	}
	for i, item := range a.value.items {
		key := v.nextKey()
		if i < len(a.keys) && a.keys[i] != nil {
			key = e.key(v, a.keys[i])
		} else if a.value.loose || v.attributes&associative != 0 {
			key = action.Unknown
		}
		e.charge(len(v.items) * itemSize * 4)
		v = v.withElement(key, item)
	}
	return v
}
