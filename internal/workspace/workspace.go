// Package workspace finds a repository, its worktrees and its state folder from
// the files on disk. It starts no git and ignores GIT_* variables, so it is
// quick and gives every caller the same answer.
package workspace

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"agentrelay/internal/realpath"
	"agentrelay/internal/state"
)

// ErrNoRepository is the error for a folder outside any git worktree.
var ErrNoRepository = errors.New("not inside a git repository")

// A Tree is one worktree of a repository. Its paths are absolute and free of
// symlinks.
type Tree struct {
	Root   string
	GitDir string
}

// A Workspace is a repository, as seen from one of its trees.
type Workspace struct {
	// Root and GitDir belong to the tree that it was found from.
	Root, GitDir string
	// Main is the root of the main tree. A bare repository has none; there it is Root.
	Main string
	// CommonDir is the git folder that all trees share.
	CommonDir string
	State     state.Dir
}

// Find returns the workspace that holds dir.
func Find(dir string) (*Workspace, error) {
	start, err := resolve(dir, ".")
	if errors.Is(err, os.ErrNotExist) {
		return nil, fmt.Errorf("there is no folder %s; name one that exists", dir)
	} else if err != nil {
		return nil, fmt.Errorf("%w; name a folder that you can enter", err)
	}
	tree, ok := Enclosing(start)
	if !ok {
		return nil, fmt.Errorf("%s is %w; go to your project, or run `git init` there", start, ErrNoRepository)
	}
	w := &Workspace{Root: tree.Root, GitDir: tree.GitDir, Main: tree.Root, CommonDir: tree.GitDir}
	// Only a linked worktree has a common folder. A commondir file anywhere else was planted.
	if parent := filepath.Dir(tree.GitDir); filepath.Base(parent) == "worktrees" && realpath.Exists(filepath.Join(tree.GitDir, "commondir")) {
		w.CommonDir = filepath.Dir(parent)
		if filepath.Base(w.CommonDir) == ".git" {
			w.Main = filepath.Dir(w.CommonDir)
		}
	}
	w.State, err = StateOf(w.CommonDir)
	return w, err
}

// FindInstalled is [Find], but also finds a workspace whose .git has been deleted,
// by its state folder.
func FindInstalled(dir string) (*Workspace, error) {
	w, err := Find(dir)
	for root := dir; root != filepath.Dir(root) && (err != nil || root != w.Root); root = filepath.Dir(root) {
		gitDir := filepath.Join(root, ".git")
		if folder, err := StateOf(gitDir); err == nil && realpath.Exists(folder.Trust()) {
			return &Workspace{Root: root, GitDir: gitDir, Main: root, CommonDir: gitDir, State: folder}, nil
		}
	}
	return w, err
}

// Enclosing returns the nearest tree, of any repository, that holds dir, which
// must be absolute and free of symlinks.
func Enclosing(dir string) (Tree, bool) {
	for ; ; dir = filepath.Dir(dir) {
		if gitDir, ok := gitDirOf(dir); ok {
			return Tree{Root: dir, GitDir: gitDir}, true
		}
		if dir == filepath.Dir(dir) {
			return Tree{}, false
		}
	}
}

// Linked lists the linked worktrees that the repository at commonDir records.
// It reads only the repository's side of each link, never a tree's .git file.
func Linked(commonDir string) []Tree {
	entries, _ := os.ReadDir(filepath.Join(commonDir, "worktrees")) // missing until the first worktree
	var trees []Tree
	for _, entry := range entries {
		gitDir := filepath.Join(commonDir, "worktrees", entry.Name())
		if dotGit, ok := follow(filepath.Join(gitDir, "gitdir"), ""); ok {
			trees = append(trees, Tree{Root: filepath.Dir(dotGit), GitDir: gitDir})
		}
	}
	return trees
}

func gitDirOf(root string) (string, bool) {
	dotGit := filepath.Join(root, ".git")
	info, err := os.Stat(dotGit)
	if err != nil {
		return "", false
	}
	if !info.IsDir() {
		return follow(dotGit, "gitdir: ")
	}
	gitDir, err := filepath.EvalSymlinks(dotGit)
	return gitDir, err == nil && realpath.Exists(filepath.Join(gitDir, "HEAD"))
}

// follow returns the path that one of git's pointer files leads to.
func follow(file, prefix string) (string, bool) {
	const longestPointer = 8192
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > longestPointer {
		return "", false
	}
	text, err := os.ReadFile(file)
	target, ok := strings.CutPrefix(strings.TrimRight(string(text), "\r\n"), prefix)
	if err != nil || !ok {
		return "", false
	}
	target, err = resolve(target, filepath.Dir(file))
	return target, err == nil
}

// resolve makes path absolute, from base, and free of symlinks.
func resolve(path, base string) (string, error) {
	if !filepath.IsAbs(path) {
		base, err := filepath.Abs(base)
		if err != nil {
			return "", err
		}
		path = base + "/" + path
	}
	return filepath.EvalSymlinks(path)
}

// StateOf names a repository's state folder: its name for people, then a hash
// of its place.
func StateOf(commonDir string) (state.Dir, error) {
	home := os.Getenv(state.HomeVar)
	if home == "" {
		base := os.Getenv("XDG_STATE_HOME")
		if !filepath.IsAbs(base) {
			base = filepath.Join(os.Getenv("HOME"), ".local", "state")
		}
		home = filepath.Join(base, "agentrelay")
	}
	if !filepath.IsAbs(home) {
		return "", errors.New("there is no place for AgentRelay's state; set HOME or XDG_STATE_HOME to an absolute path")
	}
	if strings.Contains(home, ":") {
		return "", fmt.Errorf("the shims can't go on PATH from %s, which has a colon; set XDG_STATE_HOME to another folder", home)
	}
	name := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' || r == '-' {
			return r
		}
		return -1
	}, strings.ToLower(filepath.Base(strings.TrimSuffix(commonDir, "/.git"))))
	sum := sha256.Sum256([]byte(commonDir))
	return state.Dir(fmt.Sprintf("%s/%.16s-%x", physical(home), cmp.Or(name, "repo"), sum[:6])), nil
}

// physical resolves the symlinks in as much of path as exists.
func physical(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil || path == "/" {
		return cmp.Or(resolved, path)
	}
	return filepath.Join(physical(filepath.Dir(path)), filepath.Base(path))
}
