package snapshot

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/go-git/go-git/v5/plumbing"

	"agentrelay/internal/memo"
	"agentrelay/internal/repo"
)

// A Request says what is about to be lost.
type Request struct {
	// Reason is shown in the list of snapshots. It must hold no secret.
	Reason string
	// Paths holds files and folders, absolute or relative to the root. Those
	// outside the tree are passed over.
	Paths []string
	// Staged also saves the versions that are only in the index, as a git
	// command may discard those.
	Staged bool
}

// Save saves what is at the requested paths. It returns nil if nothing is, and the
// latest snapshot if that has just saved the same: several guards see one command.
func (t *Tree) Save(ctx context.Context, req Request) (*Snapshot, error) {
	content, err := t.survey(ctx, t.relative(req.Paths), req.Staged)
	if err != nil {
		return nil, fmt.Errorf("saving a snapshot: %w", err)
	}
	if len(content.Paths)+len(content.Staged)+len(content.skipped)+len(content.committed) == 0 {
		return nil, nil
	}
	content.Reason, content.mayRepeat = req.Reason, true
	return t.Write(ctx, content)
}

// Content is what goes into a snapshot, file by file.
type Content struct {
	Reason string
	Kind   Kind
	// Paths are saved as they are on disk, and Staged from the repository.
	Paths  []repo.Path
	Staged repo.Entries
	// Keep holds the sums of stored content that must last as long as the snapshot.
	Keep []string
	// Pin spares the snapshot from pruning until [Store.Unpin].
	Pin bool
	// Head is the commit that the files not in Paths are equal to, if that is known.
	Head string
	// Branch, Refs and History, which comes from [Tree.KeepHistory], are for [Tree.Recover].
	Branch  string
	Refs    []Ref
	History string

	skipped   []Skipped
	committed []repo.Path
	mayRepeat bool
}

// Write makes a snapshot, even of nothing. Its Files match content.Paths one
// for one, with those that are missing or skipped.
func (t *Tree) Write(ctx context.Context, content Content) (*Snapshot, error) {
	snap := &Snapshot{
		Summary: Summary{Root: repo.Path(t.Repo.Root), Reason: content.Reason, Kind: content.Kind, History: content.History},
		Skipped: content.skipped, Head: content.Head, Committed: content.committed,
		Branch: content.Branch, Refs: content.Refs,
	}
	err := t.Store.locked(func() (err error) {
		var room atomic.Int64
		room.Store(t.Store.Limits.Bytes / 2)
		if snap.Files, err = t.look(ctx, Unseen(content.Paths), &room); err != nil {
			return err
		}
		if snap.Staged, err = t.saveStaged(ctx, content.Staged, snap.Files); err != nil {
			return err
		}
		sums := snap.tally()
		if latest := t.Store.justSaved(snap); latest != nil && content.mayRepeat {
			snap = latest
			return nil
		}
		commit, err := t.Store.record(snap, append(sums, content.Keep...), content.Pin)
		if err == nil && content.mayRepeat && len(snap.Files) <= allIgnored.files {
			lastSaves.Store(t.Store.dir, lastSave{snap, commit})
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("saving a snapshot in %s: %w", t.Store.dir, err)
	}
	return snap, nil
}

// lastSaves holds the latest snapshot that [Tree.Save] made in each store, unless it is huge.
var lastSaves memo.Map[string, lastSave]

type lastSave struct {
	*Snapshot
	commit string
}

// justSaved returns the latest snapshot, if it is recent and holds what snap does.
func (s *Store) justSaved(snap *Snapshot) *Snapshot {
	last, ok := lastSaves.Load(s.dir)
	if !ok || time.Since(last.Time) > time.Minute || !last.holdsSameAs(snap) {
		return nil
	}
	n, _ := strconv.Atoi(last.ID)
	_, noNewer := os.Lstat(s.path(snapshotRefs, strconv.Itoa(n+1)))
	if target, _ := os.ReadFile(s.path(snapshotRefs, last.ID)); noNewer == nil || string(target) != last.commit+"\n" || !s.Has(last.commit) {
		return nil
	}
	return last.Snapshot
}

func (snap *Snapshot) holdsSameAs(other *Snapshot) bool {
	same := func(a, b File) bool { return a.Path == b.Path && a.Same(b) && a.Perm == b.Perm && a.Stored == b.Stored }
	return snap.Root == other.Root && snap.Head == other.Head &&
		slices.EqualFunc(snap.Files, other.Files, same) && slices.EqualFunc(snap.Staged, other.Staged, same) &&
		slices.Equal(snap.Committed, other.Committed) && slices.Equal(snap.Skipped, other.Skipped)
}

// tally fills in the totals and the skipped files, and returns the stored sums.
func (snap *Snapshot) tally() (sums []string) {
	for _, f := range slices.Concat(snap.Files, snap.Staged) {
		if f.Stored {
			sums = append(sums, f.Sum)
			snap.Count++
			snap.Bytes += f.Size
		} else if f.Skip != "" {
			snap.Skipped = append(snap.Skipped, Skipped{f.Path, f.Skip})
		}
	}
	snap.Unsaved = len(snap.Skipped)
	return sums
}

// saveStaged copies versions from the repository, which drops them some time
// after they leave the index.
func (t *Tree) saveStaged(ctx context.Context, staged repo.Entries, onDisk []File) (files []File, err error) {
	tooLarge := map[repo.Path]bool{}
	for _, f := range onDisk {
		tooLarge[f.Path] = f.Skip == TooLarge || f.Skip == NoRoom
	}
	var ids []string
	for _, path := range slices.Sorted(maps.Keys(staged)) {
		if entry := staged[path]; entry.IsBlob() && !t.Forbidden(string(path)) && !tooLarge[path] {
			files, ids = append(files, File{Path: path, Mode: entry.Mode}), append(ids, entry.ID)
		}
	}
	const batch = 256 // bounds the memory in use
	for start := 0; start < len(ids); start += batch {
		some := ids[start:min(start+batch, len(ids))]
		blobs, err := t.Repo.Blobs(ctx, some...)
		if err != nil {
			return nil, err
		}
		for i, id := range some {
			f := &files[start+i]
			if f.Size = int64(len(blobs[id])); f.Size > t.Store.Limits.File {
				f.Skip = TooLarge
				continue
			}
			f.Stored = true
			if f.Sum, err = t.Store.put(plumbing.BlobObject, blobs[id]); err != nil {
				return nil, err
			}
		}
	}
	return files, nil
}
