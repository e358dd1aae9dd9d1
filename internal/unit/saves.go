package unit

import (
	"context"
	"path/filepath"
	"slices"

	"agentrelay/internal/activity"
	"agentrelay/internal/state"
	"agentrelay/internal/worktree"
)

// Calls returns the record of when an agent's tool calls ran in the tree at root.
func Calls(dir state.Dir, root string) activity.Log {
	return activity.Log(filepath.Join(slotsDir(dir), key(root)+".calls"))
}

// LeaveSaves hands over to the owner each changed file that was last saved between
// the agent's tool calls, and returns them. In an agent's own worktree there are none.
func (t *Tree) LeaveSaves(ctx context.Context) ([]string, error) {
	pauses := Calls(t.trusted.State, t.Root).Pauses()
	if len(pauses) == 0 || worktree.Ours(t.trusted, t.Root) {
		return nil, nil
	}
	changed, err := t.Changed(ctx)
	saved := slices.DeleteFunc(changed, func(path string) bool { return !pauses.Saved(filepath.Join(t.Root, path)) })
	if err != nil || len(saved) == 0 {
		return nil, err
	}
	return saved, t.HandOver(ctx, saved)
}
