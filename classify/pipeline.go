package classify

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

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
	if e.process.dialect == zsh || e.s.has(lastPipe) {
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
