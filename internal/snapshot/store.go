package snapshot

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"
)

// Limits bound a store.
type Limits struct {
	// Bytes and Snapshots bound the whole. One snapshot may take half of Bytes.
	Bytes     int64
	Snapshots int
	// File is the size of the largest file that is saved.
	File int64
}

// DefaultLimits are the limits of a store from [Open].
var DefaultLimits = Limits{Bytes: 2 << 30, Snapshots: 1000, File: 100 << 20}

// A Store holds the snapshots of all the worktrees of one repository. Several
// goroutines and processes may use it at once.
type Store struct {
	Limits Limits
	dir    string
	mu     sync.Mutex
	// written counts the bytes added since the usage file was brought up to date.
	written atomic.Int64
	// unsynced holds the names of the files and folders that were changed under the lock.
	unsynced sync.Map
}

// Open returns the store in dir, which is made when it is first written to.
func Open(dir string) *Store { return &Store{Limits: DefaultLimits, dir: dir} }

func (s *Store) path(name ...string) string {
	return filepath.Join(append([]string{s.dir}, name...)...)
}

// storage returns go-git's view of the store, for one goroutine.
func (s *Store) storage() *filesystem.Storage {
	return filesystem.NewStorage(osfs.New(s.dir), cache.NewObjectLRU(cache.MiByte))
}

// locked runs change with the store made, and to itself.
func (s *Store) locked(change func() error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.create(); err != nil {
		return err
	}
	lock := flock.New(s.path("lock"))
	if err := lock.Lock(); err != nil {
		return fmt.Errorf("locking the snapshot store: %w", err)
	}
	defer lock.Close()
	defer s.unsynced.Clear()
	return change()
}

// sync waits until what was written under the lock is on disk. The calls overlap, so
// that the file system can serve many with one commit of its journal. No order is
// needed: the command that a snapshot is for starts only afterwards, and a reader
// checks what it reads.
func (s *Store) sync() error {
	var group errgroup.Group
	group.SetLimit(32)
	for name := range s.unsynced.Range {
		group.Go(func() error { return syncFile(s.path(name.(string))) })
	}
	return group.Wait()
}

func syncFile(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	// Some file systems can't sync a folder.
	if err := file.Sync(); !errors.Is(err, syscall.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}

// changed notes a file for [Store.sync], with the folder that names it.
func (s *Store) changed(name string) {
	s.unsynced.Store(name, true)
	s.unsynced.Store(filepath.Dir(name), true)
}

func (s *Store) create() error {
	if _, err := os.Stat(s.path("HEAD")); err == nil {
		return nil
	}
	for _, folder := range []string{"objects", snapshotRefs, "pins", "tmp"} {
		if err := os.MkdirAll(s.path(folder), 0o700); err != nil {
			return fmt.Errorf("making the snapshot store: %w", err)
		}
	}
	if err := errors.Join(syncFile(s.path("refs")), syncFile(s.dir), syncFile(filepath.Dir(s.dir))); err != nil {
		return fmt.Errorf("making the snapshot store: %w", err)
	}
	return s.replace("HEAD", []byte("ref: refs/heads/none\n"))
}

// replace writes one of the store's files in one step.
func (s *Store) replace(name string, data []byte) error {
	temp := s.path("tmp", rand.Text())
	if err := os.WriteFile(temp, data, 0o600); err != nil {
		_ = os.Remove(temp) // it may not have been made
		return err
	}
	s.changed(name)
	return os.Rename(temp, s.path(name))
}

// TempDir makes a folder for scratch files, out of an agent's reach. The
// caller removes it; the store does if the caller dies.
func (s *Store) TempDir() (string, error) {
	if err := s.create(); err != nil {
		return "", err
	}
	return os.MkdirTemp(s.path("tmp"), "")
}

// key returns the secret behind the hashes of forbidden paths.
func (s *Store) key() ([]byte, error) {
	key, err := os.ReadFile(s.path("key"))
	if !errors.Is(err, fs.ErrNotExist) {
		return key, err
	}
	dir, err := s.TempDir()
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if err := os.WriteFile(dir+"/key", []byte(rand.Text()), 0o600); err != nil {
		return nil, err
	}
	if err := syncFile(dir + "/key"); err != nil { // an empty key would hide nothing
		return nil, err
	}
	if err := os.Link(dir+"/key", s.path("key")); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	return os.ReadFile(s.path("key"))
}

// numbered lists a folder whose names are numbers, highest first.
func numbered(dir string) ([]string, error) {
	names, err := namesIn(dir)
	names = slices.DeleteFunc(names, func(name string) bool { return name[0] < '0' || name[0] > '9' })
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(b, a)) })
	return names, err
}

// namesIn lists a folder, which need not exist.
func namesIn(dir string) ([]string, error) {
	folder, err := os.Open(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer folder.Close()
	return folder.Readdirnames(0)
}
