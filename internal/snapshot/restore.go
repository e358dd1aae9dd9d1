package snapshot

import (
	"context"
	"errors"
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
// id it takes the latest snapshot that holds any of the files.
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

// A selection is the part of a snapshot that is to be restored.
type selection struct {
	id, head      string
	files, staged []File
	committed     []repo.Path
	skipped       []Skipped
}

func (s *selection) empty() bool { return len(s.files)+len(s.staged)+len(s.committed) == 0 }

func (t *Tree) choose(ctx context.Context, id string, wanted repo.PathSet) (*selection, error) {
	ids := []string{id}
	if id == "" {
		summaries, err := t.List()
		if err != nil {
			return nil, err
		}
		ids = nil
		for _, summary := range summaries {
			ids = append(ids, summary.ID)
		}
	}
	named := id != ""
	for _, id := range ids {
		snap, err := t.Store.Load(id)
		if errors.Is(err, errDamaged) && !named { // the power failed before its command ran
			continue
		} else if err != nil {
			return nil, err
		}
		if string(snap.Root) != t.Repo.Root {
			return nil, fmt.Errorf("snapshot %s is of another worktree; restore it from %s", id, snap.Root)
		}
		chosen, err := t.selectFrom(ctx, snap, wanted)
		if err != nil || !chosen.empty() {
			return chosen, err
		}
		// An older snapshot must not pass for the one that should have held the file.
		if len(chosen.skipped) > 0 {
			return nil, fmt.Errorf("snapshot %s does not hold %s (%s); `agentrelay snapshots` lists the others", id, chosen.skipped[0].Path, chosen.skipped[0].Reason)
		}
	}
	return nil, fmt.Errorf("%w with such files to restore; `agentrelay snapshots` lists them", ErrNotFound)
}

// selectFrom takes the wanted part of snap. If none is named, that is all that
// it saved.
func (t *Tree) selectFrom(ctx context.Context, snap *Snapshot, wanted repo.PathSet) (*selection, error) {
	inHead := repo.SetOf(snap.Committed...)
	if len(wanted) == 0 {
		wanted = repo.SetOf(".")
	} else if len(inHead) == 0 {
		inHead = wanted
	}
	unwanted := func(f File) bool { return !f.Stored || !wanted.Covers(f.Path) }
	roots := wanted.Sorted()
	s := &selection{
		id: snap.ID, head: snap.Head,
		files:  slices.DeleteFunc(slices.Clone(snap.Files), unwanted),
		staged: slices.DeleteFunc(slices.Clone(snap.Staged), unwanted),
		skipped: slices.DeleteFunc(slices.Clone(snap.Skipped), func(s Skipped) bool {
			return !wanted.Covers(s.Path) && !slices.ContainsFunc(roots, repo.SetOf(s.Path).Covers)
		}),
	}
	if snap.Head == "" || len(inHead) == 0 {
		return s, nil
	}
	committed, err := t.Repo.Files(ctx, snap.Head)
	if err != nil {
		return nil, fmt.Errorf("snapshot %s needs the commit %s; if .git was lost, run `agentrelay restore --git` first: %w", snap.ID, snap.Head, err)
	}
	for _, f := range snap.Files {
		delete(committed, f.Path)
	}
	for path, entry := range committed {
		if entry.IsBlob() && inHead.Covers(path) && wanted.Covers(path) {
			s.committed = append(s.committed, path)
		}
	}
	return s, nil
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
