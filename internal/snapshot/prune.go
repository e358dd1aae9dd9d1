package snapshot

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/storage/filesystem"
)

// Unpin lets a pinned snapshot be pruned like any other.
func (s *Store) Unpin(id string) error {
	if err := os.Remove(s.path("pins", filepath.Base(id))); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// UnpinAbandoned unpins the snapshots that have been pinned for over a day and are
// not among open. A process that was killed leaves such pins behind.
func (s *Store) UnpinAbandoned(open []string) error {
	pins, err := namesIn(s.path("pins"))
	for _, id := range pins {
		if info, bad := os.Stat(s.path("pins", id)); bad == nil && time.Since(info.ModTime()) > abandoned && !slices.Contains(open, id) {
			err = errors.Join(err, s.Unpin(id))
		}
	}
	return err
}

// abandoned is the age at which a pin or a scratch file is taken to be forgotten.
const abandoned = 24 * time.Hour

// keepWithinLimits adds what was written to the running total, and prunes when
// that or the count of snapshots is over the limit.
func (s *Store) keepWithinLimits(count int) error {
	file, err := os.OpenFile(s.path("usage"), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	text, _ := io.ReadAll(file)
	usage, err := strconv.ParseInt(string(text), 10, 64)
	unknown := err != nil && count > 1 // a new store has no total, and a power cut may leave none
	if usage += s.written.Swap(0); unknown || usage > s.Limits.Bytes || count > s.Limits.Snapshots {
		if usage, err = s.prune(); err != nil {
			return err
		}
	}
	// In place, since ext4 starts to write a file out when it replaces another.
	total := fmt.Appendf(nil, "%019d", usage)
	_, err = file.WriteAt(total, 0)
	return errors.Join(err, file.Truncate(int64(len(total))))
}

// holdings is the files that some snapshots need, by name in the store, with
// their sizes.
type holdings map[string]int64

// prune drops the oldest snapshots until the store is a quarter below its
// limits, and returns its size. It spares the newest, the newest that holds the
// repository's commits, and those that are pinned.
func (s *Store) prune() (int64, error) {
	ids, err1 := s.ids()
	pins, err2 := namesIn(s.path("pins"))
	if err := errors.Join(err1, err2); err != nil {
		return 0, err
	}
	storage := s.storage()
	kept := holdings{}
	var size int64
	var count int
	spared := append(pins, ids[0])
	if i := slices.IndexFunc(ids, func(id string) bool {
		summary, _ := s.summary(storage, id) // a damaged one holds none
		return summary.History != ""
	}); i >= 0 {
		spared = append(spared, ids[i])
	}
	full := false
	for i, id := range slices.Concat(spared, ids) {
		isSpared := i < len(spared)
		if !isSpared && slices.Contains(spared, id) {
			continue
		}
		more, extra := s.needs(storage, id, kept)
		full = full || !isSpared && (size+extra > s.Limits.Bytes/4*3 || count >= s.Limits.Snapshots*3/4)
		if !full {
			maps.Copy(kept, more)
			size, count = size+extra, count+1
		} else if err := os.Remove(s.path(snapshotRefs, id)); err != nil {
			return 0, err
		}
	}
	return size, s.sweep(storage, kept)
}

// needs returns what a snapshot holds beyond what is kept, and its size. One
// that is damaged holds what can still be found.
func (s *Store) needs(storage *filesystem.Storage, id string, kept holdings) (more holdings, size int64) {
	more = holdings{}
	commit, err := s.commit(storage, id)
	if err != nil {
		return more, 0
	}
	names := []string{objectName(commit.Hash.String()), objectName(commit.TreeHash.String())}
	if tree, err := commit.Tree(); err == nil {
		for _, entry := range tree.Entries {
			names = append(names, objectName(entry.Hash.String()))
		}
	}
	if summary, err := s.summary(storage, id); err == nil && summary.History != "" {
		names = append(names, historyFolder+summary.History)
	}
	for _, name := range names {
		if _, ok := kept[name]; !ok {
			more[name] = ownSize(s.path(name))
			size += more[name]
		}
	}
	return more, size
}

// ownSize returns the space that deleting path would free. A hard link to an
// object of the repository frees none.
func ownSize(path string) (size int64) {
	_ = filepath.Walk(path, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() && info.Sys().(*syscall.Stat_t).Nlink == 1 {
			size += onDisk(info.Size())
		}
		return nil
	})
	return size
}

// sweep deletes what no snapshot needs.
func (s *Store) sweep(storage *filesystem.Storage, kept holdings) error {
	errs := []error{storage.ForEachObjectHash(func(id plumbing.Hash) error {
		if _, ok := kept[objectName(id.String())]; ok {
			return nil
		}
		return storage.DeleteLooseObject(id)
	})}
	generations, err := s.generations()
	for _, name := range generations[min(1, len(generations)):] {
		if _, ok := kept[historyFolder+name]; !ok {
			errs = append(errs, os.RemoveAll(s.path(historyFolder, name)))
		}
	}
	return errors.Join(append(errs, err)...)
}

// sweepTemp deletes the scratch files of processes that died.
func (s *Store) sweepTemp() {
	entries, _ := os.ReadDir(s.path("tmp"))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > abandoned {
			_ = os.RemoveAll(s.path("tmp", entry.Name())) // the next sweep tries again
		}
	}
}
