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

// LeaveStashed makes the files that the owner has stashed, or taken out of a stash
// that b knows, theirs as they are now. It returns those that hold changes, which may
// be the agent's too. It comes last, since until then the owner may take a stash back.
func (w *Workspace) LeaveStashed(ctx context.Context, b *Baseline) ([]string, error) {
	if len(b.Stashes) == 0 {
		return nil, nil
	}
	stashes, err := w.stashes(ctx)
	if err != nil {
		return nil, err
	}
	gone := func(stash string) bool { return !slices.Contains(stashes, stash) }
	setAside := func(stash string) bool { return slices.Contains(b.SetAside, stash) }
	paths, err := w.popped(ctx, b, slices.DeleteFunc(slices.Clone(b.Stashes), func(stash string) bool { return !gone(stash) || setAside(stash) }))
	if err != nil {
		return nil, err
	}
	owners, err := w.stashed(ctx, stashes, setAside)
	if err != nil {
		return nil, err
	}
	agents, err := w.stashed(ctx, stashes, func(stash string) bool { return len(owners) > 0 && !slices.Contains(b.Stashes, stash) })
	if err != nil {
		return nil, err
	}
	for _, o := range b.Owned {
		if owners[o.Path] && !agents[o.Path] { // what the agent stashed is given back
			paths = append(paths, o.Path)
		}
	}
	b.SetAside, b.Stashes = nil, slices.DeleteFunc(b.Stashes, gone)
	return w.leave(ctx, b, paths)
}

// leave hands paths over, and returns those that changed since b. One that is as
// committed becomes nobody's.
func (w *Workspace) leave(ctx context.Context, b *Baseline, paths []repo.Path) (changed []string, _ error) {
	if len(paths) == 0 {
		return nil, nil
	}
	s, err := w.survey(ctx, w.repo.OwnIndex(""), b, nil)
	if err != nil {
		return nil, err
	}
	wanted := repo.SetOf(paths...)
	b.Owned = slices.DeleteFunc(b.Owned, func(o Owned) bool {
		_, listed := s.listing.Find(o.Path)
		return wanted[o.Path] && !listed
	})
	changed = repo.Strings(slices.DeleteFunc(s.agents(), func(path repo.Path) bool { return !wanted[path] }))
	return changed, w.HandOver(ctx, b, repo.Strings(wanted.Sorted()))
}

// popped returns the files that may hold the changes of stashes which are gone, and
// are not yet known as the owner's. Those of a stash that was only dropped don't.
func (w *Workspace) popped(ctx context.Context, b *Baseline, gone []string) (paths []repo.Path, _ error) {
	var changes []repo.Change
	var changed []repo.Path
	for _, stash := range gone {
		found, _ := w.stashChanges(ctx, stash) // git may have pruned it
		for _, change := range found {
			if _, owned := b.find(change.Path); !owned && !w.forbidden(change.Path) {
				changes, changed = append(changes, change), append(changed, change.Path)
			}
		}
	}
	if len(changes) == 0 {
		return nil, nil
	}
	j, err := w.start()
	if err != nil {
		return nil, err
	}
	defer j.end()
	onDisk, err := j.onDisk(ctx, repo.SetOf(changed...).Sorted())
	if err != nil {
		return nil, err
	}
	for _, change := range changes {
		now := onDisk[change.Path].entry
		if merged, ok, err := j.merge(ctx, change.From, now, change.To); err != nil {
			return nil, err
		} else if !ok || merged == now {
			paths = append(paths, change.Path)
		}
	}
	return paths, nil
}
