package execwatch

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// errNoProgram is the error for an exec that the kernel will fail by itself, as
// most tries of a search along PATH are.
var errNoProgram = errors.New("no such program")

// read describes the exec behind a notification.
func read(n *notification, memory *memory) (*Exec, error) {
	c := calls[slices.IndexFunc(calls, func(c call) bool { return c.arch == n.arch && c.number == n.number })]
	process := "/proc/" + strconv.Itoa(int(n.pid))
	memory.open(int(n.pid), c.pointerSize)
	defer memory.close()

	args, from := n.args[:], unix.AT_FDCWD
	if c.at {
		args, from = args[1:], int(int32(args[0]))
	}
	e := &Exec{PID: int(n.pid)}
	var err error
	if e.Path, err = memory.string(args[0]); err != nil {
		return nil, err
	}
	if !strings.HasPrefix(e.Path, "/") {
		start := process + "/cwd"
		if from != unix.AT_FDCWD {
			start = process + "/fd/" + strconv.Itoa(from)
		}
		e.Path = strings.TrimSuffix(readlink(start)+"/"+e.Path, "/")
	}
	// A program may be run from a descriptor, with no name on disk.
	if e.Real, err = resolve(process, e.Path); errors.Is(err, unix.ENOENT) && from == unix.AT_FDCWD {
		return nil, errNoProgram
	}
	if e.Dir = readlink(process + "/cwd"); strings.HasSuffix(e.Dir, " (deleted)") {
		e.Dir = ""
	}
	if e.Argv, err = memory.strings(args[1]); err != nil {
		return nil, err
	}
	e.Env, err = memory.strings(args[2])
	return e, err
}

// resolve returns the file that an absolute path leads to for a process.
func resolve(process, path string) (string, error) {
	for _, own := range [][2]string{{"/proc/self/", "/"}, {"/proc/thread-self/", "/"}, {"/dev/fd/", "/fd/"}} {
		if rest, ok := strings.CutPrefix(path, own[0]); ok {
			return readlink(process + own[1] + rest), nil
		}
	}
	if strings.HasPrefix(path, "/proc/") || strings.HasPrefix(path, "/dev/") || strings.Contains(path, " (deleted)") {
		return "", nil
	}
	root, err := unix.Open(process+"/root", unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return "", errors.ErrUnsupported
	}
	defer unix.Close(root)
	file, err := unix.Openat2(root, path, &unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_IN_ROOT})
	if err != nil {
		return "", err
	}
	defer unix.Close(file)
	return readlink("/proc/self/fd/" + strconv.Itoa(file)), nil
}

// readlink is "" for a link that can't be read.
func readlink(path string) string {
	var buf [unix.PathMax]byte
	n, _ := unix.Readlink(path, buf[:])
	return string(buf[:max(n, 0)])
}
