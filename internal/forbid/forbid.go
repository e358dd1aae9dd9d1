// Package forbid says which paths are secret: the built-in list, plus
// guards.forbid_path, less guards.allow_path.
//
// The owner's patterns are gitignore patterns, relative to the tree. One that
// starts with "~/" is relative to the home folder, and one such as "/etc/app"
// also matches that absolute path. The built-in list goes by a file's name,
// wherever it is, and adds the credential stores of the home folder.
//
// This package does not ask git what is tracked. A caller that leaves tracked
// files readable does so for a [Match] that is BuiltIn.
package forbid

import (
	"os"
	"path"
	"slices"
	"strings"

	"agentrelay/internal/config"
	"agentrelay/internal/realpath"
)

// A List is the secret paths as seen from one tree. It is safe for concurrent
// use.
type List struct {
	tree, home    string
	names         realpath.Case
	forbid, allow scoped
	// treeStores holds those of stores that a file of the tree can be in: seldom any.
	stores, treeStores []string
}

// scoped is the owner's patterns, by the folder that they are relative to.
type scoped struct{ tree, home, root patterns }

// A Match says why a path is secret.
type Match struct {
	// Pattern is the owner's pattern, or the entry of the built-in list.
	Pattern string
	// BuiltIn is false if one of the owner's patterns matched.
	BuiltIn bool
	// Store marks a credential store, or a file in one.
	Store bool
}

// New returns the list for a tree.
func New(guards config.Guards, tree, home string) *List {
	return NewWithCase(guards, tree, home, realpath.CaseOf(tree))
}

// NewWithCase is [New] for a caller that knows how the tree compares names.
func NewWithCase(guards config.Guards, tree, home string, names realpath.Case) *List {
	l := &List{
		tree: realpath.Resolve(tree), home: realpath.Resolve(home), names: names,
		forbid: scope(guards.ForbidPath, names), allow: scope(guards.AllowPath, names),
	}
	for _, store := range append(Stores(l.home), systemStores...) {
		base, rest := "/", store
		if inHome, ok := strings.CutPrefix(store, l.home+"/"); ok {
			base, rest = l.home, inHome // the way there is walked once
		}
		// A dotfile manager makes stores into symlinks, and both ends are secret.
		l.stores = slices.Compact(append(l.stores, store, realpath.From(base, rest, true)))
	}
	for _, store := range l.stores {
		if names.Within(store, l.tree) || names.Within(l.tree, store) {
			l.treeStores = append(l.treeStores, store)
		}
	}
	return l
}

func scope(lines []string, names realpath.Case) scoped {
	var tree, home, root []string
	for _, line := range lines {
		if strings.HasPrefix(line, "~/") || strings.HasPrefix(line, "!~/") {
			home = append(home, strings.Replace(line, "~", "", 1))
			continue
		}
		tree = append(tree, line)
		// "/name" alone would forbid a whole folder of the system, such as /usr or /tmp.
		if abs, ok := strings.CutPrefix(strings.TrimPrefix(line, "!"), "/"); ok && abs != "" &&
			abs[0] != '*' && strings.Contains(strings.TrimRight(abs, "/*"), "/") {
			root = append(root, line)
		}
	}
	return scoped{compile(tree, names), compile(home, names), compile(root, names)}
}

// Forbids reports whether the file at rel, a path as git prints it, is secret.
// The file need not exist.
func (l *List) Forbids(rel string) bool {
	_, ok := l.Match(l.tree+"/"+rel, false)
	return ok
}

// Match reports whether a clean absolute path is secret. It follows no symlink.
func (l *List) Match(file string, isDir bool) (Match, bool) {
	m, ok := l.listed(file, isDir)
	if !ok {
		return Match{}, false
	}
	if _, allowed := l.matchScoped(l.allow, file, isDir); allowed {
		return Match{}, false
	}
	return m, true
}

// Find is [List.Match] for a path whose kind must be looked up on disk.
func (l *List) Find(file string) (Match, bool) {
	asFile, fileOK := l.Match(file, false)
	if len(l.forbid.tree)+len(l.forbid.home) == 0 && !fileOK {
		return Match{}, false
	}
	if asDir, dirOK := l.Match(file, true); dirOK != fileOK {
		if info, err := os.Stat(file); err == nil && info.IsDir() {
			return asDir, dirOK
		}
	}
	return asFile, fileOK
}

// StoreBeneath returns a credential store that exists beneath dir, or "".
func (l *List) StoreBeneath(dir string) string {
	for _, store := range l.stores {
		if !l.names.Within(store, dir) || slices.Contains(systemStores, store) {
			continue
		}
		if _, err := os.Lstat(store); err != nil {
			continue
		}
		if _, ok := l.Find(store); ok {
			return store
		}
	}
	return ""
}

func (l *List) listed(file string, isDir bool) (Match, bool) {
	if pattern, ok := l.matchScoped(l.forbid, file, isDir); ok {
		return Match{Pattern: pattern}, true
	}
	if store := l.storeOf(file); store != "" {
		return Match{Pattern: store, BuiltIn: true, Store: true}, !publicInStore(file)
	}
	if isDir {
		return Match{}, false
	}
	pattern := secretName(path.Base(file))
	if pattern == "" && !strings.HasSuffix(file, ".pem") {
		return Match{}, false
	}
	if rel, ok := l.names.Rel(file, l.tree); ok && inDependencies(rel) || !ok && inDependencies(file) {
		return Match{}, false
	}
	if pattern == "" {
		return Match{Pattern: "*.pem", BuiltIn: true}, holdsPrivateKey(file)
	}
	return Match{Pattern: pattern, BuiltIn: true}, true
}

// storeOf returns the credential store that holds file, or "".
func (l *List) storeOf(file string) string {
	candidates, inTree := l.stores, l.names.Within(file, l.tree)
	if inTree {
		candidates = l.treeStores
	}
	for _, store := range candidates {
		if l.names.Within(file, store) {
			return store
		}
	}
	if inTree {
		return ""
	}
	return l.othersStore(file)
}

// othersStore is storeOf for the home folders of other users.
func (l *List) othersStore(file string) string {
	home, _, hidden := strings.Cut(file, "/.")
	if parent := path.Dir(home); hidden && (home == "/root" || parent == "/home" || parent == "/Users") {
		for _, store := range stores {
			if l.names.Within(file[len(home)+1:], store) {
				return home + "/" + store
			}
		}
	}
	return ""
}

func (l *List) matchScoped(s scoped, file string, isDir bool) (string, bool) {
	if rel, ok := l.names.Rel(file, l.home); ok {
		if pattern, ok := s.home.match(rel, isDir); ok {
			return "~" + pattern, true
		}
	}
	if rel, ok := l.names.Rel(file, l.tree); ok {
		if pattern, ok := s.tree.match(rel, isDir); ok {
			return pattern, true
		}
	}
	return s.root.match(strings.TrimPrefix(file, "/"), isDir)
}
