package classify

import (
	"strings"

	"agentrelay/classify/action"
)

// runScript evaluates a file's commands in the current shell.
func (e *evaluator) runScript(name string) outcome {
	path := e.path(name)
	if strings.HasPrefix(name, action.Downloaded) {
		e.report(action.RunDownload, "runs a file that a download names")
	}
	e.Do(action.Action{Kind: action.Read, Path: path})
	text, ok := e.ReadFile(path)
	switch {
	case !ok:
		return e.unseen("the script " + action.Show(name))
	case isStream(path): // text from the command line, not a file
		return e.evaluate(text)
	}
	return e.inScript(name, func() outcome { return e.evaluate(strings.TrimPrefix(text, "\ufeff")) })
}

// unseen stands for shell code that can't be read.
func (e *evaluator) unseen(what string) outcome {
	e.report(action.Opaque, what)
	e.setOption(unseenCode, true)
	e.programs++
	return e.printsUnknown(maybe)
}

// sourceFile is the builtin source.
func (e *evaluator) sourceFile(args list) outcome {
	args = withoutDashes(args)
	if len(args.items) == 0 || args.items[0] == "" {
		return e.result(no)
	}
	var positional *list
	if len(args.items) > 1 {
		positional = &list{args.items[1:], args.loose}
	}
	return e.called(nil, positional, func() outcome { return e.runScript(e.sourced(args.items[0])) })
}

// sourced returns the file that source reads: one here, or else one on PATH.
func (e *evaluator) sourced(name string) string {
	if _, here := e.Stat(e.path(name)); here || strings.Contains(name, "/") {
		return name
	}
	for dir := range strings.SplitSeq(e.s.get("PATH"), ":") {
		if mode, ok := e.Stat(e.path(dir + "/" + name)); ok && mode.IsRegular() {
			return dir + "/" + name
		}
	}
	return name
}

// inScript evaluates code that comes from a script file. Such code has a budget
// of its own, and passing a limit only leaves the rest of it unseen.
func (e *evaluator) inScript(file string, run func() outcome) (o outcome) {
	if e.script {
		source := e.source
		e.source = file
		o = run()
		e.source = source
		return o
	}
	outer, s, depth, repeats := e.frame, e.s, e.depth, e.repeats
	aside := e.aside - e.pendingJumps()
	granted := budget{min(maxScriptSteps, e.scriptBudget.steps), min(maxScriptBytes, e.scriptBudget.bytes)}
	left := granted
	e.script, e.source, e.certain, e.budget = true, file, e.aside, &left
	defer func() {
		e.scriptBudget.steps -= granted.steps - left.steps
		e.scriptBudget.bytes -= granted.bytes - left.bytes
		fds := e.fds
		e.frame = outer
		switch cause := recover().(type) {
		case nil:
			e.fds = fds
		case limitError:
			e.s, e.depth, e.repeats, e.aside = s, depth, repeats, aside+e.pendingJumps()
			o = e.unseen("the rest of the script " + action.Show(file))
		default:
			panic(cause)
		}
	}()
	return run()
}

// pendingJumps counts the jumps to the landings that a script file can reach.
func (e *evaluator) pendingJumps() int {
	if e.call == nil {
		return e.process.exited.jumps
	}
	return e.process.exited.jumps + e.call.returned.jumps
}
