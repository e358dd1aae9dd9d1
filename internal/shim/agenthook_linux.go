package shim

import (
	"syscall"
	"time"
	"unsafe"
)

// dieAfter ends this process after a time, whatever it is doing. The kernel keeps
// the time, since Go's timers would start a poller and cost a tenth of the hook's.
func dieAfter(limit time.Duration) {
	const monotonic = 1
	event := struct { // a sigevent
		value          uintptr
		signal, notify int32
		_              [52]byte
	}{signal: int32(syscall.SIGKILL)}
	setting := [2]syscall.Timespec{1: syscall.NsecToTimespec(int64(limit))}
	var timer int32
	_, _, errno := syscall.RawSyscall(syscall.SYS_TIMER_CREATE, monotonic, uintptr(unsafe.Pointer(&event)), uintptr(unsafe.Pointer(&timer)))
	if errno == 0 {
		_, _, errno = syscall.RawSyscall6(syscall.SYS_TIMER_SETTIME, uintptr(timer), 0, uintptr(unsafe.Pointer(&setting)), 0, 0, 0)
	}
	if errno != 0 {
		exitAfter(limit)
	}
}
