package work

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"agentrelay/internal/ui"
)

// A status keeps one live line below the loop's remarks. Off a terminal there is no
// such line, and each remark has the time.
type status struct {
	// Terminal is where remarks go while the status is open.
	*ui.Terminal
	out  io.Writer
	live bool

	mu sync.Mutex
	// line is given the time, and may be nil.
	line   func(time.Time) string
	closed chan struct{}
}

func newStatus(t *ui.Terminal) *status {
	s := &status{out: t.Err, closed: make(chan struct{})}
	s.Terminal = &ui.Terminal{In: t.In, Out: t.Out, Err: s}
	if file, ok := t.Err.(*os.File); ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" {
		s.live = true
		go s.refresh()
	}
	return s
}

func (s *status) refresh() {
	for ticks := time.Tick(time.Second); ; {
		select {
		case <-s.closed:
			return
		case <-ticks:
			s.mu.Lock()
			s.draw("")
			s.mu.Unlock()
		}
	}
}

// Write shows a remark, which is whole lines.
func (s *status) Write(remark []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.live {
		speaker, text, _ := strings.Cut(string(remark), " ")
		fmt.Fprintf(s.out, "%s %s %s", speaker, time.Now().Format(time.TimeOnly), text)
	}
	s.draw(string(remark))
	return len(remark), nil
}

// draw puts a remark in place of the live line, and that below it. The line is cut
// at the window's edge, so that the next draw erases all of it.
func (s *status) draw(remark string) {
	const erase, noWrap, wrap = "\r\x1b[K", "\x1b[?7l", "\x1b[?7h"
	if !s.live {
		return
	}
	if s.line != nil {
		remark += noWrap + ui.Safe(s.line(time.Now())) + wrap + "\r"
	}
	fmt.Fprint(s.out, erase+remark)
}

func (s *status) set(line func(time.Time) string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.line = line
	s.draw("")
}

func (s *status) close() {
	close(s.closed)
	s.set(nil)
}

// show puts what the job is doing on the live line.
func (j *job) show(doing string) {
	if j.status == nil {
		return
	}
	_, took := spent(j.night)
	began, usage := time.Now().Add(-took), j.night.Usage()
	start, title := fmt.Sprintf("%s attempt %d/%d · %s", j.label(), j.Attempts(), j.night.Budget.Attempts, doing), j.Title
	j.status.set(func(at time.Time) string {
		return fmt.Sprintf("%s · %s · %s · %s", start, span(at.Sub(began)), usage, title)
	})
}

// sofar tells the night's time and spend.
func (l *loop) sofar() string {
	_, took := spent(l.night)
	return span(took) + ", " + l.night.Usage().String()
}
