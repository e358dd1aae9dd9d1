// Package activity records when an agent's tool calls run in a tree, so that a
// file which was saved, moved or deleted between them can be left to the owner.
//
// A [Log] is kept in memory and in a file, so that a new daemon carries on where
// the last stopped. Each line of the file is a version, a [Mark], a time in
// nanoseconds and a key. A call whose end is never told lasts until its agent stops, or
// begins another turn.
//
// A file that exists says when it last changed. One that is gone does not, and nor
// do those in a folder that was renamed. So the tree's folders are compared before
// and after each pause, and what came or went is dated by its folder.
package activity

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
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
	// Cut is [Idle] for calls that were declined or interrupted, nobody knows when.
	// The pause starts at the mark before, so that a doubt goes the owner's way.
	Cut Mark = "cut"
)

// A Log is one tree's record. It is safe for concurrent use, by one process.
type Log struct {
	file string

	mu    sync.Mutex
	calls timeline
	tree  census
}

// Open reads the record in file, of the tree at root. folders lists that tree's
// folders, relative to root, and is called once for each turn of the agent.
func Open(file, root string, folders func() []string) *Log {
	text, _ := os.ReadFile(file) // without it, no turn has begun
	return &Log{file: file, calls: parse(string(text)), tree: census{root: root, list: folders}}
}

func parse(text string) (calls timeline) {
	for line := range strings.Lines(text) {
		fields := strings.SplitN(strings.TrimSuffix(line, "\n"), " ", 4)
		if len(fields) != 4 || fields[0] != version {
			continue
		}
		at, badTime := strconv.ParseInt(fields[2], 10, 64)
		if key, badKey := strconv.Unquote(fields[3]); badTime == nil && badKey == nil {
			calls.add(Mark(fields[1]), key, time.Unix(0, at))
		}
	}
	return calls
}

// Start begins the record, if need be, and marks key as [Idle].
func (l *Log) Start(key string) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.add(Idle, key)
}

// Add records a mark. Before [Log.Start] it does nothing, since a record that began
// in the middle of a turn would say that no call had run.
func (l *Log) Add(mark Mark, key string) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.calls.last.IsZero() {
		return nil
	}
	return l.add(mark, key)
}

// Resume marks as [Cut] the calls whose keys start with thread, if they are left
// from a turn before the one whose keys start with turn.
func (l *Log) Resume(thread, turn string) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.calls.runs(thread) || l.calls.runs(turn) {
		return nil
	}
	return l.add(Cut, thread)
}

func (l *Log) add(mark Mark, key string) error {
	const longestKey = 200
	key, now, wasPaused := key[:min(len(key), longestKey)], time.Now(), l.calls.paused()
	if err := appendTo(l.file, fmt.Appendf(nil, "%s %s %d %q\n", version, mark, now.UnixNano(), key)); err != nil {
		return fmt.Errorf("recording a tool call: %w", err)
	}
	if l.calls.add(mark, key, now); l.calls.paused() && !wasPaused {
		l.tree.take()
	}
	return nil
}

// appendTo does without os.OpenFile, which spends more on the poller than this does in all.
func appendTo(file string, line []byte) error {
	const flags = syscall.O_WRONLY | syscall.O_APPEND | syscall.O_CREAT | syscall.O_CLOEXEC
	fd, err := syscall.Open(file, flags, 0o600)
	if errors.Is(err, fs.ErrNotExist) && os.MkdirAll(filepath.Dir(file), 0o700) == nil {
		fd, err = syscall.Open(file, flags, 0o600)
	}
	if err != nil {
		return err
	}
	_, err = syscall.Write(fd, line)
	return errors.Join(err, syscall.Close(fd))
}

// Last returns when the last mark was added. It is zero if the record has not begun.
func (l *Log) Last() time.Time {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.calls.last
}

// Forget ends the record, so that it says nothing of later changes.
func (l *Log) Forget() {
	l.mu.Lock()
	defer l.mu.Unlock()
	_ = os.Remove(l.file) // there may be none
	l.calls, l.tree = timeline{}, census{root: l.tree.root, list: l.tree.list}
}

// Look reports whether a file may have come or gone in this pause, since the last
// look. Call it before a call begins, and before [Log.Saved].
func (l *Log) Look() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.calls.paused() && l.tree.take()
}

// Saved reports whether the file at an absolute path was last written, moved or
// deleted in a pause.
func (l *Log) Saved(path string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	written, exists := Changed(path)
	if !exists {
		return l.calls.inPause(l.tree.went(path))
	}
	carried := l.tree.moved(filepath.Dir(path), true)
	return l.calls.inPause(written) || carried.After(written) && l.calls.inPause(carried)
}
