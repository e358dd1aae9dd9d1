package checkpoint

import (
	"context"
	"maps"
	"slices"
	"strings"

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

func (w *Workspace) stashes(ctx context.Context) ([]string, error) {
	out, err := w.repo.Output(ctx, "rev-list", "--walk-reflogs", "--ignore-missing", "refs/stash", "--")
	return strings.Fields(string(out)), err
}

// stashedSince returns the paths in the stashes that b does not know.
func (w *Workspace) stashedSince(ctx context.Context, b *Baseline) (repo.PathSet, error) {
	stashes, err := w.stashes(ctx)
	if err != nil {
		return nil, err
	}
	return w.stashed(ctx, stashes, func(stash string) bool { return !slices.Contains(b.Stashes, stash) })
}

// stashed returns the paths in those of stashes that are wanted.
func (w *Workspace) stashed(ctx context.Context, stashes []string, wanted func(string) bool) (repo.PathSet, error) {
	paths := repo.PathSet{}
	for _, stash := range stashes {
		if !wanted(stash) {
			continue
		}
		changes, err := w.stashChanges(ctx, stash)
		if err != nil {
			return nil, err
		}
		for _, change := range changes {
			paths[change.Path] = true
		}
	}
	return paths, nil
}

// stashChanges returns what a stash holds.
func (w *Workspace) stashChanges(ctx context.Context, stash string) ([]repo.Change, error) {
	changes, err := w.repo.Diff(ctx, stash+"^", stash)
	untracked, _ := w.repo.Files(ctx, stash+"^3") // only "git stash -u" has it
	for path, entry := range untracked {
		changes = append(changes, repo.Change{Path: path, To: entry})
	}
	return changes, err
}
