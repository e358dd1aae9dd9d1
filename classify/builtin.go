package classify

import (
	"slices"
	"strings"

	"agentrelay/classify/action"
	"agentrelay/internal/words"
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

// flags holds a builtin's one-letter options, with their values.
type flags map[byte]string

func (f flags) has(letter byte) bool {
	_, ok := f[letter]
	return ok
}

// cutFlags splits a builtin's arguments. valued lists the options that take a value.
func cutFlags(words []string, valued string) (flags, []string) {
	f := flags{}
	for len(words) > 0 && len(words[0]) > 1 && words[0][0] == '-' {
		word := words[0]
		if words = words[1:]; word == "--" {
			break
		}
		for i := 1; i < len(word); i++ {
			if f[word[i]] = ""; strings.IndexByte(valued, word[i]) < 0 {
				continue
			}
			if f[word[i]] = word[i+1:]; i+1 == len(word) && len(words) > 0 {
				f[word[i]], words = words[0], words[1:]
			}
			break
		}
	}
	return f, words
}

func withoutDashes(args list) list {
	if len(args.items) > 0 && args.items[0] == "--" {
		args.items = args.items[1:]
	}
	return args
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

func (e *evaluator) setAlias(name string, text *string) {
	if text != nil || e.s.aliases.get(name) != nil {
		s := e.change()
		s.aliases = s.aliases.with(name, text)
	}
}

func (e *evaluator) alias(args list) outcome {
	_, words := cutFlags(args.items, "")
	for _, word := range words {
		if name, text, ok := strings.Cut(word, "="); ok {
			e.setAlias(name, &text)
		}
	}
	if len(words) == 0 || !strings.Contains(words[0], "=") {
		return e.printsUnknown(maybe)
	}
	return e.result(yes)
}

func (e *evaluator) unalias(args list) outcome {
	flags, names := cutFlags(args.items, "")
	if flags.has('a') {
		names = slices.Collect(e.s.aliases.names())
	}
	for _, name := range names {
		e.setAlias(name, nil)
	}
	return e.result(maybe)
}

// hash handles hash -p PATH NAME, which makes NAME start another program.
func (e *evaluator) hash(args list) outcome {
	if flags, names := cutFlags(args.items, "p"); flags.has('p') && len(names) > 0 {
		e.setAlias(names[0], new(words.Quote(flags['p'])))
	}
	return e.result(maybe)
}
