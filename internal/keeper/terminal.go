package keeper

import (
	"fmt"
	"os"
	"slices"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// openTerminal puts a new terminal in the place of each stream that is the owner's,
// so that no process in the sandbox holds that. It returns the other end, if any.
func (k *keeper) openTerminal() ([]int, error) {
	_, _ = unix.Setsid() // fails for one that leads a session already
	first := slices.IndexFunc(k.streams[:], term.IsTerminal)
	if first < 0 {
		return nil, nil
	}
	master, slave, err := pty.Open()
	if err != nil {
		return nil, fmt.Errorf("opening a terminal: %w", err)
	}
	defer master.Close()
	defer slave.Close()
	var ends [2]int
	for i, file := range []*os.File{master, slave} {
		if ends[i], err = unix.FcntlInt(file.Fd(), unix.F_DUPFD_CLOEXEC, 0); err != nil {
			return nil, err
		}
	}
	k.terminal = ends[1]
	if modes, err := unix.IoctlGetTermios(k.streams[first], GetTermios); err == nil {
		_ = unix.IoctlSetTermios(k.terminal, SetTermios, modes) // the default modes will do
	}
	for i, fd := range k.streams {
		if term.IsTerminal(fd) {
			closeAll(fd)
			k.streams[i] = k.terminal
		}
	}
	return ends[:1], os.NewSyscallError("taking a terminal", unix.IoctlSetInt(k.terminal, unix.TIOCSCTTY, 0))
}
