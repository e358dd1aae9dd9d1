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
	// Unheard means that nothing on the command line acts on the program's
	// output, so that it need not be worked out.
	Unheard bool
	// Doomed means that a later command removes the files that the output names.
	Doomed bool
	// FromCode means that an interpreter's code starts the program. A target
	// that can't be worked out from such code is marked uncertain.
	FromCode bool
	Host     Host
}

// Env is a program's environment.
type Env interface {
	// Lookup returns a variable's value, and whether it is set.
	Lookup(name string) (string, bool)
	// Changed reports whether the command itself set or unset a variable.
	Changed(name string) bool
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
	// ReadDir lists a folder in order of name, or gives false if it is missing
	// or the evaluation has listed too much already.
	ReadDir(path string) ([]Entry, bool)
	// Written is ReadFile for the files that the commands so far have written.
	// It never touches the disk.
	Written(path string) (string, bool)
	// Wrote notes the content that a file would now have.
	Wrote(path, content string)
	// MadeDir notes a folder that would now exist.
	MadeDir(path string)
	// Linked notes a link that would now exist.
	Linked(path, target string)

	// GitConfig returns the values of a git config key, in order, as git would
	// see them from dir.
	GitConfig(dir, key string) []string
}

// An Entry is a name in a folder. Type holds the type bits of its mode.
type Entry struct {
	Name string
	Type fs.FileMode
}

// Knows reports whether the table has a row for a program's name.
func Knows(name string) bool { return lookup(name) != nil }
