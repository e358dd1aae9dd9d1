package report

import (
	"fmt"
	"slices"
	"time"
)

// ends keeps the first and the last commands of a series.
type ends struct {
	first, last []Command
	// oldest is the index in last that the next one replaces.
	oldest int
}

func (e *ends) add(c Command) {
	switch {
	case len(e.first) < keptAtEachEnd:
		e.first = append(e.first, c)
	case len(e.last) < keptAtEachEnd:
		e.last = append(e.last, c)
	default:
		e.last[e.oldest], e.oldest = c, (e.oldest+1)%keptAtEachEnd
	}
}

func (e *ends) all() []Command { return slices.Concat(e.first, e.last[e.oldest:], e.last[:e.oldest]) }

// names keeps the first distinct texts, in order.
type names struct {
	list []string
	seen map[string]bool
	// more is set once one had no room.
	more bool
}

// add reports whether it kept name as a new one.
func (n *names) add(name string) bool {
	if n.seen[name] {
		return false
	} else if n.more = len(n.list) == keptNames; n.more {
		return false
	} else if n.seen == nil {
		n.seen = map[string]bool{}
	}
	n.seen[name], n.list = true, append(n.list, name)
	return true
}

func (n *names) sorted() []string {
	list := append([]string{}, n.list...)
	if slices.Sort(list); n.more {
		list = append(list, fmt.Sprintf("(and more than these %d)", keptNames))
	}
	return list
}

// A histogram counts moments of a time whose length is not known yet.
type histogram struct {
	counts [16 * activityParts]int
	// Each count covers 1<<scale nanoseconds.
	scale int
}

func (h *histogram) add(sinceStart time.Duration) {
	for sinceStart>>h.scale >= time.Duration(len(h.counts)) {
		finer := h.counts
		clear(h.counts[:])
		for i, n := range finer {
			h.counts[i/2] += n
		}
		h.scale++
	}
	h.counts[max(0, sinceStart>>h.scale)]++
}

// parts returns the counts in equal parts of the whole time.
func (h *histogram) parts(whole time.Duration) []int {
	parts := make([]int, activityParts)
	for i, n := range h.counts {
		at := float64(i) * float64(int64(1)<<h.scale) / float64(max(1, whole))
		parts[int(min(at*activityParts, activityParts-1))] += n
	}
	return parts
}
