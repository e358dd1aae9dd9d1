package execwatch

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"
)

// notification is the kernel's struct seccomp_notif.
type notification struct {
	id           uint64
	pid, _       uint32
	number, arch uint32
	_            uint64
	args         [6]uint64
}

// response is the kernel's struct seccomp_notif_resp.
type response struct {
	id    uint64
	_     int64
	errno int32
	flags uint32
}

type server struct {
	listener int
	judge    Judge
	remove   Remover
	// first is the mount namespace of the first exec.
	first     string
	firstOnce sync.Once
	// refused is the latest refusal. A search along PATH tries one program under
	// several names, and should be told once.
	refused atomic.Pointer[Exec]
	loops   sync.WaitGroup
}

// Serve answers the execs behind a descriptor from [Install], until every watched
// process has ended. Then it closes the descriptor. remove may be nil if the watch
// holds no removals.
func Serve(listener int, judge Judge, remove Remover) {
	defer unix.Close(listener)
	// Since Linux 6.6 the caller can hand its processor straight to us, and we hand it back.
	_ = unix.IoctlSetInt(listener, unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
	s := &server{listener: listener, judge: judge, remove: remove}
	s.loops.Go(s.loop)
	s.loops.Wait()
}

// loop answers execs one at a time, which is quickest. When one takes long, as a
// snapshot may, a new loop takes over so that the others don't wait.
func (s *server) loop() {
	var memory memory
	shift := shift{relieve: func() { s.loops.Go(s.loop) }}
	for over := false; !over; over = shift.end() {
		n, ok := s.receive()
		if !ok {
			return
		}
		shift.begin()
		reply := s.answer(&n, &memory)
		_ = s.ioctl(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&reply)) // fails if the caller was killed
	}
}

func (s *server) receive() (n notification, ok bool) {
	for {
		ready := []unix.PollFd{{Fd: int32(s.listener), Events: unix.POLLIN}}
		if _, err := unix.Poll(ready, -1); err != nil {
			continue // interrupted, or short of memory for now
		}
		if ready[0].Revents&(unix.POLLHUP|unix.POLLNVAL) != 0 {
			return n, false
		}
		if s.ioctl(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&n)) == nil {
			return n, true
		}
	}
}

func (s *server) answer(n *notification, memory *memory) response {
	c, pointerSize := identify(n)
	memory.open(int(n.pid), pointerSize)
	defer memory.close()
	s.firstOnce.Do(func() { s.first = n.process().link("/ns/mnt") })
	if c == execve || c == execveat {
		if errno := s.decide(n, c, memory); errno != 0 {
			return response{id: n.id, errno: -int32(errno)}
		}
	} else if s.first == "" || n.process().link("/ns/mnt") != s.first {
		return response{id: n.id, errno: -int32(s.removeFor(n, c, memory))}
	}
	return response{id: n.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
}

// waits reports whether the caller is still there. If not, what was read may be another's.
func (s *server) waits(n *notification) bool {
	return s.ioctl(unix.SECCOMP_IOCTL_NOTIF_ID_VALID, unsafe.Pointer(&n.id)) == nil
}

// decide returns the error that an exec fails with, or 0 to let it go on.
func (s *server) decide(n *notification, c call, memory *memory) unix.Errno {
	exec, err := read(n, c, memory)
	switch {
	case errors.Is(err, errNoProgram):
		return 0
	case errors.Is(err, unix.E2BIG):
		return unix.E2BIG
	case !s.waits(n):
		return unix.EPERM
	case err != nil:
		exec = &Exec{PID: int(n.pid), Unreadable: err}
	}
	if last := s.refused.Load(); last != nil && last.PID == exec.PID && last.Real == exec.Real && slices.Equal(last.Argv, exec.Argv) {
		return unix.EPERM
	}
	allow, message := s.judge(exec)
	if allow && exec.Unreadable == nil {
		return 0
	}
	s.refused.Store(exec)
	tell(exec.PID, message+"\n")
	return unix.EPERM
}

func (s *server) ioctl(request uintptr, arg unsafe.Pointer) error {
	for {
		switch _, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(s.listener), request, uintptr(arg)); errno {
		case 0:
			return nil
		case unix.EINTR:
		default:
			return fmt.Errorf("seccomp listener: %w", errno)
		}
	}
}

// tell writes to a process's stderr, or to our own if that is out of reach.
func tell(pid int, message string) {
	fd, err := borrowStderr(pid)
	if err != nil {
		// Containers forbid borrowing. Opening it again works for all but sockets.
		fd, err = unix.Open("/proc/"+strconv.Itoa(pid)+"/fd/2", unix.O_WRONLY|unix.O_APPEND|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	}
	if err != nil {
		fd = unix.Stderr
	} else {
		defer unix.Close(fd)
	}
	_, _ = unix.Write(fd, []byte(message))
}

func borrowStderr(pid int) (int, error) {
	process, err := unix.PidfdOpen(pid, 0)
	if err != nil {
		return -1, err
	}
	defer unix.Close(process)
	return unix.PidfdGetfd(process, unix.Stderr, 0)
}
