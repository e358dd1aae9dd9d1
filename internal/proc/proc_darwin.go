package proc

import (
	"os"

	"golang.org/x/sys/unix"
)

// Lookup describes the process pid, if there is one.
func Lookup(pid int) (Info, bool) {
	k, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return Info{}, false
	}
	const stopped, zombie = 4, 5 // SSTOP, SZOMB
	return Info{
		PID: pid, Parent: int(k.Eproc.Ppid), Start: uint64(k.Proc.P_starttime.Nano()),
		Zombie: k.Proc.P_stat == zombie, Stopped: k.Proc.P_stat == stopped,
	}, true
}

// children returns a function that lists a process's children.
func children() func(pid int) []int {
	byParent := map[int][]int{}
	all, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	for _, k := range all {
		byParent[int(k.Eproc.Ppid)] = append(byParent[int(k.Eproc.Ppid)], int(k.Proc.P_pid))
	}
	return func(pid int) []int { return byParent[pid] }
}

// Restricted reports whether this process is in an agent's sandbox. macOS has no
// public way to ask, so it goes by the variables that those sandboxes set.
func Restricted() bool { return os.Getenv("CODEX_SANDBOX") != "" || os.Getenv("SANDBOX_RUNTIME") != "" }

// AdoptOrphans does nothing: macOS gives every orphan to launchd.
func AdoptOrphans() error { return nil }

// Peer returns the process and user at the other end of a unix socket.
func Peer(fd int) (pid, uid int, err error) {
	cred, err := unix.GetsockoptXucred(fd, unix.SOL_LOCAL, unix.LOCAL_PEERCRED)
	if err != nil {
		return 0, 0, err
	}
	pid, err = unix.GetsockoptInt(fd, unix.SOL_LOCAL, unix.LOCAL_PEERPID)
	return pid, int(cred.Uid), err
}
