package isolate

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"agentrelay/internal/keeper"
)

// placeholders are the mount points made on the host for protected paths that do
// not exist. In a tree they are empty folders and dead sockets, the two things
// that git does not see, and they go when the sandbox does. In an agent's state they
// stay, since its runs in other workspaces have mounts on them too.
type placeholders struct {
	// record is the file that lists them, for the daemon to clean up after a crash.
	record string
	paths  []string
	// links are the protected symlinks that no mount guards, to be put back if changed.
	links []keeper.Mount
}

// make creates a placeholder, and reports whether something is at path now. Where
// the owner can't create it, neither can the sandbox.
func (p *placeholders) make(path string, isDir, inTree bool) (bool, error) {
	if inTree {
		p.paths = append(p.paths, path)
		if err := os.WriteFile(p.record, []byte(strings.Join(p.paths, "\x00")), 0o600); err != nil {
			return false, err
		}
	}
	var err error
	switch {
	case isDir:
		err = os.Mkdir(path, 0o777)
	case inTree:
		err = unix.Mknod(path, unix.S_IFSOCK|0o600, 0)
	default: // the agent also runs unconfined, and must be able to read it
		var file *os.File
		if file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err == nil {
			_, err = file.WriteString(noSettings(path))
			err = errors.Join(err, file.Close())
		}
	}
	if errors.Is(err, syscall.EROFS) {
		return false, nil
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return false, &fs.PathError{Op: "protecting", Path: path, Err: err}
	}
	return true, nil
}

// remove takes away the placeholders that are still only that.
func (p *placeholders) remove() {
	for _, path := range p.paths {
		if isSocket(path) {
			_ = os.Remove(path)
		} else {
			_ = unix.Rmdir(path) // fails, as it should, once the owner has put something in it
		}
	}
	for _, link := range p.links {
		if target, _ := os.Readlink(link.Path); target != link.Source {
			_ = os.Rename(link.Path, link.Path+".from-sandbox") // it may be the owner's, so it is kept
			_ = os.Symlink(link.Source, link.Path)
		}
	}
	if p.paths != nil {
		_ = os.Remove(p.record)
	}
}

// removePlaceholders removes those that a record lists.
func removePlaceholders(record string) {
	if text, err := os.ReadFile(record); err == nil {
		(&placeholders{record: record, paths: strings.Split(string(text), "\x00")}).remove()
	}
}
