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
		text = either(old, text) // whether the shell goes on depends on the shell
	case v.attributes&integer != 0 && a.appends:
		text = operate("+", e.numberIn(old), e.numberIn(text)).String()
	case v.attributes&integer != 0:
		text = e.numberIn(text).String()
	case v.attributes&caseFolded != 0:
		text = holeFor(text)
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

func (e *evaluator) declClause(clause *syntax.DeclClause) outcome {
	var assignments []assignment
	for _, node := range clause.Args {
		if node.Name != nil {
			if node.Value != nil { // braces make several assignments, and the last one holds
				last, words := *node, e.braces(node.Value)
				last.Value, node = words[len(words)-1], &last
			}
			assignments = append(assignments, e.expandAssignment(node))
			continue
		}
		for _, word := range e.fields([]*syntax.Word{node.Value}).items {
			assignments = append(assignments, e.parseAssignment(word))
		}
	}
	return e.declare(clause.Variant.Value, assignments)
}

// declaration returns the builtin for export or one of its kin.
func declaration(name string) builtin {
	return func(e *evaluator, args list) outcome {
		assignments := make([]assignment, len(args.items))
		for i, word := range args.items {
			assignments[i] = e.parseAssignment(word)
		}
		return e.declare(name, assignments)
	}
}

func attributesOf(flags string) (all attributes) {
	for i, letters := range [...]string{"x", "A", "n", "i", "r", "lu"} {
		if strings.ContainsAny(flags, letters) {
			all |= 1 << i
		}
	}
	return all
}

func (e *evaluator) declare(command string, assignments []assignment) outcome {
	var on, off string
	for ; len(assignments) > 0 && strings.IndexAny(assignments[0].name, "-+") == 0; assignments = assignments[1:] {
		if flags := assignments[0].name; flags[0] == '+' {
			off += flags
		} else {
			on += flags
		}
	}
	switch {
	case command == "export" && strings.Contains(on, "n"):
		on, off = "", "x"
	case command == "export":
		on += "x"
	case command == "readonly", command == "nameref", command == "integer":
		on += command[:1]
	}
	if strings.Contains(on, "f") && strings.Contains(on, "x") {
		for _, a := range assignments {
			e.exportFunction(a.name)
		}
		return e.result(maybe)
	}
	if len(assignments) == 0 || strings.ContainsAny(on, "fFp") {
		return e.printsUnknown(maybe)
	}
	for _, a := range assignments {
		if command != "export" && command != "readonly" && !strings.Contains(on, "g") {
			e.makeLocal(a.name)
		}
		e.declareOne(a, attributesOf(on), attributesOf(off))
	}
	return e.result(yes)
}

func (e *evaluator) declareOne(a assignment, on, off attributes) {
	if (on|off)&reference == 0 {
		a.name = e.s.resolve(a.name)
	}
	v := e.s.variable(a.name)
	assigns := a.array || len(a.value.items) > 0
	if on&reference != 0 && assigns {
		v.list, assigns = a.value, false
	}
	if assigns {
		if before := on &^ (readOnly | exported); before != 0 {
			v.attributes |= before
			e.store(a.name, v)
		}
		e.assign(a)
		v = e.s.variable(a.name)
	}
	if want := v.attributes&^off | on; want != v.attributes || !assigns && on&reference != 0 {
		v.attributes = want
		e.store(a.name, v)
	}
}

func (e *evaluator) unset(args list) outcome {
	flags, names := cutFlags(args.items, "")
	for _, word := range names {
		a := e.parseAssignment(word)
		if !flags.has('n') {
			a.name = e.s.resolve(a.name)
		}
		switch v := e.s.variable(a.name); {
		case flags.has('f') || !flags.has('v') && len(v.items) == 0 && e.s.functions.get(a.name) != nil:
			e.setFunction(a.name, nil)
		case a.index != nil:
			e.store(a.name, v.withoutElement(e.key(v, a.index)))
		case v.attributes&readOnly == 0 && !v.equal(variable{}):
			e.store(a.name, variable{})
		}
	}
	return e.result(yes)
}
