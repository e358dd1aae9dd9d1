package isolate

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sys/unix"

	"agentrelay/internal/keeper"
	"agentrelay/internal/state"
)

// placeholders are the mount points made on the host for protected paths that do
// not exist. They go when the sandbox does.
//
// In a tree they are empty folders and dead sockets, the two things that git does
// not see. In an agent's state they are settings that set nothing, since the agent
// also runs unconfined. Its runs in other workspaces share those, so each holds a
// lock on their folder, and the last one removes them.
type placeholders struct {
	// record is the file that lists them, for the daemon to clean up after a crash.
	record string
	paths  []string
	locks  map[string]*flock.Flock
	// links are the protected symlinks that no mount guards, to be put back if changed.
	links []keeper.Mount
}

func placeholderRecord(dir state.Dir, runID string) string { return dir.Run(runID) + "/placeholders" }

// untouched is the modification time of a placeholder that nobody has put anything in.
var untouched = time.Unix(1, 0)

func isPlaceholder(info fs.FileInfo) bool { return info.ModTime().Equal(untouched) }

// ignoredFolder covers a placeholder in the tree. Unless git ignores what a folder
// holds, "git stash -u" and "git clean -d" try to remove it, and fail.
func ignoredFolder(path string) keeper.Mount {
	return keeper.Mount{Kind: keeper.Cover, Path: path, Dir: true, Text: "*\n"}
}

// hold makes sure that something is at path, and returns what that is: nil on a
// read-only file system, where the sandbox can't create it either.
func (p *placeholders) hold(path string, isDir, inTree bool) (fs.FileInfo, error) {
	if dir := filepath.Dir(path); !inTree && p.locks[dir] == nil {
		p.locks[dir] = lockOn(dir)
		_ = p.locks[dir].RLock() // without locks, another run may have to put one back
	}
	info, err := os.Lstat(path)
	if err == nil && (inTree || !isPlaceholder(info)) {
		return info, nil
	}
	p.paths = append(p.paths, path)
	if err := os.WriteFile(p.record, []byte(strings.Join(p.paths, "\x00")), 0o600); err != nil {
		return nil, err
	}
	switch err := createPlaceholder(path, isDir, inTree); {
	case errors.Is(err, syscall.EROFS):
		return nil, nil
	case err != nil && !errors.Is(err, fs.ErrExist):
		return nil, &fs.PathError{Op: "protecting", Path: path, Err: err}
	}
	return os.Lstat(path)
}

func lockOn(dir string) *flock.Flock { return flock.New(dir, flock.SetFlag(os.O_RDONLY)) }

func createPlaceholder(path string, isDir, inTree bool) (err error) {
	switch {
	case isDir:
		err = os.Mkdir(path, 0o777)
	case inTree:
		err = unix.Mknod(path, unix.S_IFSOCK|0o600, 0)
	default:
		var file *os.File
		if file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err == nil {
			_, err = file.WriteString(noSettings(path))
			err = errors.Join(err, file.Close())
		}
	}
	if err != nil {
		return err
	}
	return os.Chtimes(path, time.Time{}, untouched)
}

// noSettings returns the text of a settings file that sets nothing.
func noSettings(path string) string {
	switch name := filepath.Base(path); {
	case name == ".mcp.json" || name == "mcp-config.json":
		return `{"mcpServers":{}}` + "\n"
	case name == "lsp-config.json":
		return `{"lspServers":{}}` + "\n"
	case strings.HasPrefix(filepath.Ext(name), ".json"):
		return "{}\n"
	}
	return ""
}

// remove takes away the placeholders that are still only that, and that no other run holds.
func (p *placeholders) remove() {
	for _, lock := range p.locks {
		_ = lock.Close()
	}
	for _, path := range p.paths {
		lock := lockOn(filepath.Dir(path))
		if last, err := lock.TryLock(); last || err != nil {
			if info, err := os.Lstat(path); err == nil && isPlaceholder(info) {
				_ = os.Remove(path) // it stays a placeholder
			}
		}
		_ = lock.Close()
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
