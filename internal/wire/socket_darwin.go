package wire

import (
	"strings"
	"syscall"
)

func socket() (int, error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fd, err := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(fd)
	}
	return fd, err
}

// Reach calls use with a name for the socket at path that fits in a socket
// address, however long path is. For a long one it visits the socket's folder,
// and lets no process start meanwhile.
func Reach(path string, use func(name string) error) error {
	if len(path) < len(syscall.RawSockaddrUnix{}.Path) {
		return use(path)
	}
	visiting <- struct{}{}
	defer func() { <-visiting }()
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	back, err := syscall.Open(".", syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer syscall.Close(back)
	cut := strings.LastIndexByte(path, '/')
	if err := syscall.Chdir(path[:cut]); err != nil {
		return err
	}
	defer syscall.Fchdir(back) //nolint:errcheck // it was the working folder a moment ago
	return use(path[cut+1:])
}

var visiting = make(chan struct{}, 1)
