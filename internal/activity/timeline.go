package activity

import (
	"maps"
	"slices"
	"strings"
	"time"
)

// A timeline is what a log's marks come to.
type timeline struct {
	// running counts the calls that have begun and not ended, by key.
	running map[string]int
	// pauses are the stretches in which the agent was there and no call ran, in order.
	pauses []pause
	last   time.Time
}

// A pause that still lasts has a zero end.
type pause struct{ from, to time.Time }

func (t *timeline) paused() bool { return len(t.running) == 0 && len(t.pauses) > 0 }

// runs reports whether the key of a running call starts with prefix.
func (t *timeline) runs(prefix string) bool {
	for call := range t.running {
		if strings.HasPrefix(call, prefix) {
			return true
		}
	}
	return false
}

func (t *timeline) add(mark Mark, key string, at time.Time) {
	from := t.last
	// Files are dated by the wall clock, which may be set back.
	if at = at.Round(0); at.After(t.last) {
		t.last = at
	}
	if mark != Cut || from.IsZero() {
		from = t.last
	}
	wasPaused := t.paused()
	switch mark {
	case Began:
		if t.running == nil {
			t.running = map[string]int{}
		}
		t.running[key]++
	case Ended:
		if t.running[key] > 1 {
			t.running[key]--
		} else {
			delete(t.running, key)
		}
	case Idle, Cut:
		maps.DeleteFunc(t.running, func(call string, _ int) bool { return strings.HasPrefix(call, key) })
	}
	if idle := len(t.running) == 0; idle && !wasPaused {
		t.pauses = append(t.pauses, pause{from: from})
	} else if !idle && wasPaused {
		t.pauses[len(t.pauses)-1].to = t.last
	}
}

// inPause reports whether a file's timestamp certainly falls in a pause.
func (t *timeline) inPause(stamp time.Time) bool {
	next, _ := slices.BinarySearchFunc(t.pauses, stamp, func(p pause, at time.Time) int { return p.from.Compare(at) })
	if next == 0 {
		return false
	}
	end := t.pauses[next-1].to
	return end.IsZero() || latest(stamp).Before(end)
}

// latest returns the last moment that a file's timestamp can stand for. A file's
// clock lags by up to a tick of the kernel's, or on some disks by seconds.
func latest(stamp time.Time) time.Time {
	if stamp.Nanosecond() == 0 {
		return stamp.Add(2 * time.Second)
	}
	return stamp.Add(10 * time.Millisecond)
}
