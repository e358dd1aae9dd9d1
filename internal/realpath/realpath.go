// Package realpath finds where a path leads on disk, and compares paths as the
// file system does.
//
// Unlike [filepath.EvalSymlinks], [Resolve] never fails: a file that does not
// exist yet is placed where creating it would put it, even behind a dangling
// symlink.
package realpath

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// MaxLen is the longest path that the kernel takes.
const MaxLen = 4096

// maxLinks is how many symlinks Linux follows before it gives up.
const maxLinks = 40

// Resolve returns the clean path that the absolute path leads to.
func Resolve(path string) string { return From("/", path, true) }

// Abs returns path, clean and absolute, as seen from dir. It follows no symlink.
func Abs(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// Exists reports whether anything is at path, even a symlink that leads nowhere.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// From resolves rel from base, which must itself be resolved. A symlink in the
// last place is followed only if follow is set or a slash comes after it.
func From(base, rel string, follow bool) string {
	w := walk{at: strings.TrimSuffix(base, "/")}
	for rel != "" {
		name, rest, more := strings.Cut(rel, "/")
		if rel = w.step(name, more || follow); rel == "" {
			rel = rest
		} else if more {
			rel += "/" + rest
		}
	}
	if len(w.missing) > 0 {
		return w.at + "/" + strings.Join(w.missing, "/")
	}
	return cmp.Or(w.at, "/")
}

// A walk is a place on disk, "" for the root, and then names that are not there.
type walk struct {
	at      string
	missing []string
	links   int
}

// step goes to name. If that is a symlink to follow, it returns what is still
// to be walked in its place.
func (w *walk) step(name string, follow bool) (target string) {
	switch {
	case name == "" || name == ".":
	case name == ".." && len(w.missing) > 0:
		w.missing = w.missing[:len(w.missing)-1]
	case name == "..":
		w.at = w.at[:max(strings.LastIndexByte(w.at, '/'), 0)]
	case name == "root" && w.at == "/proc" && len(w.missing) == 1:
		w.at, w.missing = "", nil
	case len(w.missing) > 0:
		w.missing = append(w.missing, name)
	case !follow:
		w.at += "/" + name
	default:
		return w.enter(name)
	}
	return ""
}

func (w *walk) enter(name string) (target string) {
	next := w.at + "/" + name
	info, err := os.Lstat(next)
	if err != nil || perProcess(next) {
		w.missing = append(w.missing, name)
		return ""
	}
	if info.Mode()&fs.ModeSymlink != 0 && w.links < maxLinks {
		w.links++
		target, _ = os.Readlink(next) // if it has just gone, it is no link
	}
	switch {
	case target == "":
		w.at = next
	case target[0] == '/':
		w.at = ""
	}
	return target
}

// perProcess reports whether path means something else to each process, so that
// following it here would describe the wrong one.
func perProcess(path string) bool {
	switch path {
	case "/dev/fd", "/dev/stdin", "/dev/stdout", "/dev/stderr", "/proc/self", "/proc/thread-self":
		return true
	}
	return false
}

// Case says how a file system compares names.
type Case bool

// The two kinds of file system.
const (
	Exact  Case = false
	Folded Case = true
)

// CaseOf finds out how names are compared in a git worktree.
func CaseOf(tree string) Case {
	lower, err := os.Lstat(filepath.Join(tree, ".git"))
	if err != nil {
		return Exact
	}
	upper, err := os.Lstat(filepath.Join(tree, ".GIT"))
	return Case(err == nil && os.SameFile(lower, upper))
}

// Equal reports whether a and b name the same file.
func (c Case) Equal(a, b string) bool {
	return a == b || c == Folded && strings.EqualFold(a, b)
}

// Rel returns path relative to dir, "" for dir itself, and false if path is
// elsewhere. Both must be clean.
func (c Case) Rel(path, dir string) (string, bool) {
	if dir == "/" {
		return strings.CutPrefix(path, "/")
	}
	n := len(dir)
	if n == 0 || len(path) < n || len(path) > n && path[n] != '/' || !c.Equal(path[:n], dir) {
		return "", false
	}
	return path[min(n+1, len(path)):], true
}

// Within reports whether path is dir or lies beneath it.
func (c Case) Within(path, dir string) bool {
	_, ok := c.Rel(path, dir)
	return ok
}

// WithinAny reports whether path is within one of dirs.
func (c Case) WithinAny(path string, dirs []string) bool {
	for _, dir := range dirs {
		if c.Within(path, dir) {
			return true
		}
	}
	return false
}
