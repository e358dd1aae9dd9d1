//go:build linux && inheritsignals

package shim

import (
	"runtime"
	"syscall"
	"unsafe"
)

// The Go runtime replaces the signal settings that a process inherits, and keeps
// the originals only in these variables. Reaching them takes the linker flag
// -checklinkname=0, hence the build tag.
var (
	//go:linkname inheritedHandlers runtime.fwdSig
	inheritedHandlers [65]uintptr
	//go:linkname inheritedMask runtime.initSigmask
	inheritedMask [2]uint32
)

// restoreSignals ignores and blocks again what the caller had ignored and blocked.
func restoreSignals() {
	const ignore, setMask = 1, 2 // SIG_IGN, SIG_SETMASK
	for sig, handler := range inheritedHandlers {
		if handler == ignore {
			action := [4]uintptr{ignore}
			_, _, _ = syscall.RawSyscall6(syscall.SYS_RT_SIGACTION, uintptr(sig), uintptr(unsafe.Pointer(&action)), 0, unsafe.Sizeof(inheritedMask), 0, 0)
		}
	}
	if inheritedMask != [2]uint32{} {
		runtime.LockOSThread() // the mask is that of the thread which calls exec
		_, _, _ = syscall.RawSyscall6(syscall.SYS_RT_SIGPROCMASK, setMask, uintptr(unsafe.Pointer(&inheritedMask)), 0, unsafe.Sizeof(inheritedMask), 0, 0)
	}
}
