// Package proc asks the operating system about processes.
package proc

import "iter"

// Info describes a live process.
type Info struct {
	PID, Parent int
	// Start tells the process from an earlier one that had the same PID.
	Start uint64
	// Zombie is set once it has exited, until its parent collects it.
	Zombie bool
	// Stopped is set while it is suspended.
	Stopped bool
}

// Lineage yields the process pid, then its parent, and so on to the root.
func Lineage(pid int) iter.Seq[Info] {
	return func(yield func(Info) bool) {
		for pid > 0 {
			info, ok := Lookup(pid)
			if !ok || !yield(info) {
				return
			}
			pid = info.Parent
		}
	}
}

// Descendants lists the processes beneath pid, parents first.
func Descendants(pid int) []int {
	childrenOf := children()
	found := []int{pid}
	for i := 0; i < len(found); i++ {
		found = append(found, childrenOf(found[i])...)
	}
	return found[1:]
}
