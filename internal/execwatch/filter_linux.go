package execwatch

import (
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A call is one way to exec. A 64-bit kernel also runs 32-bit programs, whose
// calls have other numbers and shorter pointers.
type call struct {
	arch, number uint32
	pointerSize  int
	// at marks execveat, whose first argument is a folder's descriptor.
	at bool
}

const x32 = 1 << 30

var calls = []call{
	{unix.AUDIT_ARCH_X86_64, 59, 8, false}, {unix.AUDIT_ARCH_X86_64, 322, 8, true},
	{unix.AUDIT_ARCH_X86_64, x32 | 520, 4, false}, {unix.AUDIT_ARCH_X86_64, x32 | 545, 4, true},
	{unix.AUDIT_ARCH_I386, 11, 4, false}, {unix.AUDIT_ARCH_I386, 358, 4, true},
	{unix.AUDIT_ARCH_AARCH64, 221, 8, false}, {unix.AUDIT_ARCH_AARCH64, 281, 8, true},
	{unix.AUDIT_ARCH_ARM, 11, 4, false}, {unix.AUDIT_ARCH_ARM, 387, 4, true},
}

// filter looks at nothing but a call's number and architecture, which lets the
// kernel skip it for every other call.
func filter() []unix.SockFilter {
	const (
		load, jumpIfEqual, answer = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, unix.BPF_RET | unix.BPF_K
		numberOffset, archOffset  = 0, 4
	)
	var program []unix.SockFilter
	for _, c := range calls {
		program = append(program,
			unix.SockFilter{Code: load, K: archOffset},
			unix.SockFilter{Code: jumpIfEqual, K: c.arch, Jf: 3},
			unix.SockFilter{Code: load, K: numberOffset},
			unix.SockFilter{Code: jumpIfEqual, K: c.number, Jf: 1},
			unix.SockFilter{Code: answer, K: unix.SECCOMP_RET_USER_NOTIF},
		)
	}
	return append(program, unix.SockFilter{Code: answer, K: unix.SECCOMP_RET_ALLOW})
}

// Install puts the calling thread, and all that it starts, under the watch, and
// returns the descriptor to [Serve]. They can no longer gain privileges.
//
// The caller must be locked to its thread for good. Serve must run in another
// process: Go holds up its whole runtime while a child waits to exec. Once the
// descriptor is closed everywhere, every exec fails.
func Install() (listener int, err error) {
	if !slices.ContainsFunc(calls, func(c call) bool { return c.number == unix.SYS_EXECVE }) {
		return -1, errors.New("the exec watch does not know this processor")
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return -1, fmt.Errorf("%w: %w", ErrUnsupported, err)
	}
	instructions := filter()
	program := unix.SockFprog{Len: uint16(len(instructions)), Filter: &instructions[0]}
	const always = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW
	// Since Linux 5.19 a signal need not interrupt an exec that is being judged.
	for _, flags := range []uintptr{always | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV, always} {
		fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program)))
		switch errno {
		case 0:
			return int(fd), nil
		case unix.EBUSY:
			return -1, errors.New("another exec watch is already in force here, and the kernel allows only one")
		}
		err = errno
	}
	return -1, fmt.Errorf("%w: %w", ErrUnsupported, err)
}
