package checkpoint

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"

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
	// stacks says that the changes were once made on top of the owner's. See [job.stack].
	stacks bool
	// crossing is from the latest preview.
	crossing *crossing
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
	if m.crossing, err = j.cross(ctx, m); err != nil {
		return nil, err
	}
	return m, nil
}

func (j *job) cross(ctx context.Context, m *Move) (*crossing, error) {
	var changes []repo.Change
	var meanwhile errgroup.Group
	meanwhile.Go(func() (err error) {
		changes, err = j.repo.Diff(ctx, m.From, m.To)
		return err
	})
	listing, err := j.repo.OwnIndex("").List(ctx)
	if err := cmp.Or(err, meanwhile.Wait()); err != nil {
		return nil, err
	}
	if err := j.settled(listing); err != nil {
		return nil, err
	}
	if listing.Head != m.From {
		return nil, errMoved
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
		if ok, err := j.crossShared(ctx, m, c, change, item, onDisk[change.Path]); err != nil {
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
func (j *job) crossShared(ctx context.Context, m *Move, c *crossing, change repo.Change, item repo.Item, f worktreeFile) (bool, error) {
	staged, ok, err := j.combine(ctx, change.From, item.Index, change.To, m.stacks)
	if !ok {
		return false, err
	}
	c.set(item, staged, item.Intent && !staged.Exists())
	if c.shared[change.Path] = change.To; change.From.Mode == repo.Gitlink || change.To.Mode == repo.Gitlink {
		return true, nil // git does not move a submodule's checkout either
	}
	merged, ok, err := j.combine(ctx, change.From, f.entry, change.To, m.stacks)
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
