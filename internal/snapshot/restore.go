package snapshot

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"

	"agentrelay/internal/repo"
)

// Restored says what [Tree.Restore] did.
type Restored struct {
	// From is the id of the snapshot that was restored.
	From string `json:"from"`
	// Files were written, and Staged put back in the index. Unchanged counts the
	// files that were as saved already.
	Files     []string `json:"files"`
	Staged    []string `json:"staged,omitempty"`
	Unchanged int      `json:"unchanged"`
	// Skipped is what the snapshot names but does not hold.
	Skipped []Skipped `json:"skipped,omitempty"`
	// Saved is the id of the snapshot of what was overwritten, if anything was.
	Saved string `json:"saved,omitempty"`
}

// Restore brings back the files of a snapshot, or those below paths. It deletes
// nothing else and moves no branch, and first saves what it overwrites. With no
// id it takes the latest snapshot that holds any of the files; with no paths either,
// none from before the latest unit.
func (t *Tree) Restore(ctx context.Context, id string, paths []string) (*Restored, error) {
	for _, path := range paths {
		if len(t.relative([]string{path})) == 0 {
			return nil, fmt.Errorf("%s is not a file of the worktree %s", path, t.Repo.Root)
		}
	}
	chosen, err := t.choose(ctx, id, repo.SetOf(t.relative(paths)...))
	if err != nil {
		return nil, err
	}
	temp, err := t.Store.TempDir()
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(temp)
	all, err := t.editsFor(ctx, chosen, temp)
	if err != nil {
		return nil, err
	}
	edits, err := t.needed(ctx, all)
	if err != nil {
		return nil, err
	}
	staging, displaced, err := t.stagingFor(ctx, chosen.staged)
	if err != nil {
		return nil, err
	}
	result := &Restored{
		From: chosen.id, Files: []string{}, Unchanged: len(all) - len(edits), Skipped: chosen.skipped,
		Staged: repo.Strings(slices.Sorted(maps.Keys(staging))),
	}
	if result.Saved, err = t.SaveBefore(ctx, Content{Reason: "restore " + chosen.id, Staged: displaced}, edits); err != nil {
		return nil, err
	}
	if err := Apply(t.Repo.Root, edits); err != nil {
		return nil, err
	}
	for _, edit := range edits {
		result.Files = append(result.Files, string(edit.Path))
	}
	slices.Sort(result.Files)
	return result, t.Repo.OwnIndex(temp).Set(ctx, staging)
}

func (t *Tree) editsFor(ctx context.Context, s *selection, temp string) ([]Edit, error) {
	var edits []Edit
	for _, f := range s.files {
		edits = append(edits, t.Store.Edit(f))
	}
	if len(s.committed) == 0 {
		return edits, nil
	}
	index := t.Repo.IndexAt(temp + "/index")
	if err := index.Read(ctx, s.head); err != nil {
		return nil, err
	}
	committed, err := t.CheckOut(ctx, index, s.committed, temp+"/files")
	return append(edits, committed...), err
}

// needed drops the edits that would change nothing.
func (t *Tree) needed(ctx context.Context, edits []Edit) (needed []Edit, err error) {
	files := make([]File, len(edits))
	for i, edit := range edits {
		files[i].Path = edit.Path
	}
	if files, err = t.Look(ctx, files); err != nil {
		return nil, err
	}
	for i, edit := range edits {
		// A committed secret that is still there is left alone: it could not be saved.
		if !files[i].Same(edit.File) && (edit.Stored || files[i].Skip != Secret) {
			needed = append(needed, edit)
		}
	}
	return needed, nil
}

// stagingFor returns the index entries that put files back, and those that they displace.
func (t *Tree) stagingFor(ctx context.Context, files []File) (staging, displaced repo.Entries, err error) {
	if len(files) == 0 {
		return nil, nil, nil
	}
	listing, err := t.Repo.OwnIndex("").List(ctx)
	if err != nil {
		return nil, nil, err
	}
	staging, displaced = repo.Entries{}, repo.Entries{}
	for _, f := range files {
		item, _ := listing.Find(f.Path)
		entry, err := t.Entry(ctx, f)
		if err != nil {
			return nil, nil, err
		}
		if entry != item.Index {
			staging[f.Path] = entry
			if item.Index != item.Head {
				displaced[f.Path] = item.Index
			}
		}
	}
	return staging, displaced, nil
}

// Entry copies a stored file into the repository, through no filter.
func (t *Tree) Entry(ctx context.Context, f File) (repo.Entry, error) {
	data, err := t.Store.Content(f.Sum)
	if err != nil {
		return repo.Entry{}, err
	}
	id, err := t.Repo.WriteBlob(ctx, data)
	return repo.Entry{Mode: f.Mode, ID: id}, err
}
