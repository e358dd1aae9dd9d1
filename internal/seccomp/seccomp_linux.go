package seccomp

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// An Instruction is one step of a filter.
type Instruction = unix.SockFilter

// A Field is an offset in the kernel's struct seccomp_data.
type Field uint32

// The fields. An argument's is its low half.
const (
	Call Field = 0
	Arch Field = 4
	Arg0 Field = 16
	Arg1 Field = 24
)

// X32 is set in the number of each call that an x32 program makes.
const X32 = 1 << 30

// When returns code that runs body if the field has the value.
func When(field Field, value uint32, body ...Instruction) []Instruction {
	return branch(unix.BPF_JEQ, field, value, body)
}

// From returns code that runs body if the field has at least the value.
func From(field Field, value uint32, body ...Instruction) []Instruction {
	return branch(unix.BPF_JGE, field, value, body)
}

func branch(test uint16, field Field, value uint32, body []Instruction) []Instruction {
	return append([]Instruction{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: uint32(field)},
		{Code: unix.BPF_JMP | test, K: value, Jf: uint8(len(body))},
	}, body...)
}

// Allow lets a call go on.
func Allow() Instruction { return Instruction{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW} }

// Notify holds a call until the filter's listener answers.
func Notify() Instruction { return Instruction{Code: unix.BPF_RET, K: unix.SECCOMP_RET_USER_NOTIF} }

// Deny fails a call.
func Deny(errno unix.Errno) Instruction {
	return Instruction{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ERRNO | uint32(errno)}
}

// Install puts the calling thread, and all that it starts, under a filter. They can
// no longer gain privileges. It returns the listener, if flags ask for one.
func Install(filter []Instruction, flags uintptr) (listener int, err error) {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return -1, os.NewSyscallError("no_new_privs", err)
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	// SPEC_ALLOW keeps older kernels from slowing every process that has a filter.
	flags |= unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW
	fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return -1, os.NewSyscallError("seccomp", errno)
	}
	return int(fd), nil
}
