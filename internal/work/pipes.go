package work

import (
	"bufio"
	"errors"
	"io"
	"os"
	"sync"
	"time"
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
	in := bufio.NewReader(from)
	for text := []byte(nil); ; {
		part, err := in.ReadSlice('\n')
		if len(text) <= longest {
			text = append(text, part...)
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if len(text) > 0 && len(text) <= longest {
			p.lines <- line{text, stderr}
		}
		if text = nil; err != nil {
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
