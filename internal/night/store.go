package night

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/renameio/v2"

	"agentrelay/internal/exact"
	"agentrelay/internal/state"
)

// version is the version of a stored night.
const version = 1

// Path returns that of the night's file with an extension. The record's is "json".
func (n *Night) Path(dir state.Dir, extension string) string {
	return filepath.Join(dir.Nights(), n.ID+"."+extension)
}

// Save stores the night, and returns once it is on the disk.
func (n *Night) Save(dir state.Dir) error {
	n.Version = version
	data, err := exact.Marshal(n)
	if err == nil {
		err = os.MkdirAll(dir.Nights(), 0o700)
	}
	if err == nil {
		err = renameio.WriteFile(n.Path(dir, "json"), data, 0o600, renameio.WithTempDir(dir.Nights()))
	}
	if err != nil {
		return fmt.Errorf("recording the night: %w", err)
	}
	return nil
}

// List returns a workspace's nights, with the one that last ran at the end. With
// an error, it still returns those that it could read.
func List(dir state.Dir) (nights []*Night, err error) {
	entries, _ := os.ReadDir(dir.Nights()) // missing before the first night
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".json" {
			continue
		}
		if n, bad := read(filepath.Join(dir.Nights(), entry.Name())); bad != nil {
			err = errors.Join(err, bad)
		} else {
			nights = append(nights, n)
		}
	}
	slices.SortFunc(nights, func(a, b *Night) int { return a.Latest().Began.Compare(b.Latest().Began) })
	return nights, err
}

func read(path string) (*Night, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	n := &Night{}
	switch err := exact.Unmarshal(data, n); {
	case err != nil:
		return nil, fmt.Errorf("%s is damaged: %w", path, err)
	case n.Version != version:
		return nil, fmt.Errorf("%s has version %d, and this AgentRelay reads version %d", path, n.Version, version)
	case n.ID == "" || len(n.Runs) == 0 || slices.Contains(n.Tasks, nil):
		return nil, fmt.Errorf("%s is damaged: a part is missing", path)
	}
	return n, nil
}

// kept is how long a night's files stay after it last ran.
const kept = 90 * 24 * time.Hour

// Prune removes the files of old nights, given as [List] returns them. The record
// of a list's last night stays while the list or the night's own worktree does,
// since it says what is done. Whatever can't be removed is tried again next time.
func Prune(dir state.Dir, nights []*Night, now time.Time) {
	type list struct{ from, file string }
	followed := map[list]bool{}
	entries, _ := os.ReadDir(dir.Nights())
	for _, n := range slices.Backward(nights) {
		last := n.Started() && !followed[list{n.From, n.File}]
		if last {
			followed[list{n.From, n.File}] = true
		}
		if now.Sub(n.Latest().Seen) < kept {
			continue
		}
		needed := n.Unready || last && (exists(n.File) || !n.InPlace && exists(n.Tree))
		for _, entry := range entries {
			// A crash may have left a half-written record, whose name starts with a dot.
			if path := filepath.Join(dir.Nights(), entry.Name()); strings.HasPrefix(strings.TrimPrefix(entry.Name(), "."), n.ID+".") && (!needed || path != n.Path(dir, "json")) {
				_ = os.Remove(path)
			}
		}
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, os.ErrNotExist)
}

// Relocate has a workspace's nights follow it. moved gives each old path's new place.
func Relocate(dir state.Dir, moved func(path string) string) error {
	nights, _ := List(dir) // a damaged one stays as it is
	for _, n := range nights {
		n.File, n.From, n.Tree, n.Dir = moved(n.File), moved(n.From), moved(n.Tree), moved(n.Dir)
		if err := n.Save(dir); err != nil {
			return err
		}
	}
	return nil
}
