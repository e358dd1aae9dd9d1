package classify

import (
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
	return e.testing(func() outcome { return e.list(stmts, ws) })
}

// testing evaluates run out of the sight of set -e.
func (e *evaluator) testing(run func() outcome) outcome {
	tested := e.tested
	e.tested = true
	o := run()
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
	e.noteReached(stmt)
	switch {
	case stmt.Background || stmt.Coprocess || stmt.Disown:
		e.forks++
		e.subshell(func() outcome { return e.redirected(stmt) })
		e.forks--
		return e.result(yes)
	case stmt.Negated:
		return e.testing(func() outcome { return e.redirected(stmt) }).negated()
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
