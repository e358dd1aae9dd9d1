package unit

import (
	"context"
	"errors"
	"slices"
	"strings"

	"agentrelay/internal/checkpoint"
	"agentrelay/internal/gate"
	"agentrelay/internal/repo"
	"agentrelay/internal/run"
	"agentrelay/internal/worktree"
)

// A Listed is a checkpoint, with what the stored evidence says of it.
type Listed struct {
	checkpoint.Checkpoint
	// Verified means that passing evidence is on record for this very tree.
	// Anyone can write a commit that looks like a checkpoint.
	Verified bool `json:"verified"`
	// Tests is nil if they were not measured.
	Tests *gate.Tests `json:"tests"`
}

// Checkpoints lists those on the tree's branch, newest first.
func (t *Tree) Checkpoints(ctx context.Context) ([]Listed, error) {
	list, err := t.work.List(ctx, "")
	return t.verify(list), err
}

func (t *Tree) verify(checkpoints []checkpoint.Checkpoint) []Listed {
	list := make([]Listed, len(checkpoints))
	for i, c := range checkpoints {
		list[i].Checkpoint = c
		if e, err := t.evidence.Load(c.Evidence); err == nil && e.Passed() && e.Committed == c.Tree {
			list[i].Verified, list[i].Tests = true, e.Tests()
		}
	}
	return list
}

// A Reversal asks to take back a checkpoint.
type Reversal struct {
	// Commit is the start of its ID. The default is the latest.
	Commit string `json:"commit,omitempty"`
	// Redo puts back the last one undone instead. Revert allows a revert commit
	// on top of the owner's later commits.
	Redo   bool `json:"redo,omitempty"`
	Revert bool `json:"revert,omitempty"`
	// Seen is the preview that the owner agreed to. Agreed says that they did so in
	// advance. Without either, nothing changes.
	Seen   *checkpoint.Move `json:"seen,omitempty"`
	Agreed bool             `json:"agreed,omitempty"`
}

// Undo previews a reversal, or makes it if that is still as previewed.
func (t *Tree) Undo(ctx context.Context, r Reversal) (move *checkpoint.Move, err error) {
	unlock, err := t.atRest(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if r.Redo {
		move, err = t.work.PlanRedo(ctx)
	} else {
		move, err = t.work.PlanUndo(ctx, r.Commit, r.Revert)
	}
	if err == nil && !r.Redo {
		err = t.checkUnchanged(move.Checkpoints[0])
	}
	if err != nil || r.Seen == nil && !r.Agreed {
		return move, t.nameLeftovers(err)
	}
	if seen := r.Seen; seen != nil && (move.From != seen.From || move.Revert != seen.Revert || len(move.Files) != len(seen.Files)) {
		return nil, Refusal("the tree changed since the preview; run the command again")
	}
	if err := t.work.ApplyAtOnce(context.WithoutCancel(ctx), move); err != nil {
		return nil, err
	}
	for _, c := range move.Checkpoints {
		t.markUndone(c, !r.Redo)
	}
	return move, nil
}

// checkUnchanged refuses a checkpoint that was rebased or amended. All since the
// base that it names would be taken back, and that is no longer the unit's alone.
func (t *Tree) checkUnchanged(c checkpoint.Checkpoint) error {
	if e, err := t.evidence.Load(c.Evidence); err == nil && e.Committed != "" && e.Committed != c.Tree {
		return refusef("the checkpoint %.8s was rebased or amended, so undo could take other work with it; use `git revert %.8[1]s`", c.Commit)
	}
	return nil
}

// nameLeftovers says so if all that is in a move's way was left by the last unit.
func (t *Tree) nameLeftovers(err error) error {
	declined, ok := errors.AsType[*checkpoint.Declined](err)
	if !ok || len(declined.InTheWay) == 0 {
		return err
	}
	s, unread := t.load()
	if unread != nil || s.Leftovers == nil {
		return err
	}
	left := repo.PathSet{}
	for _, f := range s.Leftovers.Files {
		left[f.Path] = true
	}
	if slices.ContainsFunc(declined.InTheWay, func(path repo.Path) bool { return !left[path] }) {
		return err
	}
	return Refusal("the last unit was not done, and left changes behind: " + declined.Reason)
}

// Holder returns the root of the tree whose branch has the checkpoint with an ID
// that starts with prefix: this one, or failing that an agent's worktree.
func (t *Tree) Holder(ctx context.Context, prefix string) string {
	named := func(c checkpoint.Checkpoint) bool { return strings.HasPrefix(c.Commit, prefix) }
	if own, err := t.work.List(ctx, ""); err != nil || slices.ContainsFunc(own, named) {
		return t.Root
	}
	for _, w := range worktree.List(ctx, t.trusted) {
		if list, _ := t.work.List(ctx, "refs/heads/"+w.Branch); slices.ContainsFunc(list, named) {
			return w.Root
		}
	}
	return t.Root
}

// atRest is [Tree.exclusive], for a move of the branch, which no agent may be at work on.
func (t *Tree) atRest(ctx context.Context) (unlock func(), err error) {
	if t.inUse(t.Root) {
		return nil, Refusal("an agent is at work in this tree; wait for it, or end it with `agentrelay stop`")
	}
	return t.exclusive(ctx)
}

func (t *Tree) inUse(root string) bool {
	return slices.ContainsFunc(run.List(t.trusted.State), func(r run.Record) bool { return r.Tree == root && !r.Chore && r.Alive() })
}

// markUndone notes in a unit's record, if there is one, what became of its checkpoint.
func (t *Tree) markUndone(c checkpoint.Checkpoint, undone bool) {
	u := &Unit{}
	if read(recordFile(t.trusted.State, c.Unit), u, &u.Version) != nil {
		return
	}
	for i := range u.Checkpoints {
		if u.Checkpoints[i].Evidence == c.Evidence {
			u.Checkpoints[i].Undone = undone
		}
	}
	_ = archive(t.trusted.State, u) // the branch is the truth, and it has moved
}
