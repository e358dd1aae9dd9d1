package classify

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"agentrelay/classify/action"
	"agentrelay/classify/tool"
)

// A function is one that the shell has defined.
type function struct {
	body     *syntax.Stmt
	file     string // the script file that defined it, or ""
	exported bool
	unsure   bool // it may be undefined, or have another body
}

// A callFrame is a running function, or a file being sourced.
type callFrame struct {
	function *syntax.Stmt // nil for a file
	returned landing
	locals   []binding
	outer    *callFrame
}

// A binding is what a name meant before it was given a temporary value.
type binding struct {
	name  string
	value *variable
}

func (e *evaluator) define(decl *syntax.FuncDecl) outcome {
	if _, ok := decl.Body.Cmd.(*syntax.BinaryCmd); ok {
		return e.stmt(withOwnBody(decl, decl.Body))
	}
	f := &function{body: decl.Body, file: e.source}
	if decl.Name != nil {
		e.setFunction(decode(decl.Name.Value), f)
		if strings.HasPrefix(decl.Name.Value, "command_not_found_handle") { // any later command may call it
			e.branch(true, func() outcome {
				return e.result(e.subshell(func() outcome { return e.callFunction(f, unknownList) }))
			})
		}
	} else if len(decl.Names) == 0 { // zsh's anonymous function
		return e.callFunction(f, list{})
	}
	for _, name := range decl.Names {
		e.setFunction(decode(name.Value), f)
	}
	return e.result(yes)
}

// withOwnBody turns f() (A && B), which the parser makes of "f() A && B", into
// (f() A) && B. The tree itself stays as it is.
func withOwnBody(decl *syntax.FuncDecl, body *syntax.Stmt) *syntax.Stmt {
	cmd, ok := body.Cmd.(*syntax.BinaryCmd)
	if !ok {
		own := *decl
		own.Body = body
		return &syntax.Stmt{Cmd: &own}
	}
	return &syntax.Stmt{Cmd: &syntax.BinaryCmd{Op: cmd.Op, X: withOwnBody(decl, cmd.X), Y: cmd.Y}}
}

func (e *evaluator) setFunction(name string, f *function) {
	if e.s.functions.get(name) != f {
		s := e.change()
		s.functions = s.functions.with(name, f)
	}
}

func (e *evaluator) exportFunction(name string) {
	if f := e.s.functions.get(name); f != nil {
		copied := *f
		copied.exported = true
		e.setFunction(name, &copied)
	}
}

// invoke evaluates a command whose name is that of a function.
func (e *evaluator) invoke(f *function, words list) outcome {
	name := words.items[0]
	call := func() outcome { return e.callFunction(f, list{words.items[1:], words.loose}) }
	// A script file's function under a known name, as profiles and agents define
	// for cd, grep and find, stands in for that command however it goes about it.
	if f.file != "" && !e.script && (builtins[name] != nil || tool.Knows(name)) {
		e.capture(false, call)
		return e.builtinOrProgram(words)
	}
	if !f.unsure {
		return call()
	}
	s := e.s
	return e.branch(true, func() outcome {
		o := call()
		e.s = s
		return e.both(o, e.builtinOrProgram(words))
	})
}

func (e *evaluator) callFunction(f *function, args list) (o outcome) {
	active := 0
	for c := e.call; c != nil; c = c.outer {
		if c.function == f.body {
			active++
		}
	}
	if active >= maxRecursion {
		if e.forks >= maxRecursion && len(args.items) == 0 {
			e.report(action.Privilege, "starts copies of itself without end")
		}
		e.report(action.Opaque, "a function that calls itself")
		return e.printsUnknown(maybe)
	}
	run := func() outcome {
		return e.called(f.body, &args, func() outcome { return e.stmt(f.body) })
	}
	e.repeatedly(func() {
		if f.file != "" {
			o = e.inScript(f.file, run)
		} else {
			o = run()
		}
	})
	return o
}

// called evaluates the body of a function or sourced file, with args as the
// positional parameters unless that is nil.
func (e *evaluator) called(function *syntax.Stmt, args *list, body func() outcome) outcome {
	call, loops, outerArgs := &callFrame{function: function, outer: e.call}, e.loops, e.s.args
	e.call, e.loops = call, nil
	if args != nil {
		e.change().args = *args
	}
	o := e.land(&call.returned, body())
	e.call, e.loops = call.outer, loops
	return e.then(o, func() {
		e.restore(call.locals)
		if args != nil {
			e.change().args = outerArgs
		}
	})
}

// makeLocal gives the running function a variable of its own.
func (e *evaluator) makeLocal(name string) {
	call := e.call
	for call != nil && call.function == nil {
		call = call.outer
	}
	if call == nil || hasHole(name) {
		return
	}
	current := e.s.vars.get(name)
	e.charge(len(call.locals) * itemSize)
	i := slices.IndexFunc(call.locals, func(b binding) bool { return b.name == name })
	if i < 0 {
		call.locals = append(call.locals, binding{name, current})
	}
	if i < 0 || call.locals[i].value == current {
		e.store(name, variable{attributes: e.s.variable(name).attributes & exported})
	}
}

func (e *evaluator) restore(bindings []binding) {
	for _, b := range slices.Backward(bindings) {
		s := e.change()
		s.vars = s.vars.with(b.name, b.value)
	}
}
