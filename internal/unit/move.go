package unit

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"agentrelay/internal/state"
)

// Relocate has the records of a workspace follow its trees. moved gives each old
// root's new place. A record that can't be read stays as it is.
func Relocate(dir state.Dir, oldMain string, moved func(root string) string) error {
	var errs []error
	roots := map[string]bool{oldMain: true}
	follow := func(u *Unit) {
		roots[u.Tree] = true
		u.Tree = moved(u.Tree)
	}
	for _, file := range records(dir.Units()) {
		if u := (&Unit{}); read(file, u, &u.Version) == nil {
			follow(u)
			errs = append(errs, write(file, u, false))
		}
	}
	for _, file := range records(slotsDir(dir)) {
		if s := (&slot{}); read(file, s, &s.Version) == nil && s.Unit != nil {
			follow(s.Unit)
			errs = append(errs, write(file, s, false))
		}
	}
	for root := range roots {
		for _, extension := range []string{".json", ".calls"} {
			err := os.Rename(filepath.Join(slotsDir(dir), key(root)+extension), filepath.Join(slotsDir(dir), key(moved(root))+extension))
			if !errors.Is(err, fs.ErrNotExist) {
				errs = append(errs, err)
			}
		}
	}
	return errors.Join(errs...)
}
