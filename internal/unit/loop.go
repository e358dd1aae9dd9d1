package unit

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"agentrelay/internal/checkpoint"
	"agentrelay/internal/worktree"
)

// Forget ends what is on record of an earlier worktree at the same path. It is for
// one that has just been made.
func (t *Tree) Forget(ctx context.Context) error {
	return t.update(ctx, func(s *slot) error {
		if s.Unit != nil {
			s.Unit.Reasons = append(s.Unit.Reasons, "its worktree was removed")
			if err := t.close(s); err != nil {
				return err
			}
		}
		*s = slot{}
		return nil
	})
}

// A Surveying asks for a [Survey].
type Surveying struct {
	// Home is the branch on which the unit's checkpoint belongs.
	Home string `json:"home"`
	// Hash asks for the tree's hash, which takes as long as the gate's own look.
	Hash bool `json:"hash"`
}

// A Survey is how the open unit's tree stands.
type Survey struct {
	// Tree is the hash that the gate would test, if that was asked for.
	Tree string `json:"tree"`
	// Changed is set if the agent has changes that no checkpoint holds.
	Changed bool `json:"changed"`
	// Inherited is set if some of them are commits from an earlier unit that was cut short.
	Inherited bool `json:"inherited"`
}

// Survey looks at the open unit. It refuses a HEAD that has left its home branch or
// lost some of its history. In an agent's own worktree, a branch that only went
// ahead is rejoined.
func (t *Tree) Survey(ctx context.Context, ask Surveying) (found Survey, err error) {
	err = t.inUnit(ctx, func(s *slot) error {
		if err := t.comeHome(ctx, s.Baseline, ask.Home); err != nil {
			return err
		}
		if ask.Hash {
			scan, err := t.work.Scan(ctx, s.Baseline)
			if err != nil {
				return err
			}
			found.Tree = scan.Tree
		}
		p, err := t.pending(ctx, s.reference())
		found.Changed, found.Inherited = len(p.all()) > 0, s.reference().Head != s.Baseline.Head
		return err
	})
	return found, err
}

func (t *Tree) comeHome(ctx context.Context, b *checkpoint.Baseline, home string) error {
	switch {
	case strings.TrimPrefix(b.Branch, "refs/heads/") == home && t.stillAt(b):
		return nil
	case !t.descends(ctx, b.Head):
		return refusef("HEAD no longer has the commit %.12s, where this task began; put your changes on top of it, on the branch %s", b.Head, home)
	}
	return t.rejoin(ctx, home, t.descends(ctx, "refs/heads/"+home))
}

// inUnit is [Tree.update] for a tree with an open unit, while nothing else is under way.
func (t *Tree) inUnit(ctx context.Context, change func(*slot) error) error {
	unlock, err := t.exclusive(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	return t.update(ctx, func(s *slot) error {
		if s.Unit == nil {
			return errors.New("the task's unit is no longer open")
		}
		return change(s)
	})
}

func (t *Tree) descends(ctx context.Context, from string) bool {
	_, err := t.git.Output(ctx, "merge-base", "--is-ancestor", from, "HEAD")
	return err == nil
}

// rejoin puts HEAD back on the branch home, which moves to it. It changes no file,
// and never moves a branch of the owner's.
func (t *Tree) rejoin(ctx context.Context, home string, may bool) error {
	if worktree.Branch(ctx, t.git) == home {
		return nil
	}
	if !may || !worktree.Ours(t.trusted, t.Root) {
		return refusef("HEAD has left the branch %s; switch back to it, with the changes", home)
	}
	if _, err := t.git.Output(ctx, "update-ref", "-m", "agentrelay: rejoined", "refs/heads/"+home, "HEAD"); err != nil {
		return err
	}
	_, err := t.git.Output(ctx, "symbolic-ref", "HEAD", "refs/heads/"+home)
	return err
}

// A Parking says where a unit's changes go.
type Parking struct {
	// Branch gets the changes, and Home is the one that the tree goes on with.
	Branch string `json:"branch"`
	Home   string `json:"home"`
	Why    string `json:"why"`
}

// Parked is the result of [Tree.Park].
type Parked = checkpoint.Parked

// Park moves all that the open unit has not checkpointed to a branch of its own,
// and leaves the tree as the unit found it. Calling it again loses nothing.
func (t *Tree) Park(ctx context.Context, p Parking) (parked Parked, err error) {
	// Once it has begun, a caller who hangs up leaves nothing half done.
	ctx = context.WithoutCancel(ctx)
	err = t.inUnit(ctx, func(s *slot) error {
		order := checkpoint.Parking{
			Ref: "refs/heads/" + p.Branch, Own: worktree.Ours(t.trusted, t.Root), Start: s.reference().Head,
			Message: fmt.Sprintf("Parked: %s\n\nThis did not pass the gate: %s.\n", t.Redactor.Clip(s.Unit.Name, 100), p.Why),
		}
		if order.Also, err = t.git.Resolve(ctx, "refs/heads/"+p.Home); err != nil {
			return err
		}
		if err := t.rejoin(ctx, p.Home, true); err != nil {
			return err
		}
		if parked, err = t.work.Park(ctx, s.Baseline, order); err != nil {
			return err
		}
		u, old := s.Unit, s.Baseline
		u.OwnersTouched = union(u.OwnersTouched, parked.Owners)
		if parked.Commit != "" {
			u.State, u.Reasons = Failed, append(u.Reasons, "parked on "+p.Branch)
		}
		// What could not be moved is nobody's work to build on.
		s.Leftovers, s.Unproven = nil, span{}
		if err := t.rebase(ctx, s); err != nil {
			return err
		}
		t.release(old)
		return nil
	})
	return parked, err
}
