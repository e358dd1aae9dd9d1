package checkpoint

import (
	"context"

	"agentrelay/internal/snapshot"
)

// FollowOwner takes into b what has been staged, unstaged and stashed of the
// owner's files since it was made, so that [Workspace.Return] leaves that alone.
// Call it only if the agent is known to have done none of those.
func (w *Workspace) FollowOwner(ctx context.Context, b *Baseline) error {
	if len(b.Owned) == 0 {
		return nil
	}
	j, err := w.start()
	if err != nil {
		return err
	}
	defer j.end()
	listing, err := w.repo.OwnIndex("").List(ctx)
	if err != nil || w.settled(listing) != nil {
		return err
	}
	stashed, err := j.stashedSince(ctx, b)
	if err != nil {
		return err
	}
	var gone []string
	for i := range b.Owned {
		o := &b.Owned[i]
		item, listed := listing.Find(o.Path)
		switch {
		case stashed[o.Path]:
			gone = append(gone, string(o.Path))
		case listed && !o.Unindexed && item.Head == o.Head && (item.Index != o.Index || item.Intent != o.Intent):
			o.Index, o.Intent, o.Staged = item.Index, item.Intent, snapshot.File{}
		}
	}
	if err := w.HandOver(ctx, b, gone); err != nil || len(stashed) == 0 {
		return err
	}
	b.Stashes, err = w.stashes(ctx)
	return err
}
