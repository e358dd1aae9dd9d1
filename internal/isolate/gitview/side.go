package gitview

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// errBusy says that git is changing a file at this moment.
var errBusy = errors.New("git holds its lock")

// A side is the host's git folder or its private twin. The sandbox can put
// anything in the twin, so no name leads out of it, and only regular files count.
type side struct{ *os.Root }

// A stamp tells one version of a file from another. The zero stamp is no file.
type stamp struct {
	inode          uint64
	size, modified int64
}

func stampOf(info fs.FileInfo) stamp {
	return stamp{info.Sys().(*syscall.Stat_t).Ino, info.Size(), info.ModTime().UnixNano()}
}

func (s stamp) exists() bool { return s != stamp{} }

func (s side) path(name string) string { return filepath.Join(s.Name(), name) }

func (s side) stamp(name string) stamp {
	info, err := s.Lstat(name)
	if err != nil {
		return stamp{}
	}
	return stampOf(info)
}

// create makes a folder, and opens it.
func (s side) create(name string) (side, error) {
	if err := s.MkdirAll(name, 0o777); err != nil {
		return side{}, err
	}
	root, err := s.OpenRoot(name)
	return side{root}, err
}

// holds reports whether the open folder is still the one at name.
func (s side) holds(name string, open side) bool {
	info, err := s.Lstat(name)
	if err != nil {
		return !errors.Is(err, fs.ErrNotExist)
	}
	return stampOf(info).inode == open.stamp(".").inode
}

// A version is a file as it was when opened. With no reader, there was no file.
type version struct {
	io.ReadCloser
	stamp
}

func (s side) open(name string) (version, error) {
	file, err := s.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return version{}, nil
	} else if err != nil {
		return version{}, err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = fmt.Errorf("%s is not a regular file", name)
	}
	if err != nil {
		return version{}, errors.Join(err, file.Close())
	}
	return version{file, stampOf(info)}, nil
}

func (v version) close() {
	if v.ReadCloser != nil {
		v.Close()
	}
}

// with returns the version with another content. Close the original.
func (v version) with(text []byte) version {
	return version{io.NopCloser(bytes.NewReader(text)), v.stamp}
}

// maxText bounds the files that are read into memory: configs, to-do lists, reflogs.
const maxText = 256 << 20

// text reads the version. No file reads as empty.
func (v version) text() ([]byte, error) {
	if v.ReadCloser == nil {
		return nil, nil
	}
	if v.size > maxText {
		return nil, fmt.Errorf("a git file of %d bytes is past the limit of %d", v.size, maxText)
	}
	return io.ReadAll(io.LimitReader(v, maxText))
}

func (s side) read(name string) ([]byte, error) {
	v, err := s.open(name)
	if err != nil {
		return nil, err
	}
	defer v.close()
	return v.text()
}

// replace puts v in the place of name as git would, provided that name is still
// at the stamp was. It keeps v's time, by which git judges an index's entries.
func (s side) replace(name string, was stamp, v version) (stamp, error) {
	if !was.exists() && !v.exists() {
		return was, nil
	}
	if dir := path.Dir(name); dir != "." {
		if err := s.MkdirAll(dir, 0o777); err != nil {
			return was, err
		}
	}
	lockName := name + ".lock"
	lock, err := s.OpenFile(lockName, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return was, fmt.Errorf("%s: %w", s.path(name), errBusy)
	} else if err != nil {
		return was, err
	}
	if v.exists() {
		_, err = io.Copy(lock, v.ReadCloser)
	}
	err = errors.Join(err, lock.Close())
	if err == nil && s.stamp(name) != was {
		err = fmt.Errorf("%s: %w", s.path(name), errBusy)
	}
	switch {
	case err != nil:
	case v.exists():
		_ = s.Chtimes(lockName, time.Time{}, time.Unix(0, v.modified)) // a later time is only slower
		now := s.stamp(lockName)
		if err = s.Rename(lockName, name); err == nil {
			return now, nil
		}
	case was.exists():
		err = s.Remove(name)
	}
	_ = s.Remove(lockName)
	if err != nil {
		return was, err
	}
	s.removeEmpty(path.Dir(name))
	return stamp{}, nil
}

// removeEmpty removes the empty folders that git would. It takes rebase-merge for a
// rebase in progress, and refs/heads/a is in the way of a branch of that name.
func (s side) removeEmpty(dir string) {
	for (transient(dir) || strings.Count(dir, "/") >= 2) && s.Remove(dir) == nil {
		dir = path.Dir(dir)
	}
}

func (s side) entries(dir string) []fs.DirEntry {
	file, err := s.OpenFile(dir, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return nil
	}
	defer file.Close()
	entries, _ := file.ReadDir(-1) // what was read is used
	return entries
}

// subfolders lists the folders in dir, with dir in their names.
func (s side) subfolders(dir string) []string {
	if info, err := s.Lstat(dir); err != nil || !info.IsDir() {
		return nil
	}
	var names []string
	for _, entry := range s.entries(dir) {
		if entry.IsDir() {
			names = append(names, path.Join(dir, entry.Name()))
		}
	}
	return names
}

// submodules lists the git folders beneath dir. A submodule's name may have slashes.
func (s side) submodules(dir string) []string {
	var names []string
	for _, name := range s.subfolders(dir) {
		if s.stamp(name + "/HEAD").exists() {
			names = append(names, name)
		} else {
			names = append(names, s.submodules(name)...)
		}
	}
	return names
}
