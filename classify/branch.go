package classify

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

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
