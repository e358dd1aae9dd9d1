package classify

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"

	"agentrelay/classify/action"
	"agentrelay/classify/tool"
)

// onDisk returns where on this machine's disk a path leads, if that is known.
// What is under /proc would describe our process and not the command's.
func (e *evaluator) onDisk(name string) (string, bool) {
	e.chargeLinks(name)
	name = e.files.follow(name, true)
	return name, !e.remote && !hasHole(name) && !strings.HasPrefix(name, "/proc/") && !isStream(name)
}

func (e *evaluator) statDisk(name string) (fs.FileInfo, bool) {
	name, ok := e.onDisk(name)
	if !ok {
		return nil, false
	}
	info, err := os.Stat(name)
	return info, err == nil
}

// readDisk returns up to limit bytes of a regular file that is neither hidden
// nor larger than maxFile. From the first NUL on, the content is a hole.
func (e *evaluator) readDisk(name string, limit int64) (string, bool) {
	info, ok := e.statDisk(name)
	if !ok || !info.Mode().IsRegular() || info.Size() > maxFile {
		return "", false
	}
	name, _ = e.onDisk(name)
	size := min(limit, info.Size())
	if int(size) > e.budget.bytes/4 || e.request.Hidden != nil && e.request.Hidden(name) {
		return "", false
	}
	e.charge(int(size))
	f, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // it may just have become a FIFO
	if err != nil {
		return "", false
	}
	defer f.Close()
	data := make([]byte, size)
	if _, err := io.ReadFull(f, data); err != nil {
		return "", false
	}
	if end := bytes.IndexByte(data, 0); end >= 0 {
		return string(data[:end]) + action.Unknown, true
	}
	return string(data), true
}

// listDisk lists a folder in order, unless that would pass maxEntries.
func (e *evaluator) listDisk(name string) ([]tool.Entry, bool) {
	name, ok := e.onDisk(name)
	if !ok || e.files.listed > maxEntries {
		return nil, false
	}
	dir, err := os.OpenFile(name, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return nil, false
	}
	defer dir.Close()
	found, _ := dir.ReadDir(maxEntries + 1 - e.files.listed)
	if e.files.listed += len(found) + 1; e.files.listed > maxEntries {
		return nil, false
	}
	entries := make([]tool.Entry, len(found))
	for i, entry := range found {
		entries[i] = tool.Entry{Name: entry.Name(), Type: entry.Type()}
	}
	slices.SortFunc(entries, byName)
	return entries, true
}

func isLink(name string) bool {
	info, err := os.Lstat(name)
	return err == nil && info.Mode()&fs.ModeSymlink != 0
}
