package execwatch

import (
	"errors"
	"fmt"
	"runtime"

	"golang.org/x/sys/unix"

	"agentrelay/internal/seccomp"
)

// A call is a system call that the watch can hold.
type call int

const (
	execve call = iota
	execveat
	unlink
	rmdir
	unlinkat
	rename
	renameat
	renameat2
)

// An abi is one way to call the kernel. A 64-bit kernel also runs 32-bit programs,
// whose calls have other numbers and shorter pointers.
type abi struct {
	arch        uint32
	pointerSize int
	// numbers is indexed by call, and is 0 for one that the ABI lacks.
	numbers [renameat2 + 1]uint32
}

// abis lists them by GOARCH. A sandbox allows no x32 program, so none removes a file there.
var abis = map[string][]abi{
	"amd64": {
		{unix.AUDIT_ARCH_X86_64, 8, [...]uint32{59, 322, 87, 84, 263, 82, 264, 316}},
		{unix.AUDIT_ARCH_X86_64, 4, [renameat2 + 1]uint32{seccomp.X32 | 520, seccomp.X32 | 545}},
		{unix.AUDIT_ARCH_I386, 4, [...]uint32{11, 358, 10, 40, 301, 38, 302, 353}},
	},
	"arm64": {
		{unix.AUDIT_ARCH_AARCH64, 8, [...]uint32{221, 281, 0, 0, 35, 0, 38, 276}},
		{unix.AUDIT_ARCH_ARM, 4, [...]uint32{11, 387, 10, 40, 328, 38, 329, 382}},
	},
}[runtime.GOARCH]

// identify returns the call behind a notification, and the size of its pointers.
func identify(n *notification) (c call, pointerSize int) {
	for _, a := range abis {
		for c, number := range a.numbers {
			if a.arch == n.arch && number == n.number {
				return call(c), a.pointerSize
			}
		}
	}
	panic("the filter held a call that it does not list")
}

// filter looks at nothing but a call's number and architecture, which lets the
// kernel skip it for every other call.
func filter(removals bool) []seccomp.Instruction {
	var program []seccomp.Instruction
	for _, a := range abis {
		var held []seccomp.Instruction
		for c, number := range a.numbers {
			if number != 0 && (removals || call(c) <= execveat) {
				held = append(held, seccomp.When(seccomp.Call, number, seccomp.Notify())...)
			}
		}
		program = append(program, seccomp.When(seccomp.Arch, a.arch, held...)...)
	}
	return append(program, seccomp.Allow())
}

// Install puts the calling thread, and all that it starts, under the watch, and
// returns the descriptor to [Serve]. They can no longer gain privileges. With
// removals, the watch also holds each call that removes or renames a file.
//
// The caller must be locked to its thread for good. Serve must run in another
// process: Go holds up its whole runtime while a child waits to exec. Once the
// descriptor is closed everywhere, every exec fails.
func Install(removals bool) (listener int, err error) {
	if abis == nil {
		return -1, errors.New("the exec watch does not know this processor")
	}
	const listen = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER
	// Since Linux 5.19 a signal need not interrupt a call that is being judged.
	listener, err = seccomp.Install(filter(removals), listen|unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV)
	if errors.Is(err, unix.EINVAL) {
		listener, err = seccomp.Install(filter(removals), listen)
	}
	switch {
	case errors.Is(err, unix.EBUSY):
		return -1, errors.New("another exec watch is already in force here, and the kernel allows only one")
	case err != nil:
		return -1, fmt.Errorf("%w: %w", ErrUnsupported, err)
	}
	return listener, nil
}
