// Package classify says what a command would do, without running it.
//
// Shell text is evaluated the way a shell would run it, over values that may be
// partly unknown (see [action.Known]). Words are expanded, variables, functions
// and the working directory are followed, and each program that would start is
// handed to package tool, which knows what its arguments mean.
//
// Where a condition can't be decided, evaluation goes on in several possible
// states at once. In text given on a command line every branch counts, even
// one that can't be taken. In a script file dead branches are skipped, and
// what may or may not be reached is marked [action.Action.Uncertain].
//
// The disk is read for globs, cd and script files, and never changed. Limits
// count work, not time, so a request always gets the same answer.
//
// # Reading the code
//
// One evaluator walks the syntax tree of mvdan.cc/sh. A state holds the variables,
// functions and folder of one shell, and is never changed, so keeping one is free.
// A statement takes worlds, the states that the shell may be in, to an outcome: the
// worlds in which it succeeded, and those in which it failed.
//
//	parse, repair, heredoc, encode       text to statements
//	flow, branch, loop, pipeline         control flow, over worlds and deadcode
//	expand, parameter, split, glob       words to arguments
//	simple, function, builtin, program   one command, down to package tool
//	shell, script, process               nested shells, script files and subshells
//	redirect, stream, files, disk        what is read and written
//	zsh                                  where zsh differs
//
// Passing a limit unwinds by a panic, which [Classify] turns into an action.
package classify

import (
	"fmt"
	"strings"

	"agentrelay/classify/action"
	"agentrelay/classify/tool"
)

// A Request is a command to classify: Argv, or else Script.
type Request struct {
	Argv   []string
	Script string
	// Dir is the absolute working directory, or "" if it is not known.
	Dir string
	// Env holds NAME=value pairs. A variable that is not listed is unset, unless
	// Env is nil: then it is unknown.
	Env []string
	// Stdin is what the command would read, or [action.Unknown].
	Stdin string
	// GitConfig returns the values of a git config key as seen from dir. It may be nil.
	GitConfig func(dir, key string) []string
	// Hidden reports whether a file's content must stay out of the actions, as a
	// secret's must. Such a file is never opened. It may be nil.
	Hidden func(path string) bool
}

// Classify returns what the request would do. Text that can't be understood
// gives an [action.Unreadable], after the actions found up to that point.
func Classify(r Request) (actions []action.Action) {
	e := newEvaluator(r)
	defer func() {
		switch cause := recover().(type) {
		case limitError:
			actions = append(e.actions, action.Action{Kind: action.Unreadable, Detail: string(cause)})
		case nil:
		default:
			actions = append(e.actions, action.Action{Kind: action.Unreadable, Detail: fmt.Sprint(internalError, cause)})
		}
	}()
	c := tool.Call{Argv: r.Argv, Dir: e.s.dir, Env: e.s.env, Stdin: r.Stdin, Unheard: true, Host: e}
	if len(r.Argv) > 0 {
		e.Exec(c)
	} else {
		e.Shell(c, r.Script)
	}
	return e.actions
}

// internalError starts the detail of a refusal that is a bug of ours.
const internalError = "internal error while reading the command: "

// environ is the caller's environment. It is searched in place, since a command
// uses few of its variables.
type environ []string

func (*environ) Changed(string) bool { return false }

func (env *environ) Lookup(name string) (string, bool) {
	for i := len(*env) - 1; i >= 0; i-- {
		if pair := (*env)[i]; len(pair) > len(name) && pair[len(name)] == '=' && strings.HasPrefix(pair, name) {
			return pair[len(name)+1:], true
		}
	}
	return "", false
}
