package classify

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"agentrelay/classify/action"
)

// testExpr evaluates the inside of [[ ]].
func (e *evaluator) testExpr(x syntax.TestExpr) truth {
	e.enter()
	defer e.leave()
	switch x := x.(type) {
	case *syntax.Word:
		return isEmpty(e.text(x)).not()
	case *syntax.ParenTest:
		return e.testExpr(x.X)
	case *syntax.UnaryTest:
		if x.Op == syntax.TsNot {
			return e.testExpr(x.X).not()
		}
		return e.unaryTest(x.Op.String(), e.text(asWord(x.X)))
	case *syntax.BinaryTest:
		return e.binaryTestExpr(x)
	}
	return maybe
}

func asWord(x syntax.TestExpr) *syntax.Word {
	word, _ := x.(*syntax.Word)
	return word
}

func (e *evaluator) binaryTestExpr(x *syntax.BinaryTest) truth {
	if x.Op == syntax.AndTest || x.Op == syntax.OrTest {
		left, right := e.testExpr(x.X), maybe
		e.branch(true, func() outcome {
			right = e.testExpr(x.Y)
			return outcome{}
		})
		if x.Op == syntax.AndTest {
			return left.and(right)
		}
		return left.or(right)
	}
	left := e.text(asWord(x.X))
	switch x.Op {
	case syntax.TsMatch, syntax.TsMatchShort:
		return e.matches(e.pattern(asWord(x.Y)), left)
	case syntax.TsNoMatch:
		return e.matches(e.pattern(asWord(x.Y)), left).not()
	case syntax.TsEql, syntax.TsNeq, syntax.TsLeq, syntax.TsGeq, syntax.TsLss, syntax.TsGtr:
		return operate(x.Op.String(), e.numberIn(left), e.numberIn(e.text(asWord(x.Y)))).truth()
	}
	e.text(asWord(x.Y))
	return maybe
}

// test evaluates the arguments of test or [.
func (e *evaluator) test(args list) truth {
	if hasHole(args.count()) || len(args.items) > maxTestWords {
		return maybe
	}
	words := args.items
	switch n := len(words); {
	case n == 0:
		return no
	case n == 1:
		return isEmpty(words[0]).not()
	case n == 3 && words[1] != "-a" && words[1] != "-o" && (words[0] != "!" || words[1] == "=" || words[1] == "!=") && words[0] != "(":
		return binaryTest(words[1], words[0], words[2])
	case n <= 4 && words[0] == "!":
		return e.test(list{items: words[1:]}).not()
	case n == 2:
		return e.unaryTest(words[0], words[1])
	case slices.Contains(words, "("):
		return maybe
	}
	if i := slices.Index(words[1:], "-o") + 1; i > 0 {
		return e.test(list{items: words[:i]}).or(e.test(list{items: words[i+1:]}))
	}
	if i := slices.Index(words[1:], "-a") + 1; i > 0 {
		return e.test(list{items: words[:i]}).and(e.test(list{items: words[i+1:]}))
	}
	return maybe
}

func binaryTest(op, left, right string) truth {
	switch {
	case op == "!=":
		return binaryTest("=", left, right).not()
	case op != "=" && op != "==":
		if !strings.HasPrefix(op, "-") {
			return maybe
		}
		return operate(op, decimal(left), decimal(right)).truth()
	case left == "" || right == "":
		return isEmpty(left + right)
	case hasHole(left) || hasHole(right):
		return sameStart(action.Prefix(left), action.Prefix(right), false)
	}
	return truthOf(left == right)
}

func (e *evaluator) unaryTest(op, operand string) truth {
	switch op {
	case "-z":
		return isEmpty(operand)
	case "-n":
		return isEmpty(operand).not()
	case "-v":
		if syntax.ValidName(operand) {
			return e.lookup(operand, nil).set
		}
	case "-e", "-f", "-d", "-r", "-w", "-x", "-s":
		return e.fileTest(op, operand)
	}
	return maybe
}

// fileTest decides a test of a file, as far as no earlier command may have
// changed the answer.
func (e *evaluator) fileTest(op, name string) truth {
	path := e.path(name)
	if name == "" {
		return no
	}
	if _, ok := e.onDisk(path); !ok || e.files.get(path) != nil {
		return maybe
	}
	mode, exists := e.Stat(path)
	switch {
	case !exists && e.programs == 0 && e.files.changed.empty():
		return no
	case !exists || e.files.deleted:
		return maybe
	case op == "-e":
		return yes
	case op == "-f":
		return truthOf(mode.IsRegular())
	case op == "-d":
		return truthOf(mode.IsDir())
	}
	return maybe
}
