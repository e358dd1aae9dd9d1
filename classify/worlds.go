package classify

import "slices"

// worlds are the states that the shell may be in. None means that a point is
// not reached.
type worlds []*state

// An outcome holds the states after a command, by its exit status.
type outcome struct{ ok, failed worlds }

// result returns the current state as an outcome.
func (e *evaluator) result(succeeds truth) outcome { return withStatus(worlds{e.s}, succeeds) }

func withStatus(ws worlds, succeeds truth) outcome {
	switch succeeds {
	case yes:
		return outcome{ok: ws}
	case no:
		return outcome{failed: ws}
	}
	return outcome{ws, ws}
}

func (o outcome) status() truth {
	if len(o.ok) > 0 == (len(o.failed) > 0) {
		return maybe
	}
	return truthOf(len(o.ok) > 0)
}

func (o outcome) negated() outcome { return outcome{o.failed, o.ok} }

// then returns o with change made to each of its states.
func (e *evaluator) then(o outcome, change func()) outcome {
	apply := func(ws worlds) (after worlds) {
		for _, e.s = range ws {
			change()
			after = e.union(after, worlds{e.s})
		}
		return after
	}
	if slices.Equal(o.ok, o.failed) {
		return withStatus(apply(o.ok), maybe)
	}
	return outcome{apply(o.ok), apply(o.failed)}
}

// union returns the states of both, merged into one if they are too many. In a
// script file only what holds in all of them matters, so there it always merges.
func (e *evaluator) union(a, b worlds) worlds {
	if len(a) == 0 {
		return b
	}
	for _, s := range b {
		if !slices.ContainsFunc(a, s.equal) {
			a = append(slices.Clip(a), s)
		}
	}
	if len(a) > maxWorlds || len(a) > 1 && (e.script || e.hurried()) {
		return worlds{e.merged(a)}
	}
	return a
}

func (e *evaluator) merged(ws worlds) *state {
	all := ws[0]
	for _, s := range ws[1:] {
		for range all.vars.changes(s.vars) {
			e.charge(mergeCost)
		}
		all = all.either(s)
	}
	return all
}

func (e *evaluator) both(a, b outcome) outcome {
	return outcome{e.union(a.ok, b.ok), e.union(a.failed, b.failed)}
}

func (e *evaluator) all(o outcome) worlds { return e.union(o.ok, o.failed) }

// each evaluates run in each of the states.
func (e *evaluator) each(ws worlds, run func() outcome) (o outcome) {
	if len(ws) == 1 {
		e.s = ws[0]
		return run()
	}
	e.aside++
	e.repeatedly(func() {
		for _, e.s = range ws {
			o = e.both(o, run())
		}
	})
	e.aside--
	return o
}

// branch evaluates run. If other is true, the shell may take another way.
func (e *evaluator) branch(other bool, run func() outcome) outcome {
	if !other {
		return run()
	}
	e.aside++
	o := run()
	e.aside--
	return o
}

// A landing collects the states that break, continue, return or exit send to it.
type landing struct {
	outcome
	jumps int
}

// jump sends o to l. Until l is reached, what follows is not certain to run.
func (e *evaluator) jump(l *landing, o outcome) outcome {
	l.outcome = e.both(l.outcome, o)
	l.jumps++
	e.aside++
	return outcome{}
}

// land joins what jumped to l with o, which got there in the ordinary way.
func (e *evaluator) land(l *landing, o outcome) outcome {
	o = e.both(o, l.outcome)
	e.aside -= l.jumps
	*l = landing{}
	return o
}
