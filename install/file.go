package install

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/google/renameio/v2"
)

// longestRead is more than any file that this package writes.
const longestRead = 1 << 20

// readSmall returns a regular file's text and mode. Anything else, and a file too
// large to be ours, reads as missing.
func readSmall(path string) (text string, mode fs.FileMode, ok bool) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return "", 0, false
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() || info.Size() > longestRead {
		return "", 0, false
	}
	data := make([]byte, info.Size())
	_, err = io.ReadFull(file, data)
	return string(data), info.Mode().Perm(), err == nil
}

// wantFile returns the step, if one is needed, that gives path this text and mode.
func wantFile(what, path, text string, mode fs.FileMode) []step {
	if have, haveMode, ok := readSmall(path); ok && have == text && haveMode&0o700 == mode&0o700 {
		return nil
	}
	return []step{{what, func() error { return writeFile(path, []byte(text), mode) }}}
}

// writeFile replaces path in one move. It does not wait for the disk: whatever a
// crash loses, [Ensure] writes again.
func writeFile(path string, data []byte, mode fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	// A child forked meanwhile would hold the file open, and it could not be run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	temp := fmt.Sprintf("%s.%d.new", path, os.Getpid())
	defer os.Remove(temp)
	if err := os.WriteFile(temp, data, mode); err != nil {
		return err
	}
	return os.Rename(temp, path)
}

// wantLink returns the step, if one is needed, that makes path a link to target.
func wantLink(what, path, target string) []step {
	if linksTo(path, target) {
		return nil
	}
	return []step{{what, func() error {
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		return renameio.Symlink(target, path)
	}}}
}

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}

func linksTo(path, target string) bool {
	have, err := os.Readlink(path)
	return err == nil && have == target
}

// names lists a folder, in no order. A missing one is empty.
func names(dir string) []string {
	file, err := os.OpenFile(dir, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return nil
	}
	defer file.Close()
	list, _ := file.Readdirnames(0) // what could be read is the best there is
	return list
}

// device identifies the file system that path is on. It is 0 for a missing one.
func device(path string) uint64 {
	var info syscall.Stat_t
	_ = syscall.Stat(path, &info)
	return uint64(info.Dev) //nolint:unconvert // it is narrower on macOS
}

// signature changes whenever the file at path does. It is empty for a missing one.
func signature(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	inode := info.Sys().(*syscall.Stat_t).Ino
	return fmt.Sprintf("%x-%x-%x-%o", inode, info.Size(), info.ModTime().UnixNano(), info.Mode())
}
