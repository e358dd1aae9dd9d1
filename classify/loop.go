package classify

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"agentrelay/classify/action"
)

// A loop is one in progress, with the places that break and continue jump to.
type loop struct {
	broke, continued landing
	outer            *loop
}

// A round starts one pass of a loop, in the current state. Its ok states enter
// the body, and its failed states leave the loop.
type round func(n int) outcome

// repeat evaluates a loop. The first counted rounds are taken one by one, as
// are those that are sure to happen or that use up known input. After that the
// states are merged until another round would show nothing new.
func (e *evaluator) repeat(counted int, start round, body []*syntax.Stmt) outcome {
	l := &loop{outer: e.loops}
	e.loops = l
	ws := worlds{e.s}
	e.repeatedly(func() {
		for n, widenings := 0, 0; len(ws) > 0 && widenings <= maxWidenings; n++ {
			before, unread := ws, e.fds.unread()
			ws = e.all(e.land(&l.continued, e.each(ws, func() outcome { return e.pass(l, start(n), body) })))
			if len(ws) == 0 || n < counted || e.fds.unread() < unread {
				continue
			}
			if l.broke.jumps > 0 || n >= maxRounds || e.hurried() {
				ws = worlds{e.merged(slices.Concat(before, ws))}
				widenings++
			}
			if len(ws) == 1 && len(before) == 1 && ws[0].equal(before[0]) {
				break
			}
		}
	})
	e.loops = l.outer
	// A loop that seems endless may be ended by what we can't see, so what
	// follows is neither dead nor certain.
	if len(ws) > 0 && l.broke.jumps == 0 {
		e.jump(&e.process.exited, outcome{failed: ws})
	}
	return withStatus(e.all(e.land(&l.broke, outcome{ok: ws})), maybe)
}

func (e *evaluator) pass(l *loop, started outcome, body []*syntax.Stmt) outcome {
	if len(started.failed) > 0 {
		e.jump(&l.broke, outcome{ok: started.failed})
		if len(started.ok) == 0 {
			e.unreached(started.failed[0], body...)
		}
	}
	return e.list(body, started.ok)
}

func (e *evaluator) whileLoop(clause *syntax.WhileClause) outcome {
	return e.repeat(0, func(int) outcome {
		o := e.condition(clause.Cond, worlds{e.s})
		if clause.Until {
			return o.negated()
		}
		return o
	}, clause.Do)
}

func (e *evaluator) forLoop(clause *syntax.ForClause) outcome {
	switch head := clause.Loop.(type) {
	case *syntax.WordIter:
		words := e.s.args
		if head.InPos.IsValid() {
			words = e.fields(head.Items)
		}
		return e.wordLoop(head.Name.Value, words, clause)
	case *syntax.CStyleLoop:
		e.arithmetic(head.Init)
		return e.repeat(1, func(n int) outcome {
			if n > 0 {
				e.arithmetic(head.Post)
			}
			if head.Cond == nil {
				return e.result(yes)
			}
			return e.result(e.arithmetic(head.Cond).truth())
		}, clause.Do)
	}
	return e.result(maybe)
}

func (e *evaluator) wordLoop(name string, words list, clause *syntax.ForClause) outcome {
	items := words.items
	if len(items) > maxLoopItems || len(items) > maxRounds && e.hurried() {
		items, words.loose = []string{action.AnyOf(items)}, true
	}
	var unbounded []string // items that may each be any number of words
	if words.loose {
		unbounded = slices.DeleteFunc(slices.Clone(items), func(item string) bool { return !hasHole(item) })
	}
	return e.repeat(len(items), func(n int) outcome {
		before := worlds{e.s}
		switch {
		case n < len(items):
			e.set(name, items[n])
			if !clause.Select && (!words.loose || !hasHole(items[n])) {
				return e.result(yes)
			}
		case len(unbounded) > 0:
			e.set(name, action.AnyOf(unbounded))
		default:
			return e.result(no)
		}
		return outcome{ok: worlds{e.s}, failed: before}
	}, clause.Do)
}

// leaveLoop is break and continue.
func (e *evaluator) leaveLoop(args list, again bool) outcome {
	l := e.loops
	if l == nil {
		return e.result(yes)
	}
	for n := countArgument(args).value; n > 1 && l.outer != nil; n-- {
		l = l.outer
	}
	if again {
		return e.jump(&l.continued, e.result(yes))
	}
	return e.jump(&l.broke, e.result(yes))
}
