// Package oneliner finds what a short Python, JavaScript, Ruby, Perl, PHP or
// PowerShell program would do to the world: the commands it runs, the paths it
// touches and the URLs it opens. It runs nothing.
//
// One tokenizer and one reader serve every language. A [Language] is a table:
// how its strings and comments are spelled, and what its library calls do.
//
// The reader goes through the program once, in order, and every branch counts.
// It follows text through variables, concatenation, templates, path joins,
// loops over literal lists and the program's own functions. Whatever it can't
// work out is a hole (see [action.Known]), and a call whose target starts with a
// hole is left out: callers report the program as a whole as [action.Opaque].
// Text that no call in the table receives, such as a printed string or a
// comment, has no effect.
//
// The reader never rejects syntax. It skips what it doesn't understand, so that
// a construct it lacks hides at most one call. Time and memory are linear in the
// size of the program.
//
// To add a library call, add its name to a row in the language's file, and a case
// to testdata/cases/oneliners.jsonl at the root of the module. A row's value is an
// effect: those that languages share are in command.go, file.go, network.go,
// path.go and text.go.
package oneliner

import (
	"fmt"

	"agentrelay/classify/action"
)

// Limits. A program past one is reported as [action.Unreadable].
const (
	// MaxSize is the largest program, in bytes.
	MaxSize = 64 << 20
	// MaxDepth is the deepest nesting of brackets, blocks, templates and evals.
	MaxDepth = 400
)

// A Program is source text, and what it starts with. Its strings may contain
// holes.
type Program struct {
	Language *Language
	Source   string
	// Name is the script's name as the program sees it, such as "-c".
	Name string
	// Args are the arguments after the script.
	Args []string
	// Dir is the working directory.
	Dir string
	// Stdin is what the program would read as data.
	Stdin string
}

// A Command is another program that a [Program] starts.
type Command struct {
	// Script is text for "sh -c". It counts when Argv is nil.
	Script string
	Argv   []string
	Dir    string
	// Env holds the variables that differ from the interpreter's own.
	Env   map[string]string
	Stdin string
}

// Host receives what a program does. Paths are absolute, or start with a hole.
type Host interface {
	// Do records an action.
	Do(action.Action)
	// Run evaluates a command and returns its output.
	Run(Command) string
	// Fetch records a request for a URL and returns the reply.
	Fetch(url string) string
	// Getenv looks up a variable in the interpreter's environment.
	Getenv(name string) (string, bool)
	// Wrote notes the content that a file would now have.
	Wrote(path, content string)
	// Written returns what was noted for a file, by this program or by a command
	// before it.
	Written(path string) (string, bool)
	// Linked notes a link that would now exist.
	Linked(path, target string)
}

// Read tells host what p would do.
func Read(p Program, host Host) {
	if len(p.Source) > MaxSize {
		host.Do(action.Action{Kind: action.Unreadable, Detail: fmt.Sprintf("the %s program is over %d MiB", p.Language.name, MaxSize>>20)})
		return
	}
	r := newReader(p, host)
	r.evaluate(p.Source)
	r.readUncalled()
}
