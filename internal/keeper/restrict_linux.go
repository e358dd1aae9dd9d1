package keeper

import (
	"errors"
	"os"
	"runtime"

	"github.com/landlock-lsm/go-landlock/landlock"
	"golang.org/x/sys/unix"

	"agentrelay/internal/seccomp"
)

// dropPrivileges takes every capability, for good, from the calling thread and
// what it starts.
func dropPrivileges() error {
	for capability := uintptr(0); ; capability++ {
		err := unix.Prctl(unix.PR_CAPBSET_DROP, capability, 0, 0, 0)
		if errors.Is(err, unix.EINVAL) {
			break // past the last one
		} else if err != nil {
			return os.NewSyscallError("dropping capabilities", err)
		}
	}
	var none [2]unix.CapUserData
	return os.NewSyscallError("capset", unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0]))
}

// An abi holds the numbers of the system calls that reach past namespaces.
type abi struct {
	arch, ioctl, socket uint32
	// addKey is followed by request_key and keyctl.
	addKey uint32
}

// abis lists the ways in which a process can call the kernel, by GOARCH.
var abis = map[string][]abi{
	"amd64": {{unix.AUDIT_ARCH_X86_64, 16, 41, 248}, {unix.AUDIT_ARCH_I386, 54, 359, 286}},
	"arm64": {{unix.AUDIT_ARCH_AARCH64, 29, 198, 217}, {unix.AUDIT_ARCH_ARM, 54, 281, 309}},
}

// closeSideDoors denies the calling thread, and what it starts, new privileges,
// typing into a terminal, the owner's kernel keyrings, and sockets to a
// hypervisor, which io_uring could also open.
func closeSideDoors() error {
	known, ok := abis[runtime.GOARCH]
	if !ok {
		return errors.New("isolation supports only amd64 and arm64")
	}
	var filter []seccomp.Instruction
	for _, a := range known {
		filter = append(filter, seccomp.When(seccomp.Arch, a.arch, a.rules()...)...)
	}
	_, err := seccomp.Install(append(filter, seccomp.Deny(unix.ENOSYS)), 0)
	return err
}

func (a abi) rules() []seccomp.Instruction {
	when, deny := seccomp.When, seccomp.Deny
	rules := seccomp.From(seccomp.Call, seccomp.X32, deny(unix.ENOSYS))
	for _, call := range []uint32{a.addKey, a.addKey + 1, a.addKey + 2, unix.SYS_IO_URING_SETUP} {
		rules = append(rules, when(seccomp.Call, call, deny(unix.ENOSYS))...)
	}
	for _, request := range []uint32{unix.TIOCSTI, unix.TIOCLINUX} {
		rules = append(rules, when(seccomp.Call, a.ioctl, when(seccomp.Arg1, request, deny(unix.EPERM))...)...)
	}
	rules = append(rules, when(seccomp.Call, a.socket, when(seccomp.Arg0, unix.AF_VSOCK, deny(unix.EAFNOSUPPORT))...)...)
	return append(rules, seccomp.Allow())
}

// shield keeps processes of the same user from reading or steering this one.
func shield() { _ = unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0) } // fails only for a bad argument

// LandlockABI returns the version of Landlock that the kernel offers, or 0.
func LandlockABI() int {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return 0
	}
	return int(version)
}

// bound lets this process, and what it starts, write only beneath paths.
func bound(paths []string) error {
	rules := []landlock.Rule{landlock.RODirs("/")}
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			rules = append(rules, landlock.RWDirs(path).WithRefer())
		} else if err == nil {
			rules = append(rules, landlock.RWFiles(path))
		}
	}
	return landlock.V3.BestEffort().RestrictPaths(rules...)
}

const receiveFlags = unix.MSG_CMSG_CLOEXEC

// The requests that read and set the modes of a terminal.
const (
	GetTermios = unix.TCGETS
	SetTermios = unix.TCSETS
)
