package repo

import (
	"maps"
	"slices"
)

// A PathSet is a set of files and folders.
type PathSet map[Path]bool

// SetOf returns the set of paths.
func SetOf(paths ...Path) PathSet {
	set := make(PathSet, len(paths))
	for _, path := range paths {
		set[path] = true
	}
	return set
}

// Covers reports whether the set holds path, or a folder above it.
func (s PathSet) Covers(path Path) bool {
	return s["."] || s[path] || slices.ContainsFunc(path.Parents(), func(p Path) bool { return s[p] })
}

// Sorted returns the paths in order.
func (s PathSet) Sorted() []Path { return slices.Sorted(maps.Keys(s)) }
