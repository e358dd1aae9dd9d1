package classify

import (
	"strings"

	"mvdan.cc/sh/v3/expand"

	"agentrelay/classify/action"
	"agentrelay/classify/tool"
)

// printed returns the output of echo or printf, which the builtins share with
// the programs of those names.
func (e *evaluator) printed(name string, args []string) string {
	return tool.Run(tool.Call{Argv: append([]string{name}, args...), Dir: e.s.dir, Env: e.s, Host: e})
}

func (e *evaluator) echo(args list) outcome {
	if e.fds.output(1) == nil {
		return e.result(yes)
	}
	if d := e.process.dialect; d == zsh || d == posix { // they interpret backslashes
		args.items = append([]string{"-e"}, args.items...)
	}
	e.print(e.printed("echo", args.items))
	return e.result(yes)
}

// printBuiltin is print, of zsh and ksh.
func (e *evaluator) printBuiltin(args list) outcome {
	flags, words := cutFlags(args.items, "Cfuv")
	switch {
	case flags.has('v'):
		e.set(flags['v'], strings.Join(words, " "))
	case flags.has('l'):
		e.print(strings.Join(words, "\n") + "\n")
	default:
		e.print(strings.Join(words, " ") + "\n")
	}
	return e.result(yes)
}

func (e *evaluator) printf(args list) outcome {
	if len(args.items) > 0 && strings.HasPrefix(args.items[0], "-v") {
		flags, words := cutFlags(args.items, "v")
		e.assign(e.parseAssignment(flags['v'] + "=" + e.printed("printf", words)))
	} else if e.fds.output(1) != nil {
		e.print(e.printed("printf", args.items))
	}
	return e.result(yes)
}

// ansiQuoted returns the value of $'text', which ends at a NUL.
func ansiQuoted(text string) string {
	value, _, err := expand.Format(&expand.Config{}, encode(text), nil)
	if err != nil {
		return action.HoleFor(text)
	}
	value, _, _ = strings.Cut(value, "\x00")
	return decode(value)
}
