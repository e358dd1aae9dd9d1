package snapshot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"agentrelay/internal/repo"
)

// A selection is the part of a snapshot that is to be restored.
type selection struct {
	id, head      string
	files, staged []File
	committed     []repo.Path
	skipped       []Skipped
}

func (s *selection) empty() bool { return len(s.files)+len(s.staged)+len(s.committed) == 0 }

// candidates returns the snapshots to search, newest first. If nothing is named, those
// are what was saved since the latest unit began: older ones would bring back old files.
func (t *Tree) candidates(id string, wanted repo.PathSet) (ids []string, err error) {
	if id != "" {
		return []string{id}, nil
	}
	summaries, err := t.List()
	for _, summary := range summaries {
		if len(wanted) > 0 || summary.Kind != Interim {
			ids = append(ids, summary.ID)
		}
		if len(wanted) == 0 && summary.Kind == Start {
			break
		}
	}
	return ids, err
}

func (t *Tree) choose(ctx context.Context, id string, wanted repo.PathSet) (*selection, error) {
	ids, err := t.candidates(id, wanted)
	if err != nil {
		return nil, err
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
	if len(wanted) == 0 && !named {
		return nil, fmt.Errorf("%w with files from the latest unit; name a file, or one of `agentrelay snapshots`", ErrNotFound)
	}
	what := cmp.Or(strings.Join(repo.Strings(wanted.Sorted()), " or "), "any files")
	if named {
		return nil, fmt.Errorf("%w %s with %s to restore; `agentrelay snapshots` lists the others", ErrNotFound, id, what)
	}
	return nil, fmt.Errorf("%w with %s to restore; `agentrelay snapshots` lists them", ErrNotFound, what)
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
