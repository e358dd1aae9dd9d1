package classify

import (
	"slices"
	"strings"
)

// A process is a shell or a subshell.
type process struct {
	identity
	exited landing
	traps  []trap
	// readers are the >(…) substitutions that wait for their command to end.
	readers []reader
}

// An identity is what a subshell has in common with its shell.
type identity struct {
	name    string // $0
	dialect dialect
}

// A trap is code that a signal, or the end of the shell, would run.
type trap struct {
	code   string
	source string // the script file that set it, or ""
	sure   bool   // it runs whenever the shell ends
}

// subshell evaluates run in a copy of the shell, and returns its status.
func (e *evaluator) subshell(run func() outcome) truth {
	outer, s := e.frame, e.s
	e.process, e.loops = &process{identity: e.process.identity}, nil
	if e.call != nil {
		e.call = &callFrame{function: e.call.function, outer: e.call.outer}
	}
	status := e.finish(run())
	e.frame, e.s = outer, s
	return status
}

// finish ends the current process, which o reached the end of, and runs its traps.
func (e *evaluator) finish(o outcome) truth {
	if e.call != nil {
		o = e.land(&e.call.returned, o)
	}
	p := e.process
	o = e.land(&p.exited, o)
	for i := 0; i < len(p.traps); i++ {
		t := p.traps[i]
		run := func() outcome {
			return e.branch(!t.sure, func() outcome { return e.evaluate(t.code) })
		}
		e.land(&p.exited, e.each(e.all(o), func() outcome {
			if t.source != "" {
				return e.inScript(t.source, run)
			}
			return run()
		}))
	}
	return o.status()
}

func (e *evaluator) trap(args list) outcome {
	words := withoutDashes(args).items
	if len(words) == 0 || words[0] == "-p" || words[0] == "-l" {
		return e.printsUnknown(yes)
	}
	e.charge(len(e.process.traps) * fieldCost)
	onExit := slices.ContainsFunc(words, func(signal string) bool {
		return signal == "0" || strings.EqualFold(signal, "exit") || hasHole(signal)
	})
	for i := 0; onExit && i < len(e.process.traps); i++ {
		e.process.traps[i].sure = false
	}
	if len(words) > 1 && words[0] != "-" && words[0] != "" {
		t := trap{words[0], e.source, onExit && e.aside <= e.certain}
		if !slices.Contains(e.process.traps, t) {
			e.process.traps = append(e.process.traps, t)
		}
	}
	return e.result(yes)
}

// piped evaluates run in a subshell that reads stdin, and returns its output.
func (e *evaluator) piped(stdin string, run func() outcome) string {
	fds := e.fds
	e.open(0, &input{text: stdin}, nil)
	text, _ := e.capture(true, run)
	e.fds = fds
	return text
}

// capture evaluates run in a subshell, and returns its output, if that is
// heard, and its status.
func (e *evaluator) capture(heard bool, run func() outcome) (string, truth) {
	fds := e.fds
	out := e.newOutput(heard)
	e.open(1, nil, out)
	status := e.subshell(run)
	e.fds = fds
	return out.text(), status
}
