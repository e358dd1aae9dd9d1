package unit

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"agentrelay/internal/activity"
	"agentrelay/internal/worktree"
)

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
			at, exists := activity.Changed(filepath.Join(t.Root, path))
			// If the clock was set back, times say nothing.
			return exists && !at.After(e.LastSeen) && e.LastSeen.Before(time.Now())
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
