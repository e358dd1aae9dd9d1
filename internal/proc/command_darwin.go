package proc

import (
	"encoding/binary"
	"strings"

	"golang.org/x/sys/unix"
)

// Command returns the program that pid runs and its first few arguments. Each is
// empty if it is out of sight.
func Command(pid int) (program string, args []string) {
	// The count of arguments, the program, padding, the arguments, the environment.
	raw, err := unix.SysctlRaw("kern.procargs2", pid)
	if err != nil || len(raw) < 4 {
		return "", nil
	}
	program, rest, _ := strings.Cut(string(raw[4:]), "\x00")
	args = strings.Split(strings.TrimLeft(rest, "\x00"), "\x00")
	return program, args[:min(len(args), int(binary.NativeEndian.Uint32(raw)))]
}
