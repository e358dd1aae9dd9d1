// Package ui is AgentRelay's voice on the terminal.
//
// Data goes to stdout and remarks go to stderr. Everything passes through
// [SafeLines], so nobody's text can control the terminal; wrap a value in [Safe]
// where it must also stay on its line.
package ui

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
)

// A Terminal is where a command talks to its user.
type Terminal struct {
	In       *os.File
	Out, Err io.Writer
}

// Standard returns the process's own streams.
func Standard() *Terminal { return &Terminal{In: os.Stdin, Out: os.Stdout, Err: os.Stderr} }

// Print writes a line of a command's result.
func (t *Terminal) Print(format string, args ...any) {
	fmt.Fprintln(t.Out, SafeLines(fmt.Sprintf(format, args...)))
}

// Say writes a remark.
func (t *Terminal) Say(format string, args ...any) {
	fmt.Fprintln(t.Err, "agentrelay: "+SafeLines(fmt.Sprintf(format, args...)))
}

// JSON writes value as one line of JSON.
func (t *Terminal) JSON(value any) error {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	// encoding/json leaves DEL, C1 controls and direction overrides as they are.
	var out strings.Builder
	for _, r := range line.String() {
		if r != '\n' && controls(r) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	_, err := io.WriteString(t.Out, out.String())
	return err
}

// Interactive reports whether someone can be asked a question.
func (t *Terminal) Interactive() bool { return term.IsTerminal(int(t.In.Fd())) }

// ErrNoTerminal is the error for a question that nobody can answer.
var ErrNoTerminal = errors.New("there is no terminal to ask on; pass --yes to answer in advance")

// Confirm asks a question to which only "y" or "yes" agrees.
func (t *Terminal) Confirm(question string) (bool, error) {
	if !t.Interactive() {
		return false, ErrNoTerminal
	}
	fmt.Fprintf(t.Err, "%s [y/N] ", SafeLines(question))
	line, err := bufio.NewReader(t.In).ReadString('\n')
	if err != nil && !errors.Is(err, io.EOF) {
		return false, fmt.Errorf("reading the answer: %w", err)
	}
	answer := strings.ToLower(strings.TrimSpace(line))
	return answer == "y" || answer == "yes", nil
}

// An Exit is the error of a command that has said all there is to say, and ends
// with this status.
type Exit int

// No is the status of an answer that is no: refused, not done, needs attention.
const No Exit = 1

func (e Exit) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

// Status shows err, unless it is nil or an [Exit], and returns the status to
// exit with. An error's own text names the next step.
func (t *Terminal) Status(err error) int {
	if err == nil {
		return 0
	}
	if exit, ok := errors.AsType[Exit](err); ok {
		return int(exit)
	}
	t.Say("%v", err)
	return 2
}

// Buffered returns a Terminal for long results, which holds them back until flush.
func (t *Terminal) Buffered() (buffered *Terminal, flush func()) {
	out := bufio.NewWriterSize(t.Out, 64<<10)
	return &Terminal{In: t.In, Out: out, Err: t.Err}, func() { _ = out.Flush() }
}

// OneStream reports whether results and remarks go to the same terminal, pipe or file.
func (t *Terminal) OneStream() bool {
	stat := func(w io.Writer) (info os.FileInfo) {
		if file, ok := w.(*os.File); ok {
			info, _ = file.Stat()
		}
		return info
	}
	return os.SameFile(stat(t.Out), stat(t.Err))
}
