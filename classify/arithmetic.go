package classify

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"agentrelay/classify/action"
)

// A number is an integer. The zero number is unknown.
type number struct {
	value int64
	known bool
}

func known(value int64) number { return number{value, true} }

func boolean(b bool) number {
	if b {
		return known(1)
	}
	return known(0)
}

func decimal(text string) number {
	value, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
	return number{value, err == nil}
}

func (n number) String() string {
	if !n.known {
		return action.Unknown
	}
	return strconv.FormatInt(n.value, 10)
}

func (n number) truth() truth {
	if !n.known {
		return maybe
	}
	return truthOf(n.value != 0)
}

// arithmetic evaluates an expression, with its assignments and substitutions. A
// nil one is 0.
func (e *evaluator) arithmetic(x syntax.ArithmExpr) number {
	e.enter()
	defer e.leave()
	switch x := x.(type) {
	case nil:
		return known(0)
	case *syntax.Word:
		return e.numberIn(e.text(x))
	case *syntax.ParenArithm:
		return e.arithmetic(x.X)
	case *syntax.UnaryArithm:
		return e.unary(x)
	case *syntax.BinaryArithm:
		return e.binary(x)
	case *syntax.FlagsArithm:
		e.arithmetic(x.X)
	}
	return number{}
}

// numberIn evaluates text as an expression, as shells do with a variable's value.
func (e *evaluator) numberIn(text string) number {
	text = strings.TrimSpace(text)
	if value, err := strconv.ParseInt(text, 0, 64); err == nil || text == "" {
		return known(value)
	}
	if base, digits, ok := strings.Cut(text, "#"); ok && decimal(base).known {
		value, err := strconv.ParseInt(digits, int(decimal(base).value), 64)
		return number{value, err == nil}
	}
	if hasHole(text) || e.indirections == maxRecursion {
		return number{}
	}
	e.indirections++
	defer func() { e.indirections-- }()
	if syntax.ValidName(text) {
		return e.numberIn(e.s.get(text))
	}
	if x := e.parseArithmetic(text); x != nil {
		return e.arithmetic(x)
	}
	return number{}
}

// storeNumber assigns to the variable or element that target names.
func (e *evaluator) storeNumber(target syntax.ArithmExpr, n number) number {
	word, ok := target.(*syntax.Word)
	if !ok || len(word.Parts) == 0 {
		return number{}
	}
	if p, ok := word.Parts[0].(*syntax.ParamExp); ok && p.Param != nil && p.Index != nil {
		e.assign(assignment{name: p.Param.Value, index: p.Index, value: scalar(n.String())})
	} else {
		e.set(e.text(word), n.String())
	}
	return n
}

func (e *evaluator) unary(x *syntax.UnaryArithm) number {
	n := e.arithmetic(x.X)
	switch x.Op {
	case syntax.Inc, syntax.Dec:
		changed := e.storeNumber(x.X, operate(x.Op.String()[:1], n, known(1)))
		if !x.Post {
			return changed
		}
	case syntax.Not:
		return operate("==", n, known(0))
	case syntax.BitNegation:
		n.value = ^n.value
	case syntax.Minus:
		n.value = -n.value
	}
	return n
}

func (e *evaluator) binary(x *syntax.BinaryArithm) number {
	if x.Op == syntax.Assgn {
		return e.storeNumber(x.X, e.arithmetic(x.Y))
	}
	left := e.arithmetic(x.X)
	switch x.Op {
	case syntax.Comma:
		return e.arithmetic(x.Y)
	case syntax.TernQuest:
		arms, ok := x.Y.(*syntax.BinaryArithm)
		if !ok {
			return number{}
		}
		then, otherwise := e.arithmeticIf(left.truth(), arms.X), e.arithmeticIf(left.truth().not(), arms.Y)
		return [...]number{yes: then, no: otherwise}[left.truth()]
	case syntax.AndArit:
		return fromTruth(left.truth().and(e.arithmeticIf(left.truth(), x.Y).truth()))
	case syntax.OrArit:
		return fromTruth(left.truth().or(e.arithmeticIf(left.truth().not(), x.Y).truth()))
	case syntax.Eql, syntax.Neq, syntax.Leq, syntax.Geq:
		return operate(x.Op.String(), left, e.arithmetic(x.Y))
	}
	op, assigns := strings.CutSuffix(x.Op.String(), "=")
	result := operate(op, left, e.arithmetic(x.Y))
	if assigns {
		e.storeNumber(x.X, result)
	}
	return result
}

// arithmeticIf evaluates x, and keeps its assignments as far as they happen.
// Its substitutions run in any case, since they are expanded first.
func (e *evaluator) arithmeticIf(happens truth, x syntax.ArithmExpr) number {
	before := e.s
	n := e.arithmetic(x)
	switch happens {
	case no:
		e.s = before
	case maybe:
		e.s = e.merged(worlds{before, e.s})
	}
	return n
}

func fromTruth(t truth) number { return number{boolean(t == yes).value, t != maybe} }

func operate(op string, left, right number) number {
	if !left.known || !right.known {
		return number{}
	}
	switch a, b := left.value, right.value; {
	case op == "+":
		return known(a + b)
	case op == "-":
		return known(a - b)
	case op == "*":
		return known(a * b)
	case op == "/" && b != 0:
		return known(a / b)
	case op == "%" && b != 0:
		return known(a % b)
	case op == "&":
		return known(a & b)
	case op == "|":
		return known(a | b)
	case op == "^":
		return known(a ^ b)
	case op == "<<":
		return known(a << (b & 63))
	case op == ">>":
		return known(a >> (b & 63))
	case op == "**" && b >= 0 && b < 64:
		power := int64(1)
		for range b {
			power *= a
		}
		return known(power)
	}
	return compare(op, left.value, right.value)
}

// compare applies a comparison, in the spelling of arithmetic or of test.
func compare(op string, a, b int64) number {
	switch op {
	case "==", "-eq":
		return boolean(a == b)
	case "!=", "-ne":
		return boolean(a != b)
	case "<", "-lt":
		return boolean(a < b)
	case "<=", "-le":
		return boolean(a <= b)
	case ">", "-gt":
		return boolean(a > b)
	case ">=", "-ge":
		return boolean(a >= b)
	}
	return number{}
}
