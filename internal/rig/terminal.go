package rig

import (
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"

	"github.com/creack/pty"
)

// A Terminal is a command running on a terminal of its own.
type Terminal struct {
	m   *Machine
	Cmd *exec.Cmd
	// Pty is the user's side of the terminal.
	Pty *os.File

	mu      sync.Mutex
	screen  strings.Builder
	seen    int
	drained chan struct{}
}

// Terminal starts a command on a new 80x24 terminal.
func (m *Machine) Terminal(argv ...string) *Terminal {
	m.T.Helper()
	t := &Terminal{m: m, Cmd: m.With("TERM=xterm").Command(argv...), drained: make(chan struct{})}
	var err error
	if t.Pty, err = pty.StartWithSize(t.Cmd, &pty.Winsize{Rows: 24, Cols: 80}); err != nil {
		m.T.Fatal(err)
	}
	m.T.Cleanup(func() {
		if _ = t.Pty.Close(); m.T.Failed() {
			m.T.Logf("the terminal of %q showed:\n%s", argv, t.Screen())
		}
	})
	go func() {
		defer close(t.drained)
		_, _ = io.Copy(t, t.Pty) // ends with an error when the other side closes
	}()
	return t
}

// Write adds to what the terminal has shown.
func (t *Terminal) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.screen.Write(p)
}

// Screen returns all that the terminal has shown.
func (t *Terminal) Screen() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.screen.String()
}

// Expect waits for text to appear, after whatever was last expected.
func (t *Terminal) Expect(text string) *Terminal {
	t.m.T.Helper()
	Eventually(t.m.T, "the terminal shows "+text, func() bool {
		at := strings.Index(t.Screen()[t.seen:], text)
		if at >= 0 {
			t.seen += at + len(text)
		}
		return at >= 0
	})
	return t
}

// Type sends keys.
func (t *Terminal) Type(keys string) *Terminal {
	t.m.T.Helper()
	if _, err := t.Pty.WriteString(keys); err != nil {
		t.m.T.Fatal(err)
	}
	return t
}

// Wait waits for the command to end. The result's Stdout is the screen.
func (t *Terminal) Wait() Result {
	_ = t.Cmd.Wait() // the status says it all
	<-t.drained
	return Result{t: t.m.T, argv: t.Cmd.Args, Status: t.Cmd.ProcessState.ExitCode(), Stdout: t.Screen()}
}
