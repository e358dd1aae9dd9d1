package gitfiles

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"

	"agentrelay/internal/realpath"
	"agentrelay/internal/workspace"
)

// MayBeRevision reports whether git might take name for a revision. False is
// certain, and is the answer for nearly every name of a file.
func MayBeRevision(gitDir, name string) bool {
	isHex := func(text string) bool { return len(text) >= 4 && strings.Trim(text, "0123456789abcdefABCDEF") == "" }
	switch {
	case strings.ContainsAny(name, "~^@:") || strings.Contains(name, "...") || name == "-":
		return true
	case name == "" || name[0] == '.' || name[0] == '/':
		return false
	case isHex(name[strings.LastIndexByte(name, 'g')+1:]): // an id, or what git describe prints
		return true
	}
	common := CommonDir(gitDir)
	if realpath.Exists(gitDir+"/"+name) || realpath.Exists(common+"/reftable") || strings.Contains(name, "worktree") {
		return true
	}
	for _, prefix := range [...]string{"/", "/refs/", "/refs/tags/", "/refs/heads/", "/refs/remotes/"} {
		if realpath.Exists(common + prefix + name) {
			return true
		}
	}
	if !realpath.Exists(common + "/packed-refs") {
		return false
	}
	packed := readFile(common+"/packed-refs", maxSize)
	return packed == nil || bytes.Contains(packed, []byte(name+"\n")) || bytes.Contains(packed, []byte(name+"/HEAD\n"))
}

// readFile returns a regular file of up to limit bytes, or nil.
func readFile(path string, limit int64) []byte {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > limit {
		return nil
	}
	data, _ := os.ReadFile(path) // nil, if it has just gone
	return data
}

// Branch returns the name of the branch that is checked out, or "".
func Branch(gitDir string) string {
	if name, ok := strings.CutPrefix(string(readFile(gitDir+"/HEAD", maxSize)), "ref: refs/heads/"); ok {
		return strings.TrimSpace(name)
	}
	return ""
}

// GitDir returns the git folder that git would use from dir, or "".
func GitDir(dir string) string {
	if !filepath.IsAbs(dir) {
		return ""
	}
	dir = realpath.Resolve(dir)
	if realpath.Exists(dir+"/HEAD") && (realpath.Exists(dir+"/objects") || realpath.Exists(dir+"/commondir")) {
		return dir
	}
	tree, _ := workspace.Enclosing(dir)
	return tree.GitDir
}

// CommonDir returns the folder that a linked worktree's git folder shares with
// the others, and any other git folder as it is.
func CommonDir(gitDir string) string {
	if parent := filepath.Dir(gitDir); filepath.Base(parent) == "worktrees" && realpath.Exists(gitDir+"/commondir") {
		return filepath.Dir(parent)
	}
	return gitDir
}
