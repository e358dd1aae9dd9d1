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

// Descendants lists the processes beneath pid, parents first, leaving out those
// that spare accepts and all that is beneath them.
func Descendants(pid int, spare func(pid int) bool) []int {
	childrenOf := children()
	found := []int{pid}
	for i := 0; i < len(found); i++ {
		for _, child := range childrenOf(found[i]) {
			if !spare(child) {
				found = append(found, child)
			}
		}
	}
	return found[1:]
}
