package classify

import (
	"strings"

	"agentrelay/classify/action"
)

// A builtin evaluates a command of the shell itself in the current state.
type builtin func(e *evaluator, args list) outcome

var builtins = map[string]builtin{}

func init() {
	for _, row := range []struct {
		names string
		run   builtin
	}{
		{": true", func(e *evaluator, _ list) outcome { return e.result(yes) }},
		{"false", func(e *evaluator, _ list) outcome { return e.result(no) }},
		{"test", func(e *evaluator, args list) outcome { return e.guard(e.test(args)) }},
		{"[", (*evaluator).bracket},
		{"break", func(e *evaluator, args list) outcome { return e.leaveLoop(args, false) }},
		{"continue", func(e *evaluator, args list) outcome { return e.leaveLoop(args, true) }},
		{"exit logout", (*evaluator).exit},
		{"return", (*evaluator).returnFrom},
		{"eval", (*evaluator).eval},
		{backquoted, (*evaluator).evalLeniently},
		{". source", (*evaluator).sourceFile},
		{"trap", (*evaluator).trap},
		{"exec", (*evaluator).exec},
		{"command", (*evaluator).commandBuiltin},
		{"builtin", func(e *evaluator, args list) outcome { return e.builtinOrProgram(withoutDashes(args)) }},
		{"noglob nocorrect coproc - --", (*evaluator).dispatch},
		{"repeat", (*evaluator).repeatBuiltin},
		{"cd chdir", (*evaluator).cd},
		{"pushd", (*evaluator).pushd},
		{"popd", (*evaluator).popd},
		{"pwd", (*evaluator).pwd},
		{"echo", (*evaluator).echo},
		{"print", (*evaluator).printBuiltin},
		{"printf", (*evaluator).printf},
		{"read", (*evaluator).read},
		{"mapfile readarray", (*evaluator).mapfile},
		{"getopts", (*evaluator).getopts},
		{"set", (*evaluator).setBuiltin},
		{"shopt", (*evaluator).shopt},
		{"setopt", func(e *evaluator, args list) outcome { return e.setOptions(args.items, true) }},
		{"unsetopt", func(e *evaluator, args list) outcome { return e.setOptions(args.items, false) }},
		{"shift", (*evaluator).shift},
		{"unset", (*evaluator).unset},
		{"let", (*evaluator).let},
		{"alias", (*evaluator).alias},
		{"unalias", (*evaluator).unalias},
		{"hash", (*evaluator).hash},
		{"type whence", (*evaluator).typeBuiltin},
		{`autoload bg bind bindkey caller compdef compgen complete compopt dirs disown emulate enable fg functions help
			history jobs rehash suspend times ulimit umask unfunction wait zmodload zstyle`,
			func(e *evaluator, _ list) outcome { return e.printsUnknown(maybe) }},
	} {
		for name := range strings.FieldsSeq(row.names) {
			builtins[name] = row.run
		}
	}
	for _, name := range [...]string{"declare", "export", "integer", "local", "readonly", "typeset"} {
		builtins[name] = declaration(name)
	}
}

func (e *evaluator) bracket(args list) outcome {
	last := len(args.items) - 1
	if last < 0 || args.items[last] != "]" {
		return e.result(maybe)
	}
	return e.guard(e.test(list{args.items[:last], args.loose}))
}

// exitStatus says whether the argument of exit or return means success.
func exitStatus(args list) truth {
	if len(args.items) == 0 {
		return maybe
	}
	return operate("%", decimal(args.items[0]), known(256)).truth().not()
}

func (e *evaluator) exit(args list) outcome {
	return e.jump(&e.process.exited, e.result(exitStatus(args)))
}

func (e *evaluator) returnFrom(args list) outcome {
	if e.call == nil { // an error in bash, and the end in other shells
		e.exit(args)
		return e.result(no)
	}
	return e.jump(&e.call.returned, e.result(exitStatus(args)))
}

func (e *evaluator) eval(args list) outcome {
	return e.evaluate(strings.Join(withoutDashes(args).items, " "))
}

// evalLeniently is eval for text whose faults the shell reports, and goes on.
func (e *evaluator) evalLeniently(args list) outcome {
	lenient := e.lenient
	e.lenient = true
	o := e.eval(args)
	e.lenient = lenient
	return o
}

func (e *evaluator) exec(args list) outcome {
	flags, argv := cutFlags(args.items, "a")
	if len(argv) == 0 {
		return e.result(yes)
	}
	if flags.has('c') {
		return e.jump(&e.process.exited, e.start(argv, &environ{}))
	}
	return e.jump(&e.process.exited, e.start(argv, e.s))
}

func (e *evaluator) commandBuiltin(args list) outcome {
	flags, words := cutFlags(args.items, "")
	switch {
	case flags.has('v'):
		return e.locate(words)
	case flags.has('V'):
		return e.printsUnknown(maybe)
	}
	return e.builtinOrProgram(list{words, args.loose})
}

func (e *evaluator) typeBuiltin(args list) outcome {
	if flags, names := cutFlags(args.items, ""); flags.has('p') || flags.has('P') {
		return e.locate(names)
	}
	return e.printsUnknown(maybe)
}

// locate prints where programs are, so that "$(command -v git)" is still git.
func (e *evaluator) locate(names []string) outcome {
	for _, name := range names {
		if builtins[name] == nil && e.s.functions.get(name) == nil && !strings.Contains(name, "/") {
			name = action.Unknown + "/" + name
		}
		e.print(name + "\n")
	}
	return e.result(maybe)
}

func (e *evaluator) let(args list) outcome {
	var last number
	for _, expr := range args.items {
		last = e.numberIn(expr)
	}
	return e.result(last.truth())
}
