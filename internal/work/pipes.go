package work

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"agentrelay/internal/redact"
	"agentrelay/internal/ui"
)

// A line is one that the agent printed.
type line struct {
	text   []byte
	stderr bool
}

// pipes are the agent's three streams. None is the owner's terminal.
type pipes struct {
	stdin, stdout, stderr *os.File
	// lines is closed after hangUp, once all is read.
	lines chan line

	ours    []*os.File
	reading sync.WaitGroup
}

func openPipes(input string) (*pipes, error) {
	stdin, feed, errIn := os.Pipe()
	out, stdout, errOut := os.Pipe()
	errs, stderr, errErr := os.Pipe()
	p := &pipes{stdin: stdin, stdout: stdout, stderr: stderr, ours: []*os.File{feed, out, errs}, lines: make(chan line)}
	if err := errors.Join(errIn, errOut, errErr); err != nil {
		p.close()
		return nil, err
	}
	go func() {
		_, _ = io.WriteString(feed, input) // it need not read its prompt
		_ = feed.Close()
	}()
	p.reading.Go(func() { p.read(out, false) })
	p.reading.Go(func() { p.read(errs, true) })
	return p, nil
}

// read sends on each line. One that is too long to be an event is dropped whole,
// as a part of it might hold a part of a secret.
func (p *pipes) read(from io.Reader, stderr bool) {
	const longest = 4 << 20
	in := bufio.NewReaderSize(from, longest)
	for dropping := false; ; {
		text, err := in.ReadSlice('\n')
		tooLong := errors.Is(err, bufio.ErrBufferFull)
		if !tooLong && !dropping && len(text) > 0 {
			p.lines <- line{bytes.Clone(text), stderr}
		}
		if dropping = tooLong; err != nil && !tooLong {
			return
		}
	}
}

// hangUp is called when the agent has ended. It gives up on any process that has
// got away with a pipe.
func (p *pipes) hangUp() {
	const patience = 10 * time.Second
	_, _ = p.stdout.Close(), p.stderr.Close()
	defer time.AfterFunc(patience, p.close).Stop()
	p.reading.Wait()
	close(p.lines)
}

func (p *pipes) close() {
	for _, file := range append([]*os.File{p.stdin, p.stdout, p.stderr}, p.ours...) {
		_ = file.Close() // it may be closed already, or nil
	}
}

// A transcript keeps the start of what an agent said in a turn, redacted and made
// safe. It is a convenience: the work goes on without it.
type transcript struct {
	file    *os.File
	secrets redact.Redactor
	room    int
}

func (j *job) transcript() *transcript {
	const room = 1 << 20
	file, _ := os.OpenFile(j.file("agent.log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	t := &transcript{file, j.secrets, room}
	t.write(fmt.Sprintf("=== %s %s, attempt %d: %s", now().Format(time.RFC3339), j.label(), j.Attempts(), j.Title))
	return t
}

func (t *transcript) write(text string) {
	if t.room > 0 {
		_, _ = t.file.WriteString(ui.SafeLines(t.secrets.Clip(text, t.room)) + "\n")
		t.room -= len(text) + 1
	}
}

func (t *transcript) close() { _ = t.file.Close() }
