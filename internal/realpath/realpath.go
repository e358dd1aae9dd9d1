// Package realpath finds where a path leads on disk, and compares paths as the
// file system does.
//
// Unlike [filepath.EvalSymlinks], [Resolve] never fails: a file that does not
// exist yet is placed where creating it would put it, even behind a dangling
// symlink.
package realpath

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// maxLinks is how many symlinks Linux follows before it gives up.
const maxLinks = 40

// Resolve returns the clean path that the absolute path leads to.
func Resolve(path string) string { return From("/", path, true) }

// From resolves rel from base, which must itself be resolved. A symlink in the
// last place is followed only if follow is set or a slash comes after it.
func From(base, rel string, follow bool) string {
	at := strings.TrimSuffix(base, "/")
	links, missing := 0, 0 // missing counts the last elements of at that don't exist
	var tail []string
	for rel != "" {
		name, rest, more := strings.Cut(rel, "/")
		rel = rest
		switch {
		case name == "" || name == ".":
		case name == ".." && missing > 0:
			missing--
			tail = tail[:missing]
		case name == "..":
			at = at[:max(strings.LastIndexByte(at, '/'), 0)]
		case missing > 0:
			tail = append(tail, name)
			missing++
		default:
			next := at + "/" + name
			if next == "/proc/self/root" {
				at = ""
				continue
			}
			if !more && !follow || perProcess(next) {
				at = next
				continue
			}
			info, err := os.Lstat(next)
			if err != nil {
				tail, missing = append(tail, name), 1
				continue
			}
			target := ""
			if info.Mode()&fs.ModeSymlink != 0 && links < maxLinks {
				target, _ = os.Readlink(next)
			}
			if target == "" {
				at = next
				continue
			}
			links++
			if target[0] == '/' {
				at = ""
			}
			if more {
				target += "/" + rel
			}
			rel = target
		}
	}
	if missing > 0 {
		return at + "/" + strings.Join(tail, "/")
	}
	if at == "" {
		return "/"
	}
	return at
}

// perProcess reports whether path means something else to each process, so that
// following it here would describe the wrong one.
func perProcess(path string) bool {
	for _, dir := range [...]string{"/dev/fd", "/dev/stdin", "/dev/stdout", "/dev/stderr", "/proc/self", "/proc/thread-self"} {
		if Exact.Within(path, dir) {
			return true
		}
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
