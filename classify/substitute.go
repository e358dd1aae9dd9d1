package classify

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"agentrelay/classify/action"
)

// substitute returns the value of $(…).
func (e *evaluator) substitute(subst *syntax.CmdSubst) string {
	loose := e.loose
	text, status := e.capture(true, func() outcome {
		e.setOption(errExit, false)
		e.fds.output(1).exact = true
		return e.list(subst.Stmts, worlds{e.s})
	})
	e.loose, e.substs = loose, status
	if subst.TempFile || subst.ReplyVar {
		e.setOption(unseenCode, true)
		return action.HoleFor(text)
	}
	return strings.TrimRight(text, "\n")
}

// A reader is a >(…) substitution.
type reader struct {
	path  string
	stmts []*syntax.Stmt
	state *state
}

// substituteProcess returns the name that stands for <(…) or >(…).
func (e *evaluator) substituteProcess(subst *syntax.ProcSubst) string {
	if subst.Op == syntax.CmdOut {
		path := e.newStream(action.Unknown)
		e.process.readers = append(e.process.readers, reader{path, subst.Stmts, e.s})
		return path
	}
	loose := e.loose
	text, _ := e.capture(true, func() outcome { return e.list(subst.Stmts, worlds{e.s}) })
	e.loose = loose
	return e.newStream(text)
}

// feedReaders evaluates the >(…) substitutions from the nth on.
func (e *evaluator) feedReaders(n int) {
	readers, s := slices.Clone(e.process.readers[n:]), e.s
	e.process.readers = e.process.readers[:n]
	for _, r := range readers {
		text, _ := e.Written(r.path)
		e.s = r.state
		e.print(e.piped(text, func() outcome { return e.list(r.stmts, worlds{e.s}) }))
	}
	e.s = s
}

// firstStream is the descriptor of the first process substitution.
const firstStream = 63

// newStream returns the name of a pipe that holds text.
func (e *evaluator) newStream(text string) string {
	path := "/dev/fd/" + strconv.Itoa(firstStream+e.files.streams)
	e.files.streams++
	e.files.put(path, file{text: text})
	return path
}
