// Package activity records when an agent's tool calls run in a tree, so that a
// file which changed between them can be left to the owner.
//
// A [Log] is a file of lines, each a version, a [Mark], a time in nanoseconds and
// a key. It is only appended to, so a new daemon carries on where the last stopped.
// A call whose end is never told lasts until its agent stops.
package activity

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// version starts each line.
const version = "1"

// A Mark says what happened.
type Mark string

// The marks.
const (
	Began Mark = "began" // the call with this key began
	Ended Mark = "ended" // one call with this key ended
	Idle  Mark = "idle"  // every call whose key starts with this one has ended
)

// A Log is the path of one tree's record.
type Log string

// Add records a mark. The zero Log records nothing.
func (l Log) Add(mark Mark, key string, at time.Time) error {
	const longestKey = 200
	// os.OpenFile would spend more on the poller than this does in all.
	const flags = syscall.O_WRONLY | syscall.O_APPEND | syscall.O_CREAT | syscall.O_CLOEXEC
	if l == "" {
		return nil
	}
	fd, err := syscall.Open(string(l), flags, 0o600)
	if errors.Is(err, fs.ErrNotExist) && os.MkdirAll(filepath.Dir(string(l)), 0o700) == nil {
		fd, err = syscall.Open(string(l), flags, 0o600)
	}
	if err == nil {
		_, err = syscall.Write(fd, fmt.Appendf(nil, "%s %s %d %q\n", version, mark, at.UnixNano(), key[:min(len(key), longestKey)]))
		err = errors.Join(err, syscall.Close(fd))
	}
	if err != nil {
		return fmt.Errorf("recording a tool call: %w", err)
	}
	return nil
}

// Last returns when the last mark was added. It is zero if there is no log.
func (l Log) Last() time.Time {
	at, _ := Changed(string(l))
	return at
}

// Forget ends the log, so that it says nothing of later changes.
func (l Log) Forget() { _ = os.Remove(string(l)) } // there may be none

// Pauses are the stretches of time in which an agent was there and no call of its
// ran, in order.
type Pauses []pause

type pause struct{ from, to int64 }

// Pauses reads the log. A missing one has none.
func (l Log) Pauses() Pauses {
	text, _ := os.ReadFile(string(l))
	return parse(string(text))
}

func parse(text string) (pauses Pauses) {
	const forEver = 1<<63 - 1
	open := map[string]int{}
	var last int64
	for line := range strings.Lines(text) {
		mark, at, key, ok := parseLine(line)
		if !ok {
			continue
		}
		at = max(at, last) // two hooks may race, and the clock may be set back
		wasPaused := len(open) == 0 && pauses != nil
		switch mark {
		case Began:
			open[key]++
		case Ended:
			if open[key]--; open[key] <= 0 {
				delete(open, key)
			}
		case Idle:
			for call := range open {
				if strings.HasPrefix(call, key) {
					delete(open, call)
				}
			}
		}
		if len(open) == 0 && !wasPaused {
			pauses = append(pauses, pause{at, forEver})
		} else if len(open) > 0 && wasPaused {
			pauses[len(pauses)-1].to = at
		}
		last = at
	}
	return pauses
}

func parseLine(line string) (mark Mark, at int64, key string, ok bool) {
	fields := strings.SplitN(strings.TrimSuffix(line, "\n"), " ", 4)
	if len(fields) != 4 || fields[0] != version {
		return "", 0, "", false
	}
	at, badTime := strconv.ParseInt(fields[2], 10, 64)
	key, badKey := strconv.Unquote(fields[3])
	return Mark(fields[1]), at, key, badTime == nil && badKey == nil
}

// Holds reports whether a file's timestamp certainly falls in a pause.
func (p Pauses) Holds(stamp time.Time) bool {
	// A file's clock lags by up to a tick of the kernel's, or on some disks by seconds.
	lag := 10 * time.Millisecond
	if stamp.Nanosecond() == 0 {
		lag = 2 * time.Second
	}
	next, _ := slices.BinarySearchFunc(p, stamp.UnixNano(), func(p pause, at int64) int { return cmp.Compare(p.from, at) })
	return next > 0 && stamp.Add(lag).UnixNano() < p[next-1].to
}

// Saved reports whether the file at path last changed in a pause.
func (p Pauses) Saved(path string) bool {
	at, exists := Changed(path)
	return exists && p.Holds(at)
}

// Changed returns when a file last changed. It goes by the inode's time, which no
// program can set. A file that is gone has none.
func Changed(path string) (at time.Time, exists bool) {
	var info unix.Stat_t
	if unix.Lstat(path, &info) != nil {
		return time.Time{}, false
	}
	return time.Unix(info.Ctim.Unix()), true
}
