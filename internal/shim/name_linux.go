package shim

import (
	"slices"
	"strings"
	"syscall"
	"unsafe"
)

// calledAs returns the name of the link that was run. argv[0] usually gives it,
// but that is the caller's to choose, as "exec -a" does.
func calledAs(arg0 string) string {
	name := strings.TrimPrefix(base(arg0), "-")
	var comm [16]byte
	_, _, errno := syscall.RawSyscall(syscall.SYS_PRCTL, syscall.PR_GET_NAME, uintptr(unsafe.Pointer(&comm)), 0)
	if ran, _, _ := strings.Cut(string(comm[:]), "\x00"); errno == 0 && slices.Contains(Tools, ran) {
		return ran
	}
	return name
}
