package checkpoint

import (
	"context"
	"slices"

	"agentrelay/internal/repo"
	"agentrelay/internal/snapshot"
)

// FollowOwner notes in b how the owner's files are staged now, and whose the stashes
// are, so that [Workspace.Return] leaves both alone. Call it only if the agent is
// known to have made no stash, and to have staged nothing outside handled.
func (w *Workspace) FollowOwner(ctx context.Context, b *Baseline, handled repo.PathSet) error {
	listing, err := w.repo.OwnIndex("").List(ctx)
	if err != nil || w.settled(listing) != nil {
		return err
	}
	stashes, err := w.stashes(ctx)
	if err != nil {
		return err
	}
	for _, stash := range stashes {
		if !slices.Contains(b.Stashes, stash) {
			b.Stashes, b.SetAside = append(b.Stashes, stash), append(b.SetAside, stash)
		}
	}
	stashed, err := w.stashed(ctx, stashes, func(stash string) bool { return slices.Contains(b.SetAside, stash) })
	if err != nil {
		return err
	}
	var restaged []*Owned
	entries := repo.Entries{}
	for i, o := range b.Owned {
		item, listed := listing.Find(o.Path)
		if listed && !stashed[o.Path] && !handled.Covers(o.Path) && !o.Unindexed && item.Head == o.Head && (item.Index != o.Index || item.Intent != o.Intent) {
			restaged = append(restaged, &b.Owned[i])
			if b.Owned[i].Index, b.Owned[i].Intent = item.Index, item.Intent; item.Index != item.Head {
				entries[o.Path] = item.Index
			}
		}
	}
	copies, err := w.saveStaged(ctx, b, entries)
	for _, o := range restaged {
		o.Staged = copies[o.Path]
	}
	return err
}

// saveStaged keeps copies of staged versions for as long as b lasts.
func (w *Workspace) saveStaged(ctx context.Context, b *Baseline, entries repo.Entries) (map[repo.Path]snapshot.File, error) {
	if len(entries) == 0 {
		return nil, nil
	}
	snap, err := w.files.Write(ctx, snapshot.Content{Reason: "the owner's staging during a unit", Kind: snapshot.Interim, Pin: true, Staged: entries})
	if err != nil {
		return nil, err
	}
	b.Snapshots = append(b.Snapshots, snap.ID)
	return byPath(snap.Staged), nil
}

// LeaveStashed makes the files that the owner has stashed theirs as they are now.
// It comes last, since until then the owner may take a stash back.
func (w *Workspace) LeaveStashed(ctx context.Context, b *Baseline) error {
	if len(b.SetAside) == 0 {
		return nil
	}
	stashes, err := w.stashes(ctx)
	if err != nil {
		return err
	}
	stashed, err := w.stashed(ctx, stashes, func(stash string) bool { return slices.Contains(b.SetAside, stash) })
	if err != nil {
		return err
	}
	b.SetAside = nil
	return w.HandOver(ctx, b, slices.DeleteFunc(b.OwnerPaths(), func(path string) bool { return !stashed[repo.Path(path)] }))
}
