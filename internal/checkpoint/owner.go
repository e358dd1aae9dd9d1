package checkpoint

import (
	"context"
	"os"
	"slices"
	"strings"

	"agentrelay/internal/repo"
	"agentrelay/internal/snapshot"
)

// known reports whether the baseline can say what the file held.
func (o Owned) known() bool {
	return !o.Unindexed && (o.Stored || !o.Exists() || o.Mode == repo.Gitlink)
}

// overlay returns an index of the commit head with the owner's stored files on
// top, as git would have added them.
func (j *job) overlay(ctx context.Context, head string, owned []Owned) (repo.Index, error) {
	dir := j.name()
	index := j.repo.IndexAt(j.name())
	entries := repo.Entries{}
	var edits []snapshot.Edit
	var paths []repo.Path
	for _, o := range owned {
		switch {
		case !o.known():
		case o.Stored:
			entries[o.Path] = o.Head // how git converts line ends depends on it
			edits, paths = append(edits, j.files.Store.Edit(o.File)), append(paths, o.Path)
		case !o.Exists() || o.Sum != "" && o.Index.Mode == repo.Gitlink:
			entries[o.Path] = repo.Entry{Mode: o.Mode, ID: o.Sum}
		}
	}
	steps := []func() error{
		func() error { return os.Mkdir(dir, 0o700) },
		func() error { return snapshot.Apply(dir, edits) },
		func() error { return index.Read(ctx, head) },
		func() error { return index.Set(ctx, entries) },
		func() error { return index.Over(dir).Add(ctx, paths) },
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return index, err
		}
	}
	return index, nil
}

// BaselineTree returns what [Scan.Tree] was at the baseline, less any leftovers.
func (w *Workspace) BaselineTree(ctx context.Context, b *Baseline) (string, error) {
	if len(b.Owned) == 0 && b.Head != "" {
		return w.repo.Line(ctx, "rev-parse", "--verify", b.Head+"^{tree}")
	}
	j, err := w.start()
	if err != nil {
		return "", err
	}
	defer j.end()
	index, err := j.overlay(ctx, b.Head, b.Owned)
	if err != nil {
		return "", err
	}
	return index.WriteTree(ctx)
}

// A share is the owner's part in one file, carried over to the current HEAD.
type share struct {
	Owned
	// head is the file in the current HEAD. work and staged are head with the
	// owner's changes on disk and in the index.
	head, work, staged repo.Entry
	// stale says that HEAD has since changed the lines that the owner had staged.
	stale bool
}

// shares works out the owner's part in each of owned.
func (j *job) shares(ctx context.Context, listing *repo.Listing, owned []Owned) (map[repo.Path]share, error) {
	if len(owned) == 0 {
		return nil, nil
	}
	index, err := j.overlay(ctx, listing.Head, owned)
	if err != nil {
		return nil, err
	}
	changes, err := index.Diff(ctx, listing.Head)
	if err != nil {
		return nil, err
	}
	onDisk := repo.Entries{}
	for _, change := range changes {
		onDisk[change.Path] = change.To
	}
	heads := j.headsOf(listing)
	shares := map[repo.Path]share{}
	for _, o := range owned {
		s := share{Owned: o}
		if s.head, err = heads(ctx, o.Path); err != nil {
			return nil, err
		}
		work, differs := onDisk[o.Path]
		if o.Mode == repo.Gitlink {
			work = repo.Entry{Mode: o.Mode, ID: o.Sum}
		} else if !differs {
			work = s.head
		}
		if shares[o.Path], err = j.carry(ctx, s, work); err != nil {
			return nil, err
		}
	}
	return shares, nil
}

// carry fills in s from the owner's version on disk, and in the index.
func (j *job) carry(ctx context.Context, s share, work repo.Entry) (_ share, err error) {
	if s.Staged.Stored { // git may have dropped it since it left the index
		if _, err := j.files.Entry(ctx, s.Staged); err != nil {
			return s, err
		}
	}
	var ok bool
	if s.work, ok, err = j.merge(ctx, s.Head, s.head, work); err != nil {
		return s, err
	} else if !ok {
		s.work = work
	}
	if s.staged, ok, err = j.merge(ctx, s.Head, s.head, s.Index); !ok {
		s.staged, s.stale = s.Index, true
	}
	return s, err
}

// strip takes the owner's changes out of a version of the file. ok is false if
// they can't be told from the rest.
func (j *job) strip(ctx context.Context, s share, version repo.Entry) (stripped repo.Entry, ok bool, err error) {
	if !s.known() {
		return version, version == s.head, nil
	}
	stripped = version
	versions := []repo.Entry{s.work}
	if both, ok, err := j.merge(ctx, s.head, s.work, s.staged); err != nil {
		return version, false, err
	} else if !ok || both != s.work { // some of it was only staged
		versions = append(versions, s.staged)
	}
	for _, owners := range versions {
		before := stripped
		if stripped, ok, err = j.merge(ctx, owners, s.head, before); !ok {
			return version, false, err
		}
		if moved, err := j.movedWithin(ctx, s.head, owners, before, stripped); moved || err != nil {
			return version, false, err
		}
	}
	return stripped, true, nil
}

// movedWithin reports whether stripped still has lines of the owner's, which
// looked like new ones to the merge because they were moved.
func (j *job) movedWithin(ctx context.Context, head, owners, version, stripped repo.Entry) (bool, error) {
	if owners == head || stripped == head || !head.IsBlob() || !owners.IsBlob() || !version.IsBlob() || !stripped.IsBlob() {
		return false, nil
	}
	blobs, err := j.repo.Blobs(ctx, head.ID, owners.ID, version.ID, stripped.ID)
	inHead, inVersion, inStripped := linesOf(blobs[head.ID]), linesOf(blobs[version.ID]), linesOf(blobs[stripped.ID])
	for line, n := range linesOf(blobs[owners.ID]) {
		if gained := inStripped[line] - inHead[line]; n > inHead[line] && gained > max(inVersion[line]-n, 0) {
			return true, err
		}
	}
	return false, err
}

// fitsStaging reports whether the agent's version can go on top of what the owner
// staged, and come off again.
func (j *job) fitsStaging(ctx context.Context, s share, agents repo.Entry) (bool, error) {
	both, ok, err := j.stack(ctx, s.head, s.staged, agents)
	if !ok || both == agents {
		return ok, err
	}
	back, ok, err := j.merge(ctx, agents, both, s.head)
	return ok && back == s.staged, err
}

// reversible reports whether undo would take the agent's version out of the one on
// disk, and redo put it back, with every line in its place. Among lines that repeat,
// a merge can put a hunk beside the wrong one.
func (j *job) reversible(ctx context.Context, s share, agents, version repo.Entry) (bool, error) {
	undone, ok, err := j.merge(ctx, agents, version, s.head)
	if !ok {
		return false, err
	}
	redone, ok, err := j.stack(ctx, s.head, undone, agents)
	if !ok || redone != version {
		return false, err
	}
	if undone.ID == s.work.ID || !undone.IsBlob() || !s.work.IsBlob() {
		return true, nil
	}
	// Either the agent has reverted some of the owner's changes, or lines are out of order.
	blobs, err := j.repo.Blobs(ctx, undone.ID, s.work.ID)
	sorted := func(id string) []string { return slices.Sorted(strings.Lines(string(blobs[id]))) }
	return !slices.Equal(sorted(undone.ID), sorted(s.work.ID)), err
}
