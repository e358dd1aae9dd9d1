package checkpoint

import (
	"cmp"
	"context"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"agentrelay/internal/repo"
	"agentrelay/internal/snapshot"
	"agentrelay/internal/workspace"
)

// Begin takes a baseline and saves its snapshot. All that is uncommitted is the
// owner's, except for leftovers that nobody has touched since; those may be nil.
func (w *Workspace) Begin(ctx context.Context, name string, leftovers *Leftovers) (*Baseline, error) {
	return w.begin(ctx, snapshot.Content{Reason: strings.TrimSpace("begin " + name), Kind: snapshot.Start}, leftovers)
}

// Resume is [Workspace.Begin] for a unit that goes on after a checkpoint.
func (w *Workspace) Resume(ctx context.Context, name string) (*Baseline, error) {
	return w.begin(ctx, snapshot.Content{Reason: "going on with " + name, Kind: snapshot.Interim}, nil)
}

func (w *Workspace) begin(ctx context.Context, content snapshot.Content, leftovers *Leftovers) (*Baseline, error) {
	if _, err := w.repo.Config(ctx); err != nil { // once, for the commands below
		return nil, err
	}
	b := &Baseline{Version: Version, Worktrees: []string{w.repo.Root, filepath.Dir(w.repo.CommonDir)}}
	for _, tree := range workspace.Linked(w.repo.CommonDir) {
		b.Worktrees = append(b.Worktrees, tree.Root)
	}
	content.Pin, content.Keep = true, leftovers.sums(w.files.Store)
	var group errgroup.Group
	group.Go(func() error { return w.noteRefs(ctx, b, &content) })
	listing, err := w.repo.OwnIndex("").Refreshing().List(ctx)
	if err := cmp.Or(err, group.Wait()); err != nil {
		return nil, err
	}
	if listing.Branch == "" && listing.Head != "" {
		content.Refs = append(content.Refs, snapshot.Ref{Name: "HEAD", ID: listing.Head})
	}
	if content.History, err = w.files.KeepHistory(content.Refs); err != nil {
		return nil, err
	}
	ignored := repo.SetOf(listing.Ignored...)
	items := slices.DeleteFunc(slices.Clone(listing.Items), func(item repo.Item) bool {
		if item.Index.Exists() || item.Intent || !w.isDisposable(item) {
			return false
		}
		ignored[item.Path] = true
		return true
	})
	b.Head, b.Branch, b.Ignored = listing.Head, listing.Branch, ignored.Sorted()
	content.Head, content.Branch = b.Head, b.Branch
	if b.Secrets, err = w.files.Look(ctx, snapshot.Unseen(w.secretsIn(listing).Sorted())); err != nil {
		return nil, err
	}
	if b.Owned, err = w.save(ctx, b, content, items); err != nil {
		return nil, err
	}
	leftovers.carryInto(b, w.files.Store)
	return b, nil
}

func (w *Workspace) noteRefs(ctx context.Context, b *Baseline, content *snapshot.Content) error {
	out, err := w.repo.Output(ctx, "for-each-ref", "--format=%(objectname) %(refname) %(symref)")
	if err != nil {
		return err
	}
	for line := range strings.Lines(string(out)) {
		if f := strings.Fields(line); len(f) == 2 {
			content.Refs = append(content.Refs, snapshot.Ref{Name: f[1], ID: f[0]})
			b.Refs = append(b.Refs, f[1])
		}
	}
	if slices.Contains(b.Refs, "refs/stash") {
		b.Stashes, err = w.stashes(ctx)
	}
	return err
}

// save snapshots items for b, and returns them as the owner's.
func (w *Workspace) save(ctx context.Context, b *Baseline, content snapshot.Content, items []repo.Item) ([]Owned, error) {
	content.Staged = repo.Entries{}
	for _, item := range items {
		content.Paths = append(content.Paths, item.Path)
		if item.OnlyStaged() {
			content.Staged[item.Path] = item.Index
		}
	}
	snap, err := w.files.Write(ctx, content)
	if err != nil {
		return nil, err
	}
	b.Snapshots = append(b.Snapshots, snap.ID)
	b.Skipped = append(b.Skipped, slices.DeleteFunc(snap.Skipped, func(s snapshot.Skipped) bool { return s.Reason == snapshot.Secret })...)
	staged := byPath(snap.Staged)
	owned := make([]Owned, len(items))
	for i, item := range items {
		owned[i] = Owned{
			File: snap.Files[i], Head: item.Head, Index: item.Index, Staged: staged[item.Path],
			Intent: item.Intent, Unindexed: item.Conflict || item.Inside,
		}
	}
	return owned, nil
}

func byPath(files []snapshot.File) map[repo.Path]snapshot.File {
	found := make(map[repo.Path]snapshot.File, len(files))
	for _, f := range files {
		found[f.Path] = f
	}
	return found
}

// secretsIn returns the forbidden paths that are not as committed. It looks into
// an ignored folder only if the whole of it is forbidden.
func (w *Workspace) secretsIn(listing *repo.Listing) repo.PathSet {
	secrets := repo.PathSet{}
	for _, item := range listing.Items {
		if w.forbidden(item.Path) {
			secrets[item.Path] = true
		}
	}
	for _, ignored := range listing.Ignored {
		if !w.forbidden(ignored) && !w.forbidden(ignored+"/*") {
			continue
		}
		_ = filepath.WalkDir(filepath.Join(w.repo.Root, string(ignored)), func(file string, entry fs.DirEntry, err error) error {
			if path := repo.Path(strings.TrimPrefix(file, w.repo.Root+"/")); err == nil && !entry.IsDir() && w.forbidden(path) {
				secrets[path] = true
			}
			return nil
		})
	}
	return secrets
}

// HandOver makes paths the owner's as they are now, with any changes of the
// agent's that are in them. It changes b.
func (w *Workspace) HandOver(ctx context.Context, b *Baseline, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	listing, err := w.repo.OwnIndex("").List(ctx)
	if err != nil {
		return err
	}
	heads := w.headsOf(listing)
	var items []repo.Item
	for _, path := range paths {
		item, listed := listing.Find(repo.Path(path))
		if _, owned := b.find(item.Path); !listed && !owned {
			continue
		} else if !listed {
			if item.Head, err = heads(ctx, item.Path); err != nil {
				return err
			}
			item.Index = item.Head
		}
		items = append(items, item)
	}
	owned, err := w.save(ctx, b, snapshot.Content{Reason: "the owner's edits during a unit", Kind: snapshot.Interim, Pin: true, Head: listing.Head}, items)
	b.own(owned)
	return err
}

// headsOf returns a function that finds a path's version in HEAD.
func (w *Workspace) headsOf(listing *repo.Listing) func(context.Context, repo.Path) (repo.Entry, error) {
	var all repo.Entries
	return func(ctx context.Context, path repo.Path) (_ repo.Entry, err error) {
		if item, ok := listing.Find(path); ok || listing.Head == "" {
			return item.Head, nil
		}
		if all == nil {
			all, err = w.repo.Files(ctx, listing.Head)
		}
		return all[path], err
	}
}

// Release lets the baseline's snapshots be pruned. They can be restored until then.
func (w *Workspace) Release(b *Baseline) error {
	if b == nil {
		return nil
	}
	for _, id := range b.Snapshots {
		if err := w.files.Store.Unpin(id); err != nil {
			return err
		}
	}
	return nil
}

// SavedIn returns the id of the snapshot that has the owner's latest version of each file.
func (w *Workspace) SavedIn(b *Baseline) map[string]string {
	ids := map[string]string{}
	for _, id := range b.Snapshots {
		snap, err := w.files.Store.Load(id)
		if err != nil {
			continue // it can't be restored either
		}
		for _, f := range snap.Files {
			if ids[string(f.Path)] = ""; f.Stored {
				ids[string(f.Path)] = id
			}
		}
	}
	return ids
}
