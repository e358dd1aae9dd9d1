package execwatch

import (
	"errors"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// A process is the folder in /proc of a thread that is making a call.
type process string

func (n *notification) process() process { return process("/proc/" + strconv.Itoa(int(n.pid))) }

// link returns the target of one of its links, or "" if that can't be read.
func (p process) link(name string) string {
	var buf [unix.PathMax]byte
	n, _ := unix.Readlink(string(p)+name, buf[:])
	return string(buf[:max(n, 0)])
}

// start names the link to the folder that a call's relative path starts from.
func start(fd int) string {
	if fd == unix.AT_FDCWD {
		return "/cwd"
	}
	return "/fd/" + strconv.Itoa(fd)
}

// open opens a path from one of its links. how must keep the path from leading to our own files.
func (p process) open(link, path string, how uint64) (int, error) {
	from, err := unix.Open(string(p)+link, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return -1, unix.EACCES
	}
	defer unix.Close(from)
	for {
		fd, err := unix.Openat2(from, path, &unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: how})
		if !errors.Is(err, unix.EAGAIN) && !errors.Is(err, unix.EINTR) { // a rename elsewhere upsets the check of ".."
			return fd, err
		}
	}
}

// openFolder opens a folder as the process would find it from a descriptor. dir is
// empty, or ends with a slash.
func (p process) openFolder(from int, dir string) (int, error) {
	if !strings.HasPrefix(dir, "/") {
		if fd, err := p.open(start(from), "./"+dir, unix.RESOLVE_BENEATH); !errors.Is(err, unix.EXDEV) {
			return fd, err
		}
		// It leads upwards or through an absolute symlink, so it needs the process's root.
		whole := p.link(start(from))
		named, errNamed := os.Stat(string(p) + "/root" + whole)
		if held, err := os.Stat(string(p) + start(from)); err != nil || errNamed != nil || !os.SameFile(held, named) {
			return -1, unix.ENOENT
		}
		dir = whole + "/" + dir
	}
	return p.open("/root", dir, unix.RESOLVE_IN_ROOT)
}

// resolve returns the file that an absolute path leads to for the process.
func (p process) resolve(path string) (string, error) {
	for _, own := range [][2]string{{"/proc/self/", "/"}, {"/proc/thread-self/", "/"}, {"/dev/fd/", "/fd/"}} {
		if rest, ok := strings.CutPrefix(path, own[0]); ok {
			return p.link(own[1] + rest), nil
		}
	}
	if strings.HasPrefix(path, "/proc/") || strings.HasPrefix(path, "/dev/") || strings.Contains(path, " (deleted)") {
		return "", nil
	}
	file, err := p.open("/root", path, unix.RESOLVE_IN_ROOT)
	if err != nil {
		return "", err
	}
	defer unix.Close(file)
	return process("/proc/self").link(start(file)), nil
}
