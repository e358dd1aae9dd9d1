package supervise

import (
	"errors"
	"os"
	"os/signal"
	"slices"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"agentrelay/internal/keeper"
)

// A terminal joins the owner's terminal to the one that an isolated command has
// for itself. With no such terminal, only suspend does anything.
type terminal struct {
	// inner is our end of the command's terminal, or -1.
	inner int
	// in and out are the owner's. in is -1 if stdin is not a terminal.
	in, out int
	// shared is set if another program may be writing to the owner's terminal.
	shared bool

	mu sync.Mutex
	// cooked holds the modes to go back to, while the owner's terminal is raw.
	cooked *unix.Termios
	closed bool
	// hangUp is closed to end the relay of input.
	hangUp  *os.File
	relays  sync.WaitGroup
	signals chan os.Signal
}

func newTerminal(inner int, streams [3]*os.File) *terminal {
	t := &terminal{inner: inner, in: -1, shared: !term.IsTerminal(int(streams[1].Fd()))}
	for _, i := range []int{0, 2, 1} { // the last one found is the best for output
		if fd := int(streams[i].Fd()); inner >= 0 && term.IsTerminal(fd) {
			if t.out = fd; i == 0 {
				t.in = fd
			}
		}
	}
	return t
}

// relay starts passing keys, output and the window's size.
func (t *terminal) relay() {
	if t.inner < 0 {
		return
	}
	t.signals = make(chan os.Signal, 1)
	signal.Notify(t.signals, syscall.SIGWINCH, syscall.SIGCONT)
	t.take()
	go func() {
		for range t.signals {
			t.take()
		}
	}()
	t.relays.Go(func() {
		// Output is read even when nobody takes it, so that the command never hangs on it.
		for buf := make([]byte, 32<<10); ; {
			n, err := unix.Read(t.inner, buf)
			if n <= 0 && !errors.Is(err, unix.EINTR) {
				return
			}
			writeAll(t.out, buf[:max(n, 0)])
		}
	})
	if t.in < 0 {
		return
	}
	if ended, hangUp, err := os.Pipe(); err == nil {
		t.hangUp = hangUp
		t.relays.Go(func() { defer ended.Close(); t.relayKeys(int(ended.Fd())) })
	}
}

// relayKeys passes on what is typed, until ended can be read. It takes nothing
// after that, and nothing while the run is in the background.
func (t *terminal) relayKeys(ended int) {
	for buf := make([]byte, 4096); ; {
		waiting, timeout := []unix.PollFd{{Fd: int32(ended), Events: unix.POLLIN}, {Fd: int32(t.in), Events: unix.POLLIN}}, -1
		if !t.raw() {
			waiting, timeout = waiting[:1], 100
		}
		if n, _ := unix.Poll(waiting, timeout); waiting[0].Revents != 0 {
			return
		} else if n <= 0 || !t.raw() {
			t.take() // a shell's "fg" sends no signal to a job that is running
			continue
		}
		n, err := unix.Read(t.in, buf)
		if n <= 0 && !errors.Is(err, unix.EINTR) && !errors.Is(err, unix.EAGAIN) {
			return
		}
		writeAll(t.inner, buf[:max(n, 0)])
	}
}

func writeAll(fd int, data []byte) {
	for len(data) > 0 {
		n, err := unix.Write(fd, data)
		if errors.Is(err, unix.EAGAIN) {
			_, _ = unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLOUT}}, -1)
		} else if err != nil && !errors.Is(err, unix.EINTR) {
			return
		}
		data = data[max(n, 0):]
	}
}

func (t *terminal) raw() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.cooked != nil
}

// take copies the window's size and, in the foreground, makes the owner's terminal
// raw, so that the command's own decides what each key means.
func (t *terminal) take() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.closed {
		return
	}
	if size, err := unix.IoctlGetWinsize(t.out, unix.TIOCGWINSZ); err == nil {
		_ = unix.IoctlSetWinsize(t.inner, unix.TIOCSWINSZ, size) // the old size stays
	}
	if t.in < 0 || t.cooked != nil || inBackground(t.in) {
		return
	}
	cooked, err := unix.IoctlGetTermios(t.in, keeper.GetTermios)
	if err != nil {
		return
	}
	raw := *cooked
	raw.Iflag &^= unix.ICRNL | unix.INLCR | unix.IGNCR | unix.IXON | unix.ISTRIP | unix.BRKINT
	raw.Lflag &^= unix.ECHO | unix.ECHONL | unix.ICANON | unix.ISIG | unix.IEXTEN
	raw.Cc[unix.VMIN], raw.Cc[unix.VTIME] = 1, 0
	if !t.shared {
		raw.Oflag &^= unix.OPOST
	}
	if unix.IoctlSetTermios(t.in, keeper.SetTermios, &raw) == nil {
		t.cooked = cooked
	}
}

// release gives the owner's terminal its modes back. The caller holds mu.
func (t *terminal) release() {
	if t.cooked != nil && !inBackground(t.in) {
		_ = unix.IoctlSetTermios(t.in, keeper.SetTermios, t.cooked) // fails once it is gone
	}
	t.cooked = nil
}

// suspend follows a command that is suspended, as full-screen programs do on
// Ctrl-Z, so that the owner's shell gets the terminal back. It returns once the
// job is continued, or at once and false if there is no shell to go back to.
func (t *terminal) suspend() bool {
	if !inForeground() {
		return false
	}
	const drain = 50 * time.Millisecond
	if t.inner >= 0 {
		time.Sleep(drain) // what it printed last restores the screen
	}
	t.mu.Lock()
	t.release()
	_ = syscall.Kill(0, syscall.SIGTSTP)
	time.Sleep(drain) // the signal may reach another thread first
	t.mu.Unlock()
	if t.inner >= 0 {
		t.take()
	}
	return true
}

// close waits for the last output, and leaves the owner's terminal as it was.
func (t *terminal) close() {
	if t.inner < 0 {
		return
	}
	if t.hangUp != nil {
		_ = t.hangUp.Close()
	}
	t.relays.Wait()
	if t.signals != nil {
		signal.Stop(t.signals)
		close(t.signals)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.release()
	t.closed = true
	_ = unix.Close(t.inner)
}

// fromKeyboard reports whether sig was probably typed.
func fromKeyboard(sig os.Signal) bool {
	return slices.Contains([]os.Signal{syscall.SIGINT, syscall.SIGQUIT}, sig) && inForeground()
}

// inForeground reports whether this process has a terminal, and is its foreground job.
func inForeground() bool {
	tty, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer tty.Close()
	return !inBackground(int(tty.Fd()))
}

// inBackground reports whether the terminal is ours, and another job has it.
func inBackground(fd int) bool {
	foreground, err := unix.IoctlGetInt(fd, unix.TIOCGPGRP)
	return err == nil && foreground != syscall.Getpgrp()
}
