// Package tool knows what programs do with their arguments. It runs nothing.
package tool

import (
	"io/fs"

	"agentrelay/classify/action"
)

// A Call is one start of a program. Its strings may contain holes; see
// [action.Known].
type Call struct {
	Argv []string
	// Dir is the working directory: absolute, or starting with a hole.
	Dir string
	// Env is the program's environment.
	Env Env
	// Stdin is what the program would read: "" for nothing, [action.Unknown]
	// when that can't be known.
	Stdin string
	// Remote means that the program runs in a container or on another machine,
	// so that its paths are not ours.
	Remote bool
	Host   Host
}

// Env is a program's environment.
type Env interface {
	// Lookup returns a variable's value, and whether it is set.
	Lookup(name string) (string, bool)
}

// Host is the evaluation that a call is part of. It collects actions, evaluates
// nested commands, and shows the file system as the commands so far would have
// left it. Paths are absolute.
type Host interface {
	// Do records an action.
	Do(action.Action)
	// Exec evaluates a program that another one starts, and returns its output.
	Exec(Call) string
	// Shell evaluates text as "sh -c" would in c's folder and environment, and
	// returns its output.
	Shell(c Call, text string) string

	// ReadFile returns a regular file's content, or false if it is missing or
	// too large to read.
	ReadFile(path string) (string, bool)
	// Stat returns the mode of what path leads to, or false if nothing is there.
	Stat(path string) (fs.FileMode, bool)
	// Wrote notes the content that a file would now have.
	Wrote(path, content string)
	// Linked notes a link that would now exist.
	Linked(path, target string)

	// GitConfig returns the values of a git config key, in order, as git would
	// see them from dir.
	GitConfig(dir, key string) []string
}
