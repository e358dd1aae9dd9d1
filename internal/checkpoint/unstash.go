package checkpoint

import (
	"context"
	"maps"
	"slices"

	"agentrelay/internal/repo"
	"agentrelay/internal/snapshot"
)

// unstash puts back on disk the owner's changes that a stash took away during
// the unit. The stash stays.
func (j *job) unstash(ctx context.Context, s *Scan) error {
	touched := slices.DeleteFunc(slices.Clone(s.baseline.Owned), func(o Owned) bool {
		return !s.touched(o) || !o.known() || o.Mode == repo.Gitlink
	})
	if len(touched) == 0 {
		return nil
	}
	stashed, err := j.stashedSince(ctx, s.baseline)
	touched = slices.DeleteFunc(touched, func(o Owned) bool { return !stashed[o.Path] })
	if err != nil || len(touched) == 0 {
		return err
	}
	shares, err := j.shares(ctx, s.listing, touched)
	if err != nil {
		return err
	}
	onDisk, err := j.onDisk(ctx, slices.Collect(maps.Keys(shares)))
	if err != nil {
		return err
	}
	var edits []snapshot.Edit
	for path, share := range shares {
		now := onDisk[path]
		merged, ok, err := j.merge(ctx, share.head, now.entry, share.work)
		if err != nil {
			return err
		}
		switch {
		case !ok || merged == now.entry || !now.Exists() && len(j.files.InTheWay(path)) > 0:
		case merged == share.work && share.head == share.Head && share.Stored:
			edits = append(edits, j.files.Store.Edit(share.File))
		default:
			edits = append(edits, j.edit(ctx, now, merged))
		}
	}
	if _, err := j.files.SaveBefore(ctx, snapshot.Content{Reason: "returning the owner's stashed work"}, edits); err != nil {
		return err
	}
	return snapshot.Apply(j.repo.Root, edits)
}

// stashedSince returns the paths in the stashes that b does not know.
func (j *job) stashedSince(ctx context.Context, b *Baseline) (repo.PathSet, error) {
	stashes, err := j.stashes(ctx)
	if err != nil {
		return nil, err
	}
	paths := repo.PathSet{}
	for _, stash := range stashes {
		if slices.Contains(b.Stashes, stash) {
			continue
		}
		changes, err := j.repo.Diff(ctx, stash+"^", stash)
		if err != nil {
			return nil, err
		}
		for _, change := range changes {
			paths[change.Path] = true
		}
		untracked, _ := j.repo.Files(ctx, stash+"^3") // only "git stash -u" has it
		for path := range untracked {
			paths[path] = true
		}
	}
	return paths, nil
}

// A worktreeFile is a file on disk, with the version that git would add.
type worktreeFile struct {
	snapshot.File
	entry repo.Entry
}

func (j *job) onDisk(ctx context.Context, paths []repo.Path) (map[repo.Path]worktreeFile, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	files, err := j.files.Look(ctx, snapshot.Unseen(paths))
	if err != nil {
		return nil, err
	}
	index, err := j.repo.CopyIndex(j.name())
	if err != nil {
		return nil, err
	}
	before, err := index.Entries(ctx)
	if err != nil {
		return nil, err
	}
	fresh := repo.Entries{}
	var present []repo.Path
	for _, f := range files {
		if fresh[f.Path] = (repo.Entry{}); f.Exists() {
			fresh[f.Path], present = before[f.Path], append(present, f.Path) // a new entry has no flags
		}
	}
	if err := index.Set(ctx, fresh); err != nil {
		return nil, err
	}
	if err := index.Add(ctx, present); err != nil {
		return nil, err
	}
	entries, err := index.Entries(ctx)
	found := map[repo.Path]worktreeFile{}
	for _, f := range files {
		found[f.Path] = worktreeFile{f, entries[f.Path]}
	}
	return found, err
}

// edit returns the edit that makes f into a version from the repository. A file
// that git stores unconverted stays so, whatever a checkout would do to it.
func (j *job) edit(ctx context.Context, f worktreeFile, to repo.Entry) snapshot.Edit {
	mode := to.Mode
	if mode == f.entry.Mode { // git may have been told to disregard modes
		mode = f.Mode
	}
	return snapshot.Edit{File: snapshot.File{Path: f.Path, Mode: mode, Perm: f.Perm}, Content: func() ([]byte, error) {
		ids := []string{to.ID}
		if f.entry.IsBlob() {
			ids = append(ids, f.entry.ID)
		}
		blobs, err := j.repo.Blobs(ctx, ids...)
		if err != nil || to.Mode == repo.Symlink || f.Exists() && snapshot.Sum(blobs[f.entry.ID]) == f.Sum {
			return blobs[to.ID], err
		}
		return j.repo.Output(ctx, "cat-file", "--filters", "--path="+string(f.Path), to.ID)
	}}
}
