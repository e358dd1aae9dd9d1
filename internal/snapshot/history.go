package snapshot

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// historyFolder holds generations of hard links to the repository's objects. A
// generation only grows. A new one starts when git has repacked, so that the
// old packs can go with the last snapshot that needs them.
const historyFolder = "history/"

// generations returns their names, newest first.
func (s *Store) generations() ([]string, error) { return numbered(s.path(historyFolder)) }

// KeepHistory makes the objects behind refs outlast the repository, and returns
// the value for [Content.History]. That is "" if there are no refs, or if the
// objects can neither be linked nor fit in a quarter of the store.
func (t *Tree) KeepHistory(refs []Ref) (generation string, err error) {
	if len(refs) == 0 {
		return "", nil
	}
	s := t.Store
	err = s.locked(func() error {
		s.sweepTemp()
		generations, err := s.generations()
		if err != nil {
			return err
		}
		generation = cmp.Or(append(generations, "1")...)
		now, last := t.stampOf(refs), s.lastStamp(generation)
		if now.Refs == last.Refs && now.Folder == last.Folder {
			return nil
		}
		l := linker{room: s.Limits.Bytes / 4}
		if t.repacked(generation) {
			s.written.Add(ownSize(s.path(historyFolder, generation)))
			n, _ := strconv.Atoi(generation)
			generation = strconv.Itoa(n + 1)
		} else if now.Folder == last.Folder && last.Time.Before(now.Time) { // else the clock was set back
			l.since = last.Time.Add(-settled)
		}
		err = l.repository(t.Repo.CommonDir, s.path(historyFolder, generation))
		s.written.Add(s.Limits.Bytes/4 - l.room)
		if errors.Is(err, errNoRoom) {
			generation = ""
			return nil
		} else if err != nil {
			return err
		}
		text, err := json.Marshal(now)
		return errors.Join(err, s.replace(historyFolder+generation+"/stamp", text))
	})
	if err != nil {
		return "", fmt.Errorf("keeping the repository's commits: %w", err)
	}
	return generation, nil
}

// A stamp says when a generation was last brought up to date, and with what.
type stamp struct {
	Time time.Time `json:"time"`
	// Refs is a hash of the refs, and Folder the inode of the objects' folder.
	Refs   string `json:"refs"`
	Folder uint64 `json:"folder"`
}

func (t *Tree) stampOf(refs []Ref) stamp {
	var st unix.Stat_t
	_ = unix.Stat(t.Repo.CommonDir+"/objects", &st) // linking reports a folder that is missing
	return stamp{time.Now(), Sum(fmt.Append(nil, refs)), st.Ino}
}

// lastStamp returns the zero stamp for a generation that was never completed.
func (s *Store) lastStamp(generation string) (last stamp) {
	if text, err := os.ReadFile(s.path(historyFolder, generation, "stamp")); err != nil || json.Unmarshal(text, &last) != nil {
		return stamp{}
	}
	return last
}

func (t *Tree) repacked(generation string) bool {
	ours, _ := namesIn(t.Store.path(historyFolder, generation, "objects/pack"))
	theirs, _ := namesIn(filepath.Join(t.Repo.CommonDir, "objects/pack"))
	return slices.ContainsFunc(ours, func(name string) bool { return !slices.Contains(theirs, name) })
}

var errNoRoom = errors.New("no room for a copy")

// A linker hard-links files, or copies them while it has room.
type linker struct {
	room int64
	// since spares it the folders that have not changed since then.
	since time.Time
}

// repository gives the git folder to the objects of the git folder from.
func (l *linker) repository(from, to string) error {
	folders, err := namesIn(from + "/objects")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(to+"/objects/info", 0o700); err != nil {
		return err
	}
	// Loose objects come first: a repack meanwhile moves them into a pack.
	folders = slices.DeleteFunc(folders, func(name string) bool { return len(name) != 2 })
	for _, folder := range append(folders, "pack") {
		if err := l.folder(from+"/objects/"+folder, to+"/objects/"+folder); err != nil {
			return err
		}
	}
	return errors.Join(l.file(from+"/shallow", to+"/shallow"), l.file(from+"/objects/info/alternates", to+"/objects/info/alternates"))
}

func (l *linker) folder(from, to string) error {
	var st unix.Stat_t
	if unix.Lstat(from, &st) == nil && time.Unix(st.Ctim.Unix()).Before(l.since) {
		return nil
	}
	names, err1 := namesIn(from)
	present, err2 := namesIn(to)
	if err := errors.Join(err1, err2, os.MkdirAll(to, 0o700)); err != nil {
		return err
	}
	slices.Sort(present)
	for _, name := range names {
		_, linked := slices.BinarySearch(present, name)
		if linked || strings.Contains(name, "tmp") || strings.HasPrefix(name, "multi-pack-index") || strings.HasSuffix(name, ".keep") {
			continue
		}
		if err := l.file(from+"/"+name, to+"/"+name); err != nil {
			return err
		}
	}
	return nil
}

// file passes over anything but a regular file, and overwrites nothing.
func (l *linker) file(from, to string) error {
	info, err := os.Lstat(from)
	if err != nil || !info.Mode().IsRegular() {
		return nil // git has just packed or pruned it
	}
	if err := os.Link(from, to); err == nil || errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrExist) {
		return nil
	}
	if info.Size() > l.room {
		return errNoRoom
	}
	l.room -= info.Size()
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	copied, err := os.CreateTemp(filepath.Dir(to), "tmp")
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, source)
	if err := errors.Join(err, copied.Sync(), copied.Close()); err != nil {
		return errors.Join(err, os.Remove(copied.Name()))
	}
	return os.Rename(copied.Name(), to)
}
