package gate

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A stored is one file of evidence.
type stored struct {
	id   string
	time time.Time
	size int64
}

// Prune keeps whole the newest evidence, as far as it is from after since and fits in
// room bytes. Of the rest it abridges what is cited, by id, and deletes all else.
func (s Store) Prune(since time.Time, room int64, cited map[string]bool) (err error) {
	const block = 4096 // no file takes less
	for _, file := range s.list() {
		path, _ := s.path(file.id) // the list holds valid ids
		switch room -= max(file.size, block); {
		case room >= 0 && file.time.After(since):
		case !cited[file.id]:
			err = errors.Join(err, os.Remove(path))
			_ = os.Remove(filepath.Dir(path)) // unless the tree has more
		case file.size > block:
			err = errors.Join(err, s.abridge(file.id))
		}
	}
	return err
}

// list returns all evidence, newest first.
func (s Store) list() (files []stored) {
	_ = filepath.Walk(string(s), func(_ string, info fs.FileInfo, err error) error {
		if err != nil {
			return nil //nolint:nilerr // what can't be read is not pruned
		}
		if id, ok := strings.CutSuffix(info.Name(), ".json"); ok && validID().MatchString(id) {
			_, when, _ := strings.Cut(id, "-")
			micros, _ := strconv.ParseInt(when, 36, 64)
			files = append(files, stored{id, time.UnixMicro(micros), info.Size()})
		}
		return nil
	})
	slices.SortFunc(files, func(a, b stored) int { return cmp.Or(b.time.Compare(a.time), cmp.Compare(a.id, b.id)) })
	return files
}

func (s Store) abridge(id string) error {
	e, err := s.Load(id)
	if err != nil || e.Abridged {
		return err
	}
	e = e.Brief()
	e.Abridged = true
	return s.Save(e)
}
