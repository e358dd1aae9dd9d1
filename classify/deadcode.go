package classify

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// deadCode is code that the shell skips, with the state in which it does.
type deadCode struct {
	frame frame
	state *state
	stmts []*syntax.Stmt
}

// noteReached notes that a statement runs, where it may also be skipped.
func (e *evaluator) noteReached(stmt *syntax.Stmt) {
	if e.repeats == 0 || e.script {
		return
	}
	if e.reached == nil {
		e.reached = map[*syntax.Stmt]bool{}
	}
	e.reached[stmt] = true
}

// unreached notes statements that the shell skips in state s. On a command line
// they count all the same, unless another round or call does reach them: then
// the guard that skips them here is doing its job.
func (e *evaluator) unreached(s *state, stmts ...*syntax.Stmt) {
	if e.script || len(stmts) == 0 || e.reached[stmts[0]] {
		return
	}
	if code := (deadCode{e.frame, s, stmts}); e.repeats > 0 {
		e.skipped = append(e.skipped, code)
	} else {
		e.suppose(code)
	}
}

// repeatedly evaluates run, which may pass the same code more than once.
func (e *evaluator) repeatedly(run func()) {
	e.repeats++
	run()
	for e.repeats == 1 && len(e.skipped) > 0 {
		code := e.skipped[0]
		e.skipped = e.skipped[1:]
		if !e.reached[code.stmts[0]] {
			e.suppose(code)
		}
	}
	e.repeats--
}

// suppose reports what dead code would do, and keeps none of its effects.
func (e *evaluator) suppose(code deadCode) {
	outer, s, files := e.frame, e.s, e.files
	e.frame, e.s = code.frame, code.state
	e.lenient, e.fromCode, e.fds = true, true, e.fds.detached()
	// In [ -n "$dir" ] && rm -r "$dir"/*, the branch is one where dir has a value.
	for _, name := range e.guarded {
		if v := e.s.variable(name); e.s.get(name) == "" {
			e.store(name, variable{list: unknownList, attributes: v.attributes})
		}
	}
	e.subshell(func() outcome { return e.list(code.stmts, worlds{e.s}) })
	e.frame, e.s, e.files = outer, s, files
}

// guard returns the outcome of a test, and notes an empty variable that it saw.
func (e *evaluator) guard(passes truth) outcome {
	if e.lastEmpty != "" && !e.script && !slices.Contains(e.guarded, e.lastEmpty) {
		e.guarded = append(e.guarded[max(len(e.guarded)-maxGuarded, 0):], e.lastEmpty)
	}
	return e.result(passes)
}

// maxGuarded is how many of the latest such variables are remembered.
const maxGuarded = 4
