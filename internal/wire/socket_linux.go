package wire

import (
	"strconv"
	"strings"
	"syscall"
)

func socket() (int, error) {
	return syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
}

// Reach calls use with a name for the socket at path that fits in a socket
// address, however long path is.
func Reach(path string, use func(name string) error) error {
	if len(path) < len(syscall.RawSockaddrUnix{}.Path) {
		return use(path)
	}
	cut := strings.LastIndexByte(path, '/')
	dir, err := syscall.Open(path[:cut], syscall.O_RDONLY|syscall.O_DIRECTORY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer syscall.Close(dir)
	return use("/proc/self/fd/" + strconv.Itoa(dir) + path[cut:])
}
