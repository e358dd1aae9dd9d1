package proc

import (
	"bytes"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// Lookup describes the process pid, if there is one.
func Lookup(pid int) (Info, bool) {
	fd, err := unix.Open("/proc/"+strconv.Itoa(pid)+"/stat", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return Info{}, false
	}
	defer unix.Close(fd)
	var buf [1024]byte
	n, err := unix.Read(fd, buf[:])
	if err != nil {
		return Info{}, false
	}
	// The fields are counted from the end of the name, which may hold anything.
	const stateField, parentField, startField = 0, 1, 19
	fields := strings.Fields(string(buf[bytes.LastIndexByte(buf[:n], ')')+1 : n]))
	if len(fields) <= startField {
		return Info{}, false
	}
	info := Info{PID: pid, Zombie: fields[stateField] == "Z", Stopped: fields[stateField] == "T"}
	info.Parent, _ = strconv.Atoi(fields[parentField])
	info.Start, _ = strconv.ParseUint(fields[startField], 10, 64)
	return info, true
}

// children returns a function that lists a process's children.
func children() func(pid int) []int {
	if _, err := os.Stat("/proc/thread-self/children"); err != nil {
		return childrenByScan()
	}
	return func(pid int) (found []int) {
		tasks := "/proc/" + strconv.Itoa(pid) + "/task/"
		threads, _ := os.ReadDir(tasks) // the process may have gone
		for _, thread := range threads {
			list, _ := os.ReadFile(tasks + thread.Name() + "/children")
			for field := range strings.FieldsSeq(string(list)) {
				if child, err := strconv.Atoi(field); err == nil {
					found = append(found, child)
				}
			}
		}
		return found
	}
}

// childrenByScan serves kernels built without the children files.
func childrenByScan() func(pid int) []int {
	byParent := map[int][]int{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if info, ok := Lookup(pid); ok {
				byParent[info.Parent] = append(byParent[info.Parent], pid)
			}
		}
	}
	return func(pid int) []int { return byParent[pid] }
}

// Restricted reports whether this process can't gain privileges, which holds in
// every Linux sandbox that a plain user can make.
func Restricted() bool {
	flag, err := unix.PrctlRetInt(unix.PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0)
	return err == nil && flag == 1
}

// AdoptOrphans makes this process the parent of any descendant that loses its own.
func AdoptOrphans() error { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

// Peer returns the process and user at the other end of a unix socket.
func Peer(fd int) (pid, uid int, err error) {
	cred, err := unix.GetsockoptUcred(fd, unix.SOL_SOCKET, unix.SO_PEERCRED)
	if err != nil {
		return 0, 0, err
	}
	return int(cred.Pid), int(cred.Uid), nil
}
