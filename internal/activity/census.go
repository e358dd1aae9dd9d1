package activity

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// A census knows the names in a tree's folders, and when each came or went.
type census struct {
	root string
	list func() []string

	folders []folder
	// moves holds each path's last move since the first count.
	moves map[string]move
}

// A move is a name's coming or going.
type move struct {
	at   time.Time
	came bool
}

type folder struct {
	path string
	// names is sorted. It holds as long as the folder's time is stamp.
	names []string
	stamp time.Time
}

// take counts again, at one system call for a folder that is as it was. It reports
// whether any name came or went, or else that this is the first count.
func (c *census) take() (differs bool) {
	first := c.moves == nil
	if first {
		c.moves, c.folders = map[string]move{}, []folder{{path: c.root}}
		for _, name := range c.list() {
			c.folders = append(c.folders, folder{path: filepath.Join(c.root, name)})
		}
	}
	for i := range c.folders {
		f := &c.folders[i]
		before := f.names
		if at, read := f.reread(); read && !first {
			for _, name := range absent(before, f.names) {
				c.moves[filepath.Join(f.path, name)], differs = move{at: at}, true
			}
			for _, name := range absent(f.names, before) {
				c.moves[filepath.Join(f.path, name)], differs = move{at: at, came: true}, true
			}
		}
	}
	return differs || first
}

// reread brings names up to date if the folder has changed, and returns when that was.
func (f *folder) reread() (at time.Time, read bool) {
	stamp, exists := Changed(f.path)
	if !exists || stamp.Equal(f.stamp) {
		return at, false
	}
	// A second change within one tick of the clock would leave the same stamp.
	if f.stamp = stamp; !latest(stamp).Before(time.Now()) {
		f.stamp = time.Time{}
	}
	f.names = nil
	if dir, err := os.OpenFile(f.path, os.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW, 0); err == nil {
		f.names, _ = dir.Readdirnames(0) // git can't see what this can't
		_ = dir.Close()
	}
	slices.Sort(f.names)
	return Changed(f.path)
}

// absent returns the names that a sorted list lacks.
func absent(names, list []string) (lacking []string) {
	for _, name := range names {
		if _, found := slices.BinarySearch(list, name); !found {
			lacking = append(lacking, name)
		}
	}
	return lacking
}

// moved returns when path or a folder above it was last seen to come, or else to go.
func (c *census) moved(path string, came bool) (last time.Time) {
	for ; c.holds(path); path = filepath.Dir(path) {
		if m := c.moves[path]; m.came == came && m.at.After(last) {
			last = m.at
		}
	}
	return last
}

// went returns when a missing file went. If no count saw that, it was no later than
// the last change of the nearest folder that is left. It is zero outside the tree.
func (c *census) went(path string) time.Time {
	at := c.moved(path, false)
	for at.IsZero() && c.holds(path) {
		path = filepath.Dir(path)
		at, _ = Changed(path)
	}
	return at
}

func (c *census) holds(path string) bool { return strings.HasPrefix(path, c.root+"/") }

// Changed returns when a file last changed. It goes by the inode's time, which no
// program can set. A file that is gone has none.
func Changed(path string) (at time.Time, exists bool) {
	var info unix.Stat_t
	if unix.Lstat(path, &info) != nil {
		return time.Time{}, false
	}
	return time.Unix(info.Ctim.Unix()), true
}
