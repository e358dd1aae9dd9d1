package checkpoint

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"agentrelay/internal/repo"
	"agentrelay/internal/snapshot"
	"agentrelay/internal/words"
)

// A Move takes the current branch from one commit to another, and the worktree
// with it. The owner's uncommitted work stays, staged or not.
type Move struct {
	// Checkpoints are those taken back or brought in, newest first.
	Checkpoints []Checkpoint `json:"checkpoints"`
	From        string       `json:"from"`
	To          string       `json:"to"`
	// Files will change. Shared are those of them with uncommitted changes.
	Files  []string `json:"files"`
	Shared []string `json:"shared,omitempty"`
	// Revert is set if a new commit takes the checkpoint back, or puts it back.
	Revert bool `json:"revert,omitempty"`
	// Merge is set if a merge commit brings the checkpoints in, and Signed if they get signed.
	Merge  bool `json:"merge,omitempty"`
	Signed bool `json:"signed,omitempty"`
	// Applied is set by [Workspace.Apply]. Snapshot is then the id of the snapshot
	// of Files as they were, if any of them existed.
	Applied  bool   `json:"applied"`
	Snapshot string `json:"snapshot,omitempty"`

	name string
	// before runs first, and may change To for a commit with the same tree. after runs last.
	before, after func(context.Context) error
}

// A crossing is what a move does to the index and the disk.
type crossing struct {
	staging
	// clean holds the files with no uncommitted changes, which git rewrites.
	clean []repo.Change
	// shared holds entries for the others that make git leave them to edits.
	shared repo.Entries
	edits  []snapshot.Edit
}

// preview fills in m's files, and declines if it would discard anything.
func (w *Workspace) preview(ctx context.Context, m *Move) (*Move, error) {
	j, err := w.start()
	if err != nil {
		return nil, err
	}
	defer j.end()
	if _, err := j.cross(ctx, m); err != nil {
		return nil, err
	}
	return m, nil
}

func (j *job) cross(ctx context.Context, m *Move) (*crossing, error) {
	listing, err := j.repo.OwnIndex("").List(ctx)
	if err != nil {
		return nil, err
	}
	if err := j.settled(listing); err != nil {
		return nil, err
	}
	if listing.Head != m.From {
		return nil, errMoved
	}
	changes, err := j.repo.Diff(ctx, m.From, m.To)
	if err != nil {
		return nil, err
	}
	c := &crossing{staging: staging{entries: repo.Entries{}}, shared: repo.Entries{}}
	var dirty []repo.Change
	var dirtyPaths []repo.Path
	m.Files = []string{}
	for _, change := range changes {
		m.Files = append(m.Files, string(change.Path))
		if _, listed := listing.Find(change.Path); listed || !change.From.Exists() && j.isIgnoredFile(listing, change.Path) {
			dirty, dirtyPaths = append(dirty, change), append(dirtyPaths, change.Path)
		} else {
			c.clean = append(c.clean, change)
			c.set(repo.Item{Path: change.Path, Index: change.From}, change.To, false)
		}
	}
	m.Shared = repo.Strings(dirtyPaths)
	if i := slices.IndexFunc(dirtyPaths, j.forbidden); i >= 0 {
		return nil, decline("%s would change %s, a forbid_path with uncommitted changes; move it away first", m.name, dirtyPaths[i])
	}
	onDisk, err := j.onDisk(ctx, dirtyPaths)
	if err != nil {
		return nil, err
	}
	var lost []repo.Path
	for _, change := range dirty {
		item, _ := listing.Find(change.Path)
		if ok, err := j.crossShared(ctx, c, change, item, onDisk[change.Path]); err != nil {
			return nil, err
		} else if !ok {
			lost = append(lost, change.Path)
		}
	}
	if lost = append(lost, j.obstacles(c, listing)...); len(lost) > 0 {
		return nil, wouldDiscard(m, repo.SetOf(lost...).Sorted())
	}
	return c, nil
}

func wouldDiscard(m *Move, paths []repo.Path) error {
	const named = 20
	stash := "git stash push --all -- " + words.Join(repo.Strings(paths[:min(len(paths), named)]))
	return &Declined{InTheWay: paths, Reason: fmt.Sprintf("%s would discard uncommitted work in %s; set that aside with `%s`, then try again", m.name, some(paths), stash)}
}

func (j *job) isIgnoredFile(listing *repo.Listing, path repo.Path) bool {
	info, err := os.Lstat(filepath.Join(j.repo.Root, string(path)))
	return err == nil && !info.IsDir() && slices.ContainsFunc(listing.Ignored, path.Within)
}

// crossShared makes a change in a file that has uncommitted ones, if they don't overlap.
func (j *job) crossShared(ctx context.Context, c *crossing, change repo.Change, item repo.Item, f worktreeFile) (bool, error) {
	staged, ok, err := j.merge(ctx, change.From, item.Index, change.To)
	if !ok {
		return false, err
	}
	c.set(item, staged, item.Intent && !staged.Exists())
	if c.shared[change.Path] = change.To; change.From.Mode == repo.Gitlink || change.To.Mode == repo.Gitlink {
		return true, nil // git does not move a submodule's checkout either
	}
	merged, ok, err := j.merge(ctx, change.From, f.entry, change.To)
	switch {
	case f.entry == change.From:
		c.shared[change.Path], c.clean = change.From, append(c.clean, change)
	case ok && merged != f.entry:
		c.edits = append(c.edits, j.edit(ctx, f, merged))
	}
	return ok, err
}

// obstacles returns what is where a new file must go, on disk or in the index.
// Git would overwrite it, if it is ignored.
func (j *job) obstacles(c *crossing, listing *repo.Listing) (paths []repo.Path) {
	going := repo.PathSet{}
	for _, change := range c.clean {
		going[change.Path] = change.From.Exists()
	}
	for _, change := range c.clean {
		if change.To.IsBlob() && !change.From.IsBlob() {
			paths = append(paths, slices.DeleteFunc(j.files.InTheWay(change.Path), func(p repo.Path) bool { return going[p] })...)
		}
	}
	var staged []repo.Path
	for _, item := range listing.Items {
		if _, changes := c.entries[item.Path]; !changes && item.Index.Exists() {
			staged = append(staged, item.Path)
		}
	}
	return append(paths, collisions(c.entries, staged)...)
}

// Apply makes a previewed move, after a snapshot of the files that it changes.
// It checks everything again, and declines if the move is no longer safe.
func (w *Workspace) Apply(ctx context.Context, m *Move) error {
	j, err := w.start()
	if err != nil {
		return err
	}
	defer j.end()
	if m.before != nil {
		if err := m.before(ctx); err != nil {
			return err
		}
	}
	c, err := j.cross(ctx, m)
	if err != nil {
		return err
	}
	content := snapshot.Content{Reason: m.name, Staged: repo.Entries{}}
	for _, path := range m.Files {
		content.Paths = append(content.Paths, repo.Path(path))
	}
	for _, item := range c.was {
		if item.Unstaged && item.Index != item.Head {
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
	if err := index.Set(ctx, c.shared); err != nil {
		return err
	}
	if _, err := index.Output(ctx, "update-index", "-q", "--ignore-submodules", "--refresh"); err != nil {
		return err
	}
	return j.publish(ctx, &c.staging, func(ctx context.Context) error {
		_, err := index.Output(ctx, "reset", "--quiet", "--keep", m.To, "--")
		return err
	})
}

// finish edits the shared files, and tells the index what git did to the others.
func (j *job) finish(ctx context.Context, c *crossing) error {
	if err := snapshot.Apply(j.repo.Root, c.edits); err != nil {
		return err
	}
	var sparse []repo.Path
	for _, change := range c.clean {
		if _, err := os.Lstat(filepath.Join(j.repo.Root, string(change.Path))); err != nil && change.To.Exists() && c.entries[change.Path].Exists() {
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
