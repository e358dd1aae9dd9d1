package unit

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"

	"agentrelay/internal/checkpoint"
	"agentrelay/internal/exact"
	"agentrelay/internal/state"
)

// version is the version of a stored unit and of a slot.
const version = 1

// A slot is what is known of one tree. One file holds it all, so that a crash
// never leaves a unit without its baseline.
type slot struct {
	Version int `json:"version"`
	// Unit and Baseline are nil while no unit is open.
	Unit     *Unit                `json:"unit,omitempty"`
	Baseline *checkpoint.Baseline `json:"baseline,omitempty"`
	// Attended holds checkpoints back until the owner has seen the files.
	Attended bool `json:"attended,omitempty"`
	// Lasting is as in [Opening].
	Lasting bool `json:"lasting,omitempty"`
	// Leftovers is the agent's uncommitted work, as of the last end or failure.
	Leftovers *checkpoint.Leftovers `json:"leftovers,omitempty"`
	// Unproven spans the agent's commits that earlier units left without passing
	// the gate. Tests are still compared with what came before them.
	Unproven span `json:"unproven,omitzero"`
	// LastName is the name of the unit that left them.
	LastName string `json:"last_name,omitempty"`
	// Artefacts lists the by-products that validators have left in the tree.
	Artefacts []string `json:"artefacts,omitempty"`
}

// A span is the commits after From, up to To.
type span struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// reference returns the baseline that tests are compared with.
func (s *slot) reference() *checkpoint.Baseline {
	b := *s.Baseline
	if s.Unproven.To == b.Head {
		b.Head = s.Unproven.From
	}
	return &b
}

// key names a tree in the store.
func key(root string) string {
	sum := sha256.Sum256([]byte(root))
	return hex.EncodeToString(sum[:6])
}

func slotsDir(dir state.Dir) string { return filepath.Join(dir.Units(), "trees") }

func (t *Tree) slotFile(extension string) string {
	return filepath.Join(slotsDir(t.trusted.State), key(t.Root)+extension)
}

func (t *Tree) load() (*slot, error) {
	s := &slot{}
	if err := read(t.slotFile(".json"), s, &s.Version); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w; remove that file to go on, and all uncommitted work will count as the owner's", err)
	}
	return s, nil
}

// update changes the slot, and saves it unless change fails. It is for short
// work: the agent's commits wait for it.
func (t *Tree) update(ctx context.Context, change func(*slot) error) error {
	unlock, err := lock(ctx, t.slotFile(".lock"))
	if err != nil {
		return err
	}
	defer unlock()
	s, err := t.load()
	if err == nil {
		err = change(s)
	}
	if errors.Is(err, errUnchanged) {
		return nil
	} else if err != nil {
		return err
	}
	s.Version = version
	return write(t.slotFile(".json"), s, false)
}

// errUnchanged lets a change to the slot say that there is nothing to save.
var errUnchanged = errors.New("unchanged")

// exclusive waits until no gate, undo or change of unit is under way in the tree.
func (t *Tree) exclusive(ctx context.Context) (unlock func(), err error) {
	return lock(ctx, t.slotFile(".busy"))
}

func lock(ctx context.Context, path string) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	file := flock.New(path)
	if _, err := file.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return nil, fmt.Errorf("waiting for the tree's unit: %w", err)
	}
	return func() { _ = file.Close() }, nil
}

// read decodes a file into record, of which stored is the version field.
func read[T slot | Unit](path string, record *T, stored *int) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if len(data) == 0 {
		return fs.ErrNotExist // the power failed before it reached the disk
	}
	if err := exact.Unmarshal(data, record); err != nil {
		return fmt.Errorf("%s is damaged: %w", path, err)
	}
	if *stored != version {
		return fmt.Errorf("%s has version %d, and this AgentRelay reads version %d", path, *stored, version)
	}
	return nil
}

// write replaces a file in one step. Unless durable is set it does not wait for
// the disk: without its slot, all that is uncommitted in a tree is the owner's.
func write[T slot | Unit](path string, record *T, durable bool) error {
	data, err := exact.Marshal(record)
	if err == nil && durable {
		err = renameio.WriteFile(path, data, 0o600, renameio.WithTempDir(filepath.Dir(path)))
	} else if err == nil {
		err = os.WriteFile(path+".new", data, 0o600)
		if err == nil {
			err = os.Rename(path+".new", path)
		}
	}
	if err != nil {
		return fmt.Errorf("recording the unit: %w", err)
	}
	return nil
}

// archive stores a unit that has ended.
func archive(dir state.Dir, u *Unit) error {
	return write(recordFile(dir, u.ID), u, !u.Idle())
}

// List returns every unit of a workspace, open or ended, oldest first. With an
// error, it still returns those that it could read.
func List(dir state.Dir) ([]*Unit, error) {
	units, err := ListOpen(dir)
	open := len(units)
	for _, file := range records(dir.Units()) {
		u := &Unit{}
		if bad := read(file, u, &u.Version); errors.Is(bad, fs.ErrNotExist) {
			continue
		} else if bad != nil {
			err = errors.Join(err, bad)
		} else if !slices.ContainsFunc(units[:open], func(o *Unit) bool { return o.ID == u.ID }) {
			units = append(units, u)
		}
	}
	slices.SortFunc(units, func(a, b *Unit) int { return a.Began.Compare(b.Began) })
	return units, err
}

// ListOpen is [List] for the open units alone, in no order.
func ListOpen(dir state.Dir) (units []*Unit, err error) {
	slots, err := openSlots(dir)
	for _, s := range slots {
		units = append(units, s.Unit)
	}
	return units, err
}

func openSlots(dir state.Dir) (slots []*slot, err error) {
	for _, file := range records(slotsDir(dir)) {
		s := &slot{}
		if bad := read(file, s, &s.Version); bad != nil && !errors.Is(bad, fs.ErrNotExist) {
			err = errors.Join(err, bad)
		} else if s.Unit != nil && s.Baseline != nil {
			slots = append(slots, s)
		}
	}
	return slots, err
}

// recordFile is where a unit that has ended is stored.
func recordFile(dir state.Dir, id string) string {
	return filepath.Join(dir.Units(), filepath.Base(id)+".json")
}

func records(dir string) []string {
	entries, _ := os.ReadDir(dir) // missing before the first unit
	var files []string
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".json" {
			files = append(files, filepath.Join(dir, entry.Name()))
		}
	}
	return files
}
