package isolate

import (
	"bufio"
	"encoding/gob"
	"io/fs"
	"iter"
	"os"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/google/renameio/v2"
)

// A listing is what a folder held when it had this stamp.
type listing struct {
	Stamp folderStamp
	// Entries holds, for each entry, its kind, its name and a slash.
	Entries string
}

// A folderStamp changes with each entry that is added, removed or renamed. No
// program can set it back.
type folderStamp struct {
	Device, Inode uint64
	// Changed is the time of the inode's last change, in nanoseconds.
	Changed int64
}

// An entryKind tells apart the entries that a search treats differently.
type entryKind byte

const (
	folderEntry entryKind = 'd'
	socketEntry entryKind = 's'
	otherEntry  entryKind = 'f'
)

// entries yields the name and kind of each entry.
func (l listing) entries() iter.Seq2[string, entryKind] {
	return func(yield func(string, entryKind) bool) {
		for entry := range strings.SplitSeq(l.Entries, "/") {
			if entry == "" || !yield(entry[1:], entryKind(entry[0])) {
				return
			}
		}
	}
}

// A lister lists folders. Reading them is most of the time that a sandbox takes to
// start in a large tree, so it remembers those that have not changed since the last
// one. list is safe for concurrent use.
type lister struct {
	file   string
	before map[string]listing
	// settled is the time before which a change is sure to differ in its stamp from any later one.
	settled int64

	mu    sync.Mutex
	after map[string]listing
	// learnt is the size of the listings in after that before lacks.
	learnt int
	// reliable holds, by device, whether stamps can be relied on there.
	reliable map[uint64]bool
}

// listingsFile is where in the state folder a lister's memory is. It ends in the format's version.
const listingsFile = "listings.1"

func newLister(file string) *lister {
	const coarsestClock = 2 * time.Second
	l := &lister{file: file, settled: time.Now().Add(-coarsestClock).UnixNano(), after: map[string]listing{}, reliable: map[uint64]bool{}}
	if stored, err := os.Open(file); err == nil {
		defer stored.Close()
		if gob.NewDecoder(bufio.NewReader(stored)).Decode(&l.before) != nil {
			l.before = nil
		}
	}
	return l
}

// list returns what dir holds, unsorted, or nothing if it can't be read. One that is
// closed to its own owner is opened first, since the sandbox could do that too, and
// find a secret that was missed.
func (l *lister) list(dir string) listing {
	const listAndEnter = 0o500
	info, err := os.Lstat(dir)
	if err != nil || !info.IsDir() {
		return listing{}
	}
	if info.Mode()&listAndEnter != listAndEnter {
		_ = os.Chmod(dir, info.Mode()|listAndEnter) // another user's stays closed, to the sandbox as well
	}
	stamp := stampOf(info)
	now, known := l.before[dir]
	if known = known && now.Stamp == stamp; !known {
		now.Stamp = stamp
		if now.Entries, err = readEntries(dir); err != nil {
			return now // what was read is used
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if _, asked := l.reliable[stamp.Device]; !asked {
		l.reliable[stamp.Device] = keepsStamps(dir)
	}
	if l.reliable[stamp.Device] && stamp.Changed < l.settled {
		if l.after[dir] = now; !known {
			l.learnt += len(now.Entries)
		}
	}
	return now
}

func readEntries(dir string) (string, error) {
	// os.Open would spend five more system calls on finding that a folder can't be polled.
	fd, err := syscall.Open(dir, syscall.O_RDONLY|syscall.O_DIRECTORY|syscall.O_CLOEXEC, 0)
	if err == syscall.EINTR { //nolint:errorlint // a bare errno
		return readEntries(dir)
	} else if err != nil {
		return "", err
	}
	file := os.NewFile(uintptr(fd), dir)
	defer file.Close()
	entries, err := file.ReadDir(-1)
	var text []byte
	for _, entry := range entries {
		kind := otherEntry
		if entry.IsDir() {
			kind = folderEntry
		} else if entry.Type()&fs.ModeSocket != 0 {
			kind = socketEntry
		}
		text = append(append(append(text, byte(kind)), entry.Name()...), '/')
	}
	return string(text), err
}

// save stores the listings, if that saves the next sandbox more time than it takes.
func (l *lister) save() {
	const worthSaving = 64 << 10
	if l.learnt < worthSaving {
		return
	}
	file, err := renameio.NewPendingFile(l.file, renameio.WithPermissions(0o600))
	if err != nil {
		return
	}
	defer file.Cleanup() //nolint:errcheck // nothing is left once it is in place
	if gob.NewEncoder(file).Encode(l.after) == nil {
		_ = file.CloseAtomicallyReplace() // without it, the next search only takes longer
	}
}
