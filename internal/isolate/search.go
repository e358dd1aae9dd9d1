package isolate

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"agentrelay/internal/forbid"
	"agentrelay/internal/realpath"
)

// findings are what a search of the folders in sight turned up.
type findings struct {
	mu sync.Mutex
	// secrets holds files, and folders that are secret as a whole.
	secrets []secret
	sockets []string
	// repositories holds the roots of those nested in the tree.
	repositories []string
}

type secret struct {
	path string
	forbid.Match
}

// search looks through the tree and the folders that the config adds. It leaves
// out installed packages, which are large and public.
func (v *view) search() *findings {
	found := &findings{}
	folders := newLister(v.spec.Trusted.State.Join(listingsFile))
	defer folders.save()
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	var visit func(dir string)
	visit = func(dir string) {
		for name, kind := range folders.list(dir).entries() {
			path := dir + "/" + name
			if v.examine(path, name, kind, found) && !group.TryGo(func() error { visit(path); return nil }) {
				visit(path)
			}
		}
	}
	for _, dir := range append(v.searched, v.spec.Run.Tree) {
		if dir != "" {
			visit(dir)
		}
	}
	_ = group.Wait() // no visit fails
	v.searchElsewhere(found)
	slices.SortFunc(found.secrets, func(a, b secret) int { return strings.Compare(a.path, b.path) })
	slices.Sort(found.repositories)
	return found
}

// examine notes what an entry is, and reports whether to look inside it.
func (v *view) examine(path, name string, kind entryKind, found *findings) bool {
	isDir, isSocket, isGit := kind == folderEntry, kind == socketEntry, name == ".git"
	match, isSecret := v.secrets.Match(path, isDir)
	if !isSecret && !isSocket && !isGit {
		return isDir && v.mounts[path].Path == "" && !forbid.Dependencies(name)
	}
	found.mu.Lock()
	defer found.mu.Unlock()
	switch root := filepath.Dir(path); {
	case isSocket:
		found.sockets = append(found.sockets, path)
	case isSecret:
		found.secrets = append(found.secrets, secret{path, match})
	case root != v.spec.Run.Tree && v.inTree(root):
		found.repositories = append(found.repositories, root)
	}
	return false
}

// systemSecrets are what root can read beyond the built-in list, as their owner.
var systemSecrets = strings.Fields(`/etc/shadow /etc/shadow- /etc/gshadow /etc/gshadow- /etc/ssl/private /etc/pki/tls/private
	/etc/ssh /etc/letsencrypt /etc/wireguard /etc/NetworkManager/system-connections /etc/kubernetes /etc/rancher
	/etc/krb5.keytab /etc/apt/auth.conf /etc/apt/auth.conf.d`)

// searchElsewhere finds the secrets and sockets that have known places.
func (v *view) searchElsewhere(found *findings) {
	paths := forbid.Stores(v.home)
	for _, pattern := range v.spec.Trusted.Config.Guards.ForbidPath {
		if strings.HasPrefix(pattern, "/") || strings.HasPrefix(pattern, "~/") {
			matches, _ := filepath.Glob(v.spec.path(strings.TrimSuffix(pattern, "/**"))) // it may not be a glob
			paths = append(paths, matches...)
		}
	}
	for _, path := range paths {
		if !v.visible(path) {
			continue
		}
		_, err := os.Stat(path)
		if match, ok := v.secrets.Find(path); ok && err == nil {
			found.secrets = append(found.secrets, secret{path, match})
		}
	}
	if os.Getuid() == 0 {
		for _, path := range systemSecrets {
			if info, err := os.Stat(path); err == nil {
				v.cover(realpath.Resolve(path), info.IsDir(), nil)
			}
		}
	}
	table, _ := os.ReadFile("/proc/net/unix") // the search has found those in the tree
	for line := range bytes.Lines(table) {
		if _, path, ok := bytes.Cut(bytes.TrimSpace(line), []byte(" /")); ok && v.visible("/"+string(path)) {
			found.sockets = append(found.sockets, realpath.Resolve("/"+string(path)))
		}
	}
}

func (v *view) inTree(path string) bool { return realpath.Exact.Within(path, v.spec.Run.Tree) }
