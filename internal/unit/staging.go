package unit

import (
	"context"
	"os"
	"path/filepath"

	"agentrelay/internal/state"
)

// handsOffFile exists from the start of a run's unit in the tree at root, until
// something supervised may have used git's index or stash there. While it does,
// whatever was staged or stashed is the owner's doing.
func handsOffFile(dir state.Dir, root string) string {
	return filepath.Join(slotsDir(dir), key(root)+".hands-off")
}

// AgentMayStage records that an agent may have used the index or the stash of the tree at root.
func AgentMayStage(dir state.Dir, root string) {
	_ = os.Remove(handsOffFile(dir, root)) // it is gone after the first time
}

// watchStaging starts the record that [AgentMayStage] ends. If that fails, all
// staging counts as the agent's.
func (t *Tree) watchStaging() { _ = os.WriteFile(handsOffFile(t.trusted.State, t.Root), nil, 0o600) }

// followOwner keeps the staging and stashing that only the owner can have done.
func (t *Tree) followOwner(ctx context.Context) error {
	return t.update(ctx, func(s *slot) error {
		if _, err := os.Lstat(handsOffFile(t.trusted.State, t.Root)); err != nil || s.Unit == nil || s.Unit.Run == "" || len(s.Baseline.Owned) == 0 {
			return errUnchanged
		}
		return t.work.FollowOwner(ctx, s.Baseline)
	})
}
