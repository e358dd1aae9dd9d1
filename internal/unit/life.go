package unit

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"time"

	"agentrelay/internal/checkpoint"
	"agentrelay/internal/worktree"
)

// An Opening describes a unit to begin.
type Opening struct {
	Name string `json:"name"`
	// Run is the run that it belongs to, if any.
	Run string `json:"run,omitempty"`
	// Attended means that the owner is at the run's terminal, and may edit files
	// too. No checkpoint is made in place until they have seen the list.
	Attended bool `json:"attended,omitempty"`
	// Lasting keeps a unit in an agent's own worktree open when its run is cut
	// short, for the next run to carry on with.
	Lasting bool `json:"lasting,omitempty"`
}

// Begun is the result of [Tree.Begin].
type Begun struct {
	Unit *Unit `json:"unit"`
	// Resumed means that the unit was open already, and keeps its baseline.
	Resumed bool `json:"resumed"`
	// Owners lists the files with uncommitted work of the owner's.
	Owners []string `json:"owners"`
}

// Begin opens a unit. If one is open, that one goes on, and joins the run if
// there is one. A unit without a run that the gate has turned down gives way.
func (t *Tree) Begin(ctx context.Context, o Opening) (*Begun, error) {
	unlock, err := t.exclusive(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	t.pruneDaily()
	begun := &Begun{}
	return begun, t.update(ctx, func(s *slot) error {
		if u := s.Unit; u != nil && u.Run == "" && len(u.Attempts) > 0 {
			if err := t.close(s); err != nil {
				return err
			}
		}
		if begun.Resumed = s.Unit != nil; !begun.Resumed {
			if err := t.open(ctx, s, o.Name); err != nil {
				return err
			}
		}
		if o.Run != "" && !begun.Resumed {
			t.watchStaging()
		} else if s.Unit.Run != o.Run && o.Run != "" {
			t.unwatchStaging() // nobody saw what came before this run
		}
		if o.Run != "" {
			own := worktree.Ours(t.trusted, t.Root)
			s.Unit.Run, s.Attended, s.Lasting = o.Run, o.Attended && !own, o.Lasting && own
		}
		begun.Unit, begun.Owners = s.Unit, s.Baseline.OwnerPaths()
		return nil
	})
}

// open puts a new unit in an empty slot.
func (t *Tree) open(ctx context.Context, s *slot, name string) error {
	now := time.Now().UTC()
	u := &Unit{
		Version: version, ID: now.Format("20060102-150405-") + strings.ToLower(rand.Text()[:4]),
		State: Unverified, Tree: t.Root, Began: now,
	}
	u.Name = cmp.Or(t.title(name), "Work of "+now.Local().Format("2006-01-02 15:04"))
	s.Unit, s.Attended, s.Lasting = u, false, false
	b, err := t.work.Begin(ctx, u.Name, s.Leftovers)
	if err == nil {
		t.adopt(s, b)
	}
	return err
}

// title makes a name or a message's first line fit to store.
func (t *Tree) title(text string) string {
	return t.Redactor.Clip(strings.Join(strings.Fields(text), " "), 200)
}

// rebase gives the slot's unit a new baseline, when all of the agent's work is committed.
func (t *Tree) rebase(ctx context.Context, s *slot) error {
	b, err := t.work.Resume(ctx, s.Unit.Name)
	if err == nil {
		t.adopt(s, b)
	}
	return err
}

func (t *Tree) adopt(s *slot, b *checkpoint.Baseline) {
	b.Solo = worktree.Ours(t.trusted, t.Root) && len(b.OwnerPaths()) == 0
	s.Baseline, s.Leftovers = b, nil
	s.Unit.Branch, s.Unit.Unsaved = strings.TrimPrefix(b.Branch, "refs/heads/"), unsaved(b.Skipped)
}

// close archives the slot's unit, and keeps its leftovers as they are.
func (t *Tree) close(s *slot) error {
	s.Unit.Ended = time.Now().UTC()
	if err := archive(t.trusted.State, s.Unit); err != nil {
		return err
	}
	t.release(s.Baseline)
	t.unwatchStaging()
	s.LastName, s.Unit, s.Baseline, s.Attended = s.Unit.Name, nil, nil, false
	return nil
}

// release lets a baseline's snapshot be pruned. If that fails, it is only kept longer.
func (t *Tree) release(b *checkpoint.Baseline) { _ = t.work.Release(b) }

// Changed returns the agent's changes that no checkpoint holds yet, committed or not.
func (t *Tree) Changed(ctx context.Context) ([]string, error) {
	s, err := t.load()
	if err != nil || s.Unit == nil {
		return nil, err
	}
	p, err := t.pending(ctx, s.Baseline)
	return p.all(), err
}

// HandOver records that the owner, not the agent, changed these files in the open unit.
func (t *Tree) HandOver(ctx context.Context, paths []string) error {
	return t.update(ctx, func(s *slot) error {
		if s.Unit == nil || len(paths) == 0 {
			return errUnchanged
		}
		return t.work.HandOver(ctx, s.Baseline, paths)
	})
}

func owned(b *checkpoint.Baseline, paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !b.Owns(path) })
}

func union(lists ...[]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}
