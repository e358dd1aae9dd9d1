package classify

import (
	"slices"
	"strconv"
	"strings"

	"agentrelay/classify/action"
)

// A descriptor is an open file of the shell.
type descriptor struct {
	number int
	in     *input  // nil if what it would read is not known
	out    *output // nil if nothing depends on what is written
}

// descriptors are the shell's open files. The list is replaced, never changed.
type descriptors []descriptor

// An input is the text that is left to read. In streams a NUL separator is
// spelled as a newline, since NUL starts a hole.
type input struct {
	text string
	path string // the file that it comes from, or ""
	// document marks a here-document, in which newlines are only newlines.
	document bool
}

// An output collects what is printed.
type output struct {
	parts []string
	// certain is the evaluator's aside at which text is sure to be printed.
	certain int
	// exact says that the text becomes a word, where a guess is of no use.
	exact bool
	// doomed says that the files which the text names are then removed.
	doomed bool
}

// find returns the descriptor with a number, or one of which nothing is known.
func (fds descriptors) find(number int) descriptor {
	if i := slices.IndexFunc(fds, func(d descriptor) bool { return d.number == number }); i >= 0 {
		return fds[i]
	}
	return descriptor{}
}

func (fds descriptors) input(number int) *input {
	if d := fds.find(number); d.in != nil {
		return d.in
	}
	return &input{text: action.Unknown}
}

func (fds descriptors) output(number int) *output { return fds.find(number).out }

// unread returns how much known input is left.
func (fds descriptors) unread() (n int) {
	for _, d := range fds {
		if d.in != nil {
			n += len(d.in.text)
		}
	}
	return n
}

// detached returns standard streams that can be used without affecting fds.
func (fds descriptors) detached() descriptors { return descriptors{{in: new(*fds.input(0))}} }

// open puts a descriptor in force.
func (e *evaluator) open(number int, in *input, out *output) {
	e.charge(len(e.fds) * itemSize)
	others := slices.DeleteFunc(slices.Clone(e.fds), func(d descriptor) bool { return d.number == number })
	e.fds = append(others, descriptor{number, in, out})
}

func (e *evaluator) newOutput(heard bool) *output {
	if !heard {
		return nil
	}
	return &output{certain: e.aside}
}

func (o *output) text() string {
	if o == nil {
		return action.Unknown
	}
	return strings.Join(o.parts, "")
}

// print writes to standard output.
func (e *evaluator) print(text string) {
	out := e.fds.output(1)
	if out == nil || text == "" {
		return
	}
	e.charge(len(text))
	if e.aside > out.certain && (e.script || out.exact || !strings.HasSuffix(text, "\n")) {
		text = action.HoleFor(text)
	} else if e.aside > out.certain {
		// On a command line a line that may be printed counts, as a branch does.
		// The hole keeps anyone from relying on it.
		text += action.Unknown + "\n"
	}
	out.parts = append(out.parts, text)
}

func (e *evaluator) printsUnknown(succeeds truth) outcome {
	e.print(action.Unknown)
	return e.result(succeeds)
}

// descriptorNamed returns the number of the descriptor that a path stands for.
func descriptorNamed(path string) (int, bool) {
	switch path {
	case "/dev/stdin":
		return 0, true
	case "/dev/stdout":
		return 1, true
	case "/dev/stderr":
		return 2, true
	}
	for _, folder := range [...]string{"/dev/fd/", "/proc/self/fd/"} {
		if name, ok := strings.CutPrefix(path, folder); ok {
			n, err := strconv.Atoi(name)
			return n, err == nil
		}
	}
	return 0, false
}

// isStream reports whether path names no file, but something already open.
func isStream(path string) bool {
	_, open := descriptorNamed(path)
	return open || path == "/dev/null" || path == "/dev/tty"
}
