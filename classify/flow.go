package classify

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"agentrelay/classify/action"
)

// list evaluates statements in turn, starting from each of ws.
func (e *evaluator) list(stmts []*syntax.Stmt, ws worlds) outcome {
	o := outcome{ok: ws}
	for i, stmt := range stmts {
		next := e.all(o)
		if len(next) == 0 {
			if len(ws) > 0 {
				e.unreached(ws[0], stmts[i:]...)
			}
			break
		}
		ws = next
		o = e.each(ws, func() outcome { return e.stmt(stmt) })
	}
	return o
}

// condition is list for statements whose failure is expected.
func (e *evaluator) condition(stmts []*syntax.Stmt, ws worlds) outcome {
	tested := e.tested
	e.tested = true
	o := e.list(stmts, ws)
	e.tested = tested
	return o
}

// stmt evaluates a statement in the current state.
func (e *evaluator) stmt(stmt *syntax.Stmt) outcome {
	e.step(1)
	e.charge(len(e.s.args.items))
	e.enter()
	defer e.leave()
	if _, simple := stmt.Cmd.(*syntax.CallExpr); stmt != e.link || !simple || stmt.Negated {
		e.breakChain()
		defer e.breakChain()
	}
	e.link = nil
	if e.repeats > 0 && !e.script {
		if e.reached == nil {
			e.reached = map[*syntax.Stmt]bool{}
		}
		e.reached[stmt] = true
	}
	switch {
	case stmt.Background || stmt.Coprocess || stmt.Disown:
		e.forks++
		e.subshell(func() outcome { return e.redirected(stmt) })
		e.forks--
		return e.result(yes)
	case stmt.Negated:
		tested := e.tested
		e.tested = true
		o := e.redirected(stmt)
		e.tested = tested
		return o.negated()
	}
	exitsOnFailure := e.s.has(errExit) && !e.tested && failsAsOne(stmt.Cmd)
	o := e.redirected(stmt)
	switch {
	case !exitsOnFailure || len(o.failed) == 0:
		return o
	case len(o.ok) == 0:
		return e.jump(&e.process.exited, o)
	}
	// Any command may fail; that does not make the rest of a script a branch.
	return outcome{ok: o.ok}
}

// failsAsOne reports whether set -e looks at the command's own status.
func failsAsOne(cmd syntax.Command) bool {
	switch cmd := cmd.(type) {
	case *syntax.CallExpr, *syntax.Subshell, *syntax.TestClause:
		return true
	case *syntax.BinaryCmd:
		return isPipe(cmd)
	}
	return false
}

// command evaluates anything but a simple command, in the current state.
func (e *evaluator) command(cmd syntax.Command) outcome {
	switch cmd := cmd.(type) {
	case *syntax.BinaryCmd:
		if isPipe(cmd) {
			return e.pipeline(cmd)
		}
		return e.andOr(cmd)
	case *syntax.Block:
		return e.list(cmd.Stmts, worlds{e.s})
	case *syntax.Subshell:
		return e.result(e.subshell(func() outcome { return e.list(cmd.Stmts, worlds{e.s}) }))
	case *syntax.IfClause:
		return e.ifClause(cmd)
	case *syntax.CaseClause:
		return e.caseClause(cmd)
	case *syntax.WhileClause:
		return e.whileLoop(cmd)
	case *syntax.ForClause:
		return e.forLoop(cmd)
	case *syntax.FuncDecl:
		return e.define(cmd)
	case *syntax.DeclClause:
		return e.declClause(cmd)
	case *syntax.TestClause:
		return e.guard(e.testExpr(cmd.X))
	case *syntax.ArithmCmd:
		return e.result(e.arithmetic(cmd.X).truth())
	case *syntax.LetClause:
		var last number
		for _, x := range cmd.Exprs {
			last = e.arithmetic(x)
		}
		return e.result(last.truth())
	case *syntax.TimeClause:
		if cmd.Stmt != nil {
			return e.stmt(cmd.Stmt)
		}
	case *syntax.CoprocClause:
		e.piped(action.Unknown, func() outcome { return e.stmt(cmd.Stmt) })
	}
	return e.result(yes)
}

// andOr evaluates a chain of && and ||. The parser nests it to the left, as
// deep as it is long, so it is unrolled here.
func (e *evaluator) andOr(last *syntax.BinaryCmd) outcome {
	links := []*syntax.BinaryCmd{last}
	for {
		inner, ok := bareBinary(links[len(links)-1].X)
		if !ok || isPipe(inner) {
			break
		}
		links = append(links, inner)
	}
	latest := e.s
	e.link = links[len(links)-1].X
	o := e.condition([]*syntax.Stmt{e.link}, worlds{e.s})
	for i, link := range slices.Backward(links) {
		taken, passed := o.ok, outcome{failed: o.failed}
		if e.link = link.Y; link.Op == syntax.OrStmt {
			taken, passed, e.link = o.failed, outcome{ok: o.ok}, nil
		}
		others := e.all(passed)
		if len(taken) == 0 {
			if len(others) > 0 {
				latest = others[0]
			}
			e.link = nil
			e.unreached(latest, link.Y)
			e.breakChain()
			continue
		}
		latest = taken[0]
		o = e.both(passed, e.branch(len(others) > 0, func() outcome {
			if i > 0 {
				return e.condition([]*syntax.Stmt{link.Y}, taken)
			}
			return e.list([]*syntax.Stmt{link.Y}, taken)
		}))
	}
	return o
}

// breakChain notes that what follows does not depend on the success of the
// actions so far. See [action.Action.Succeeded].
func (e *evaluator) breakChain() { e.chainStart = len(e.actions) }

// bareBinary returns the statement's command, if it is a binary one and all
// that the statement holds.
func bareBinary(stmt *syntax.Stmt) (*syntax.BinaryCmd, bool) {
	cmd, ok := stmt.Cmd.(*syntax.BinaryCmd)
	return cmd, ok && !stmt.Negated && !stmt.Background && len(stmt.Redirs) == 0
}

func (e *evaluator) ifClause(clause *syntax.IfClause) (o outcome) {
	latest, waiting, taken := e.s, worlds{e.s}, false
	for ; clause != nil; clause = clause.Else {
		if len(waiting) == 0 {
			e.unreached(latest, slices.Concat(clause.Cond, clause.Then)...)
			continue
		}
		test := e.branch(taken, func() outcome { return e.condition(clause.Cond, waiting) })
		if ws := e.all(test); len(ws) > 0 {
			latest = ws[0]
		}
		if waiting = test.failed; len(test.ok) == 0 {
			e.unreached(latest, clause.Then...)
			continue
		}
		o = e.both(o, e.branch(taken || len(waiting) > 0, func() outcome { return e.list(clause.Then, test.ok) }))
		taken = true
	}
	return e.both(o, outcome{ok: waiting})
}

func (e *evaluator) caseClause(clause *syntax.CaseClause) (o outcome) {
	subject := e.text(clause.Word)
	start := e.s
	waiting, doubtful := worlds{start}, false
	var falling worlds
	for _, item := range clause.Items {
		entering := falling
		if falling = nil; len(waiting) > 0 {
			e.s = waiting[0]
			matches := e.matchesAny(item.Patterns, subject)
			if matches != no {
				entering = e.union(entering, waiting)
			}
			if doubtful = doubtful || matches == maybe; matches == yes {
				waiting = nil
			}
		}
		if len(entering) == 0 {
			e.unreached(start, item.Stmts...)
			continue
		}
		after := e.branch(doubtful, func() outcome { return e.list(item.Stmts, entering) })
		switch {
		case item.Op == syntax.Break || item == clause.Items[len(clause.Items)-1]:
			o = e.both(o, after)
		case item.Op == syntax.Fallthrough:
			falling = e.all(after)
		default:
			waiting = e.union(waiting, e.all(after))
		}
	}
	return e.both(o, outcome{ok: waiting})
}

func (e *evaluator) matchesAny(patterns []*syntax.Word, subject string) truth {
	matches := no
	for _, word := range patterns {
		matches = matches.or(e.matches(e.pattern(word), subject))
	}
	return matches
}
