package classify

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"agentrelay/classify/action"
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
	name        string // $0
	zsh         bool
	echoEscapes bool // echo interprets backslashes without -e
}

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
	words := args.items
	if len(words) > 0 && words[0] == "--" {
		words = words[1:]
	}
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

func isPipe(cmd *syntax.BinaryCmd) bool { return cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll }

func (e *evaluator) pipeline(cmd *syntax.BinaryCmd) outcome {
	stages := []*syntax.Stmt{cmd.Y}
	for {
		inner, ok := bareBinary(cmd.X)
		if !ok || !isPipe(inner) {
			break
		}
		cmd, stages = inner, append(stages, inner.Y)
	}
	stages = append(stages, cmd.X)
	slices.Reverse(stages)

	// From this stage on, text only passes through filters to the terminal.
	shown := len(stages)
	for e.fds.output(1) == nil && shown > 0 && e.onlyFilters(stages[shown-1]) {
		shown--
	}
	fds, last := e.fds, len(stages)-1
	defer func() { e.fds = fds }()
	for i, stage := range stages[:last] {
		text, _ := e.capture(i+1 < shown, func() outcome {
			if out := e.fds.output(1); out != nil {
				out.doomed = removesInput(stages[i+1])
			}
			return e.stmt(stage)
		})
		e.open(0, &input{text: text}, nil)
	}
	run := func() outcome { return e.stmt(stages[last]) }
	if e.process.zsh || e.s.has(lastPipe) {
		return run()
	}
	status := e.subshell(run)
	if e.s.has(pipeFail) {
		status = status.and(maybe)
	}
	return e.result(status)
}

// removesInput reports whether a stage is xargs rm.
func removesInput(stage *syntax.Stmt) bool {
	call, ok := stage.Cmd.(*syntax.CallExpr)
	return ok && len(call.Args) > 1 && call.Args[0].Lit() == "xargs" &&
		slices.ContainsFunc(call.Args, func(word *syntax.Word) bool { return word.Lit() == "rm" })
}

var filters = setOf("awk cat column cut egrep fgrep grep head jq less more nl rg sed sort tail tr uniq wc")

// onlyFilters reports whether a stage does nothing with its input but print it.
func (e *evaluator) onlyFilters(stage *syntax.Stmt) bool {
	call, ok := stage.Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) == 0 || len(stage.Redirs) > 0 {
		return false
	}
	name := call.Args[0].Lit()
	return filters[name] && e.s.functions.get(name) == nil && e.s.aliases.get(name) == nil
}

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
		return holeFor(text)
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
