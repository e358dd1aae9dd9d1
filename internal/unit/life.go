package unit

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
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
			AgentMayStage(t.trusted.State, t.Root) // nobody saw what came before this run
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
	return t.rebase(ctx, s)
}

// title makes a name or a message's first line fit to store.
func (t *Tree) title(text string) string {
	return t.Redactor.Clip(strings.Join(strings.Fields(text), " "), 200)
}

// rebase takes the slot's baseline: at the start, and after each checkpoint.
func (t *Tree) rebase(ctx context.Context, s *slot) error {
	b, err := t.work.Begin(ctx, s.Unit.Name, s.Leftovers)
	if err != nil {
		return err
	}
	b.Solo = worktree.Ours(t.trusted, t.Root) && len(b.OwnerPaths()) == 0
	s.Baseline, s.Leftovers = b, nil
	s.Unit.Branch, s.Unit.Unsaved = strings.TrimPrefix(b.Branch, "refs/heads/"), unsaved(b.Skipped)
	return nil
}

// close archives the slot's unit, and keeps its leftovers as they are.
func (t *Tree) close(s *slot) error {
	s.Unit.Ended = time.Now().UTC()
	if err := archive(t.trusted.State, s.Unit); err != nil {
		return err
	}
	t.release(s.Baseline)
	AgentMayStage(t.trusted.State, t.Root)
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

// An Ending says how a unit comes to end.
type Ending struct {
	// Run, if set, is the run whose unit is meant.
	Run string `json:"run,omitempty"`
	// Why explains changes that the gate has not judged.
	Why string `json:"why,omitempty"`
	// OnlyIfSettled keeps the unit open if there are changes for the gate to judge.
	OnlyIfSettled bool `json:"only_if_settled,omitempty"`
	// CutShort says that the run ended without ending its unit.
	CutShort bool `json:"cut_short,omitempty"`
	// LastSeen, if set, is the last time that the run is known to have been alive.
	// In place, whatever changed later is taken to be the owner's.
	LastSeen time.Time `json:"last_seen,omitzero"`
}

// End closes the open unit and returns it, with its [Unit.Pending] changes. It
// returns nil if there is none.
func (t *Tree) End(ctx context.Context, e Ending) (ended *Unit, err error) {
	if s, err := t.load(); err != nil || !e.means(s) {
		return nil, err
	}
	unlock, err := t.exclusive(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	_ = t.followOwner(ctx) // the unit must end all the same
	err = t.update(ctx, func(s *slot) error {
		if !e.means(s) {
			return errUnchanged
		}
		ended = s.Unit
		p, err := t.pending(ctx, s.Baseline)
		if ended.Pending = p.all(); err == nil && len(ended.Pending) > 0 && e.OnlyIfSettled {
			return errUnchanged
		}
		if err == nil {
			err = t.leave(ctx, s, p, e)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			// The unit must end all the same, or the owner's next edits would count as the agent's.
			ended.State, ended.Reasons = Unverified, []string{"its changes could not be read: " + t.Redactor.String(err.Error())}
		}
		return t.close(s)
	})
	return ended, err
}

func (e Ending) means(s *slot) bool {
	return s.Unit != nil && (e.Run == "" || s.Unit.Run == e.Run) && (!e.CutShort || !s.Lasting)
}

// leave settles a unit's state and leftovers, and gives the owner's staging back.
func (t *Tree) leave(ctx context.Context, s *slot, p pending, e Ending) error {
	u := s.Unit
	if !e.LastSeen.IsZero() && !worktree.Ours(t.trusted, t.Root) {
		later := slices.DeleteFunc(slices.Clone(p.uncommitted), func(path string) bool {
			info, err := os.Lstat(filepath.Join(t.Root, path))
			// If the clock was set back, times say nothing.
			return err == nil && !info.ModTime().After(e.LastSeen) && e.LastSeen.Before(time.Now())
		})
		if err := t.work.HandOver(ctx, s.Baseline, later); err != nil {
			return err
		}
		p.uncommitted = without(p.uncommitted, later)
		u.Pending = p.all()
	}
	switch {
	case len(u.Pending) > 0 && (u.State == Done || len(u.Reasons) == 0):
		u.State, u.Reasons = Unverified, []string{cmp.Or(e.Why, "the gate did not run on its last changes")}
	case len(u.Pending) == 0 && len(u.Attempts) == 0:
		u.Reasons = []string{"no files changed"}
	}
	return errors.Join(t.noteLeftovers(ctx, s, p), t.work.Return(ctx, s.Baseline))
}

func owned(b *checkpoint.Baseline, paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !b.Owns(path) })
}

func union(lists ...[]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}
