package checkpoint

import (
	"context"

	"agentrelay/internal/repo"
	"agentrelay/internal/snapshot"
)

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
