package classify

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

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
