package unit

import (
	"context"
	"errors"
	"fmt"

	"agentrelay/internal/snapshot"
)

// Saved is the result of [Tree.SaveAtRisk].
type Saved struct {
	// ID is the snapshot's, or "" if there was nothing to save.
	ID string
	// Unsaved names what it should hold but could not, each with the reason.
	Unsaved []string
}

// SaveAtRisk snapshots the paths that a command would destroy, and with staged
// their versions in the index.
func (t *Tree) SaveAtRisk(ctx context.Context, command string, paths []string, staged bool) (Saved, error) {
	snap, err := t.snapshots.Save(ctx, snapshot.Request{Reason: command, Paths: paths, Staged: staged})
	if err != nil || snap == nil {
		return Saved{}, err
	}
	return Saved{ID: snap.ID, Unsaved: unsaved(snap.Skipped)}, nil
}

// unsaved names what a snapshot skipped, less what it is never meant to hold.
func unsaved(skipped []snapshot.Skipped) (names []string) {
	for _, s := range skipped {
		if s.Reason != snapshot.Secret && s.Reason != snapshot.Bulk {
			names = append(names, fmt.Sprintf("%s (%s)", s.Path, s.Reason))
		}
	}
	return names
}

// Snapshots lists the tree's snapshots, newest first.
func (t *Tree) Snapshots() ([]snapshot.Summary, error) { return t.snapshots.List() }

// A Restoration says what to bring back.
type Restoration struct {
	// ID is a snapshot's; the default is the latest that holds any of the paths.
	ID string `json:"id,omitempty"`
	// Paths are absolute; the default is all that the snapshot holds.
	Paths []string `json:"paths,omitempty"`
}

// Restore brings files back, having saved what it overwrites.
func (t *Tree) Restore(ctx context.Context, r Restoration) (*snapshot.Restored, error) {
	restored, err := t.snapshots.Restore(ctx, r.ID, r.Paths)
	return restored, missingSnapshot(err)
}

// Recover brings back the commits and refs that existed when a unit began.
func (t *Tree) Recover(ctx context.Context, id string) (*snapshot.Recovered, error) {
	recovered, err := t.snapshots.Recover(ctx, id)
	return recovered, missingSnapshot(err)
}

func missingSnapshot(err error) error {
	if errors.Is(err, snapshot.ErrNotFound) {
		return Refusal(err.Error())
	}
	return err
}
