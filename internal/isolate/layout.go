package isolate

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentrelay/internal/keeper"
	"agentrelay/internal/realpath"
)

// A layout is a sandbox's file system in the making: an empty root, and mounts
// on it. It knows how mounts combine, and nothing of what should be in sight.
type layout struct {
	mounts map[string]keeper.Mount
	// cache is where the private caches are. Things of the host may show within it.
	cache string
	// links caches the target of each path looked at: "" if it is no symlink.
	links map[string]string
}

func newLayout() *layout {
	return &layout{mounts: map[string]keeper.Mount{}, links: map[string]string{}}
}

func (l *layout) add(mounts ...keeper.Mount) {
	for _, m := range mounts {
		l.mounts[m.Path] = m
	}
}

// at returns the mount that decides what is at path. The root counts as a Temp.
func (l *layout) at(path string) keeper.Mount {
	for ; len(path) > 1; path = path[:strings.LastIndexByte(path, '/')] {
		if m, ok := l.mounts[path]; ok {
			return m
		}
	}
	return keeper.Mount{Kind: keeper.Temp, Path: "/", Dir: true}
}

// private reports whether path lies where nothing of the host shows.
func (l *layout) private(path string) bool { return l.at(path).Kind == keeper.Temp }

// visible reports whether the host's own file is at path.
func (l *layout) visible(path string) bool {
	m := l.at(path)
	return m.Kind == keeper.Protect || m.Source == m.Path
}

// writable reports whether the sandbox can change the host's file at path.
func (l *layout) writable(path string) bool {
	m := l.at(path)
	return m.Kind == keeper.Writable && m.Source == m.Path
}

// trace resolves an absolute path, and repeats in the sandbox each symlink on the
// way. It fails at a symlink that a sandbox could have planted, and so chosen
// what the next one is shown.
func (l *layout) trace(path string) (string, bool) {
	const maxLinks = 40
	resolved, rest := "/", path
	for hops := 0; rest != ""; {
		var name string
		name, rest, _ = strings.Cut(rest, "/")
		next := filepath.Join(resolved, name)
		target, known := l.links[next]
		if !known {
			target, _ = os.Readlink(next)
			l.links[next] = target
		}
		if target == "" {
			resolved = next
			continue
		}
		if hops++; hops > maxLinks || l.writable(next) {
			return "", false
		}
		if l.private(next) {
			l.add(keeper.Mount{Kind: keeper.Link, Path: next, Source: target})
		}
		if rest = target + "/" + rest; filepath.IsAbs(target) {
			resolved = "/"
		}
	}
	return resolved, filepath.IsAbs(path) && !kernelOwned(resolved)
}

// kernelOwned reports whether the back end decides what is at path.
func kernelOwned(path string) bool {
	return path == "/" || realpath.Exact.Within(path, "/proc") || realpath.Exact.Within(path, "/dev") && !strings.HasPrefix(path, "/dev/shm/")
}

// bind mounts the host's file or folder at its own path, if it exists, whatever
// was there. It returns the resolved path, or "".
func (l *layout) bind(kind keeper.Kind, path string) string {
	path, info := l.find(path)
	if info == nil {
		return ""
	}
	if kind == keeper.Writable && !l.writable(path) || !l.visible(path) {
		l.add(keeper.Mount{Kind: kind, Path: path, Source: path, Dir: info.IsDir()})
	}
	return path
}

// show makes a file or folder readable, unless that would undo a mount made for it.
func (l *layout) show(path string) {
	path, info := l.find(path)
	if _, taken := l.mounts[path]; info != nil && !taken && (l.private(path) || l.at(path).Path == l.cache) {
		l.add(keeper.Mount{Kind: keeper.ReadOnly, Path: path, Source: path, Dir: info.IsDir()})
	}
}

// find traces the path of a folder or regular file. Anything else has no info.
func (l *layout) find(path string) (string, os.FileInfo) {
	info, err := os.Stat(path)
	if err != nil || !info.IsDir() && !info.Mode().IsRegular() {
		return "", nil
	}
	if path, ok := l.trace(path); ok {
		return path, info
	}
	return "", nil
}

// temp puts an empty, throwaway folder at path, and returns the resolved path.
func (l *layout) temp(path string) string {
	path, ok := l.trace(path)
	if _, err := os.Stat(path); !ok || err != nil && !l.private(path) && l.at(path).Path != l.cache {
		return ""
	}
	l.add(keeper.Mount{Kind: keeper.Temp, Path: path, Dir: true})
	return path
}

// put makes path read as text: a throwaway file, or a cover over the host's. It
// keeps the host's time, by which our git hooks know that a config is as they left it.
func (l *layout) put(path, text string) {
	path, ok := l.trace(path)
	modified := identify(path).modified
	if ok && l.private(path) {
		l.add(keeper.Mount{Kind: keeper.File, Path: path, Text: text, Modified: modified})
	} else if was, err := os.ReadFile(path); ok && err == nil && l.visible(path) && string(was) != text {
		l.add(keeper.Mount{Kind: keeper.Cover, Path: path, Text: text, Modified: modified})
	}
}

// holds reports whether a mount is at path or beneath it.
func (l *layout) holds(path string) bool {
	for other := range l.mounts {
		if realpath.Exact.Within(other, path) {
			return true
		}
	}
	return false
}

// makeRoomInCache creates the mount points that lie in the private caches.
func (l *layout) makeRoomInCache() error {
	for path, m := range l.mounts {
		if l.at(filepath.Dir(path)).Path != l.cache || m.Kind == keeper.Link || m.Kind == keeper.File {
			continue
		}
		root, err := os.OpenRoot(l.mounts[l.cache].Source)
		if err != nil {
			return err
		}
		if name := path[len(l.cache)+1:]; m.Dir {
			err = root.MkdirAll(name, 0o700)
		} else if err = root.MkdirAll(filepath.Dir(name), 0o700); err == nil {
			err = root.WriteFile(name, nil, 0o600)
		}
		if err = errors.Join(err, root.Close()); err != nil {
			return fmt.Errorf("%w; remove %s", err, root.Name())
		}
	}
	return nil
}

// list returns the mounts in order, with a pin on each folder that could be
// renamed to move one of them out of the way.
func (l *layout) list() []keeper.Mount {
	all := map[string]keeper.Mount{}
	for path, m := range l.mounts {
		parent := filepath.Dir(path)
		m.Make = l.private(parent)
		if !m.Make && (m.Kind == keeper.Link || m.Kind == keeper.File) {
			continue // the host's own came into sight later
		}
		all[path] = m
		for ; l.writable(parent) && l.at(parent).Path != parent; parent = filepath.Dir(parent) {
			all[parent] = keeper.Mount{Kind: keeper.Pin, Path: parent, Dir: true}
		}
	}
	return slices.SortedFunc(maps.Values(all), func(a, b keeper.Mount) int { return strings.Compare(a.Path, b.Path) })
}
