package gate

import (
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/google/renameio/v2"

	"agentrelay/internal/config"
	"agentrelay/internal/exact"
	"agentrelay/internal/lazy"
)

// version is the version of stored evidence.
const version = 1

// A Store is a folder of evidence, with a subfolder for each tree.
type Store string

// An id is the start of the tree's hash, then the time.
var validID = lazy.Regexp(`^([0-9a-f]{12})-[0-9a-z]+$`)

// Identify gives e an id, if it has none.
func (e *Evidence) Identify() {
	if e.ID == "" {
		e.ID = fmt.Sprintf("%.12s-%s", e.Tree, strconv.FormatInt(e.Time.UnixMicro(), 36))
	}
}

// Save identifies e and writes it to disk.
func (s Store) Save(e *Evidence) error {
	e.Version = version
	e.Identify()
	path, err := s.path(e.ID)
	if err != nil {
		return err
	}
	data, err := exact.Marshal(e)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o700)
	}
	if err == nil {
		err = renameio.WriteFile(path, data, 0o600, renameio.WithTempDir(filepath.Dir(path)))
	}
	if err != nil {
		return fmt.Errorf("saving the evidence: %w", err)
	}
	return nil
}

func (s Store) path(id string) (string, error) {
	m := validID().FindStringSubmatch(id)
	if m == nil {
		return "", fmt.Errorf("%q is not the id of any evidence", id)
	}
	return filepath.Join(string(s), m[1], id+".json"), nil
}

// Load reads the evidence with an id.
func (s Store) Load(id string) (*Evidence, error) {
	path, err := s.path(id)
	if err != nil {
		return nil, err
	}
	return load(path)
}

func load(path string) (*Evidence, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("reading the evidence: %w", err)
	}
	e := &Evidence{}
	if err := exact.Unmarshal(data, e); err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", path, err)
	}
	if e.Version != version {
		return nil, fmt.Errorf("%s has version %d, and this AgentRelay reads version %d", path, e.Version, version)
	}
	return e, nil
}

// Of yields the evidence of runs that tested exactly tree, newest first. What
// can't be read proves nothing, and is passed over.
func (s Store) Of(tree string) iter.Seq[*Evidence] {
	return func(yield func(*Evidence) bool) {
		dir := filepath.Join(string(s), fmt.Sprintf("%.12s", tree))
		files, _ := os.ReadDir(dir)
		for _, file := range slices.Backward(files) {
			e, err := load(filepath.Join(dir, file.Name()))
			if err == nil && e.Tree == tree && len(e.Moved) == 0 && !yield(e) {
				return
			}
		}
	}
}

// Results returns the newest stored result of each validator on tree, and the
// validators that have none.
func (s Store) Results(tree string, validators []config.Validator) (found []Result, missing []config.Validator) {
	missing = slices.Clone(validators)
	for e := range s.Of(tree) {
		if e.Abridged {
			continue // it no longer names the tests
		}
		missing = slices.DeleteFunc(missing, func(v config.Validator) bool {
			r := find(e.Results, Key(v))
			if r != nil && r.Error == "" {
				found = append(found, *r)
			}
			return r != nil && r.Error == ""
		})
		if len(missing) == 0 {
			break
		}
	}
	return found, missing
}
