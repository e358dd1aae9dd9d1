package night

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2"

	"agentrelay/internal/exact"
	"agentrelay/internal/state"
)

// version is the version of a stored night.
const version = 1

// Dir is the folder of a workspace's nights.
func Dir(dir state.Dir) string { return dir.Join("nights") }

// Save stores the night, and returns once it is on the disk.
func (n *Night) Save(dir state.Dir) error {
	n.Version = version
	data, err := exact.Marshal(n)
	if err == nil {
		err = os.MkdirAll(Dir(dir), 0o700)
	}
	if err == nil {
		err = renameio.WriteFile(filepath.Join(Dir(dir), n.ID+".json"), data, 0o600, renameio.WithTempDir(Dir(dir)))
	}
	if err != nil {
		return fmt.Errorf("recording the night: %w", err)
	}
	return nil
}

// List returns a workspace's nights, with the one that last ran at the end. With
// an error, it still returns those that it could read.
func List(dir state.Dir) (nights []*Night, err error) {
	entries, _ := os.ReadDir(Dir(dir)) // missing before the first night
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".json" {
			continue
		}
		if n, bad := read(filepath.Join(Dir(dir), entry.Name())); bad != nil {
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
	case len(n.Runs) == 0 || slices.Contains(n.Tasks, nil):
		return nil, fmt.Errorf("%s is damaged: a part is missing", path)
	}
	return n, nil
}
