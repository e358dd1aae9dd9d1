package checkpoint

import (
	"context"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"agentrelay/internal/repo"
	"agentrelay/internal/snapshot"
)

// Apply makes a previewed move, after a snapshot of the files that it changes.
// It checks everything again, and declines if the move is no longer safe.
func (w *Workspace) Apply(ctx context.Context, m *Move) error {
	if m.before != nil { // it may wait for a passphrase
		if err := m.before(ctx); err != nil {
			return err
		}
	}
	if _, err := w.preview(ctx, m); err != nil {
		return err
	}
	return w.carryOut(ctx, m)
}

// ApplyAtOnce is [Workspace.Apply] for an undo or redo that has only just been
// planned, and so needs no second check.
func (w *Workspace) ApplyAtOnce(ctx context.Context, m *Move) error {
	if m.before != nil {
		if err := m.before(ctx); err != nil {
			return err
		}
	}
	return w.carryOut(ctx, m)
}

func (w *Workspace) carryOut(ctx context.Context, m *Move) error {
	j, err := w.start()
	if err != nil {
		return err
	}
	defer j.end()
	c := m.crossing
	content := snapshot.Content{Reason: m.name, Staged: repo.Entries{}}
	for _, path := range m.Files {
		content.Paths = append(content.Paths, repo.Path(path))
	}
	for _, item := range c.was {
		if item.OnlyStaged() {
			content.Staged[item.Path] = item.Index
		}
	}
	if m.Snapshot, err = w.files.SaveBefore(ctx, content, c.edits); err != nil {
		return err
	}
	if err := j.reset(ctx, m, c); err != nil {
		return err
	}
	m.Applied, ctx = true, context.WithoutCancel(ctx)
	if err := j.finish(ctx, c); err != nil || m.after == nil {
		return err
	}
	return m.after(ctx)
}

// reset runs "git reset --keep" on a copy of the index. On the real one it would
// unstage the owner's work, and refuse a file that both edited.
func (j *job) reset(ctx context.Context, m *Move, c *crossing) error {
	index, err := j.repo.CopyIndex(j.name())
	if err != nil {
		return err
	}
	var meanwhile errgroup.Group
	defer meanwhile.Wait() //nolint:errcheck // publish has it, if it gets that far
	meanwhile.Go(func() error {
		if err := index.Set(ctx, c.shared); err != nil {
			return err
		}
		// Git takes a file that was only touched for a changed one, until it has read it.
		return index.Add(ctx, j.present(c.clean))
	})
	return j.publish(ctx, &c.staging, func(ctx context.Context) error {
		if err := meanwhile.Wait(); err != nil {
			return err
		}
		_, err := index.Output(ctx, "reset", "--quiet", "--keep", m.To, "--")
		return err
	})
}

// present returns the files that changes start from, less those that are not checked out.
func (j *job) present(changes []repo.Change) (paths []repo.Path) {
	for _, change := range changes {
		if change.From.IsBlob() && j.exists(change.Path) {
			paths = append(paths, change.Path)
		}
	}
	return paths
}

func (j *job) exists(path repo.Path) bool {
	_, err := os.Lstat(filepath.Join(j.repo.Root, string(path)))
	return err == nil
}

// finish edits the shared files, and tells the index what git did to the others.
func (j *job) finish(ctx context.Context, c *crossing) error {
	if err := snapshot.Apply(j.repo.Root, c.edits); err != nil {
		return err
	}
	var sparse []repo.Path
	for _, change := range c.clean {
		if change.To.Exists() && c.entries[change.Path].Exists() && !j.exists(change.Path) {
			sparse = append(sparse, change.Path)
		}
	}
	index := j.repo.OwnIndex(j.temp)
	if err := j.whenUnlocked(func() error { return index.Mark(ctx, "--skip-worktree", sparse) }); err != nil {
		return err
	}
	_, _ = index.Output(ctx, "update-index", "-q", "--ignore-submodules", "--refresh") // only saves later commands time
	return nil
}
