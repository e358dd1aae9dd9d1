package gate

import (
	"bytes"
	"fmt"
	"strings"
	"sync"

	"agentrelay/internal/lazy"
)

const (
	maxLine  = 64 << 10 // bytes of a line that are read
	maxShown = 500      // bytes of a line that are kept
)

// output reads a validator's output as it comes, in bounded memory.
type output struct {
	mu      sync.Mutex
	partial []byte
	tests   Tests
	goTest  goReader
	readers []reader

	dir     string
	redact  func(string) string
	live    func(string)
	kept    clip
	excerpt excerpt
}

// A reader follows the output of one kind of test runner. It adds to t only
// when it sees that runner's closing summary, so other text is never counted.
// It returns true for a line that is there only for the gate's sake.
type reader interface {
	read(line string, t *Tests) (hide bool)
}

func newOutput(dir string, redact func(string) string, live func(string)) *output {
	o := &output{
		dir: dir, redact: redact, live: live, kept: clip{head: 100, tail: 300},
		readers: []reader{&pytestReader{}, &jestReader{}, &vitestReader{}, &nodeReader{}, &cargoReader{}},
	}
	o.goTest.show = o.show
	return o
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for piece := range bytes.Lines(p) {
		o.partial = append(o.partial, piece[:min(len(piece), maxLine-len(o.partial))]...)
		if piece[len(piece)-1] == '\n' {
			o.endLine()
		}
	}
	return len(p), nil
}

// finish ends the output, and returns nil if it showed no test runner.
func (o *output) finish() *Tests {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.partial) > 0 {
		o.endLine()
	}
	o.goTest.finish()
	if len(o.tests.Formats) == 0 {
		return nil
	}
	return &o.tests
}

var escapes = lazy.Regexp(`\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\a\x1b]*(?:\a|\x1b\\)|[(][A-Z])`)

func (o *output) endLine() {
	line := strings.TrimRight(string(o.partial), "\r\n")
	o.partial = o.partial[:0]
	if strings.Contains(line, "\x1b") {
		line = escapes().ReplaceAllString(line, "")
	}
	line = line[strings.LastIndexByte(line, '\r')+1:] // what a progress bar leaves on screen
	if o.goTest.read(line, &o.tests) {
		return
	}
	hide := false
	for _, r := range o.readers {
		hide = r.read(line, &o.tests) || hide
	}
	if !hide {
		o.show(line)
	}
}

func (o *output) show(line string) {
	line = cut(strings.ReplaceAll(o.redact(line), o.dir+"/", ""))
	o.kept.add(line)
	o.excerpt.add(line)
	o.live(line)
}

// cut shortens a text that has been redacted, and makes it valid UTF-8.
func cut(s string) string {
	if len(s) > maxShown {
		s = strings.ToValidUTF8(s[:maxShown], "") + "…"
	}
	return strings.ToValidUTF8(s, "\ufffd")
}

// A clip keeps the first and the last lines of a text.
type clip struct {
	head, tail  int
	first, last []string
	dropped     int
}

func (c *clip) add(line string) {
	if len(c.first) < c.head {
		c.first = append(c.first, line)
	} else if c.last = append(c.last, line); len(c.last) > c.tail {
		c.last = c.last[1:]
		c.dropped++
	}
}

func (c *clip) lines() []string {
	lines := append([]string(nil), c.first...)
	if c.dropped > 0 {
		lines = append(lines, fmt.Sprintf("… %d lines left out", c.dropped))
	}
	return append(lines, c.last...)
}

func (c *clip) String() string { return strings.Join(c.lines(), "\n") }
