package checkpoint

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"

	"agentrelay/internal/repo"
	"agentrelay/internal/snapshot"
)

// A Parking says how to set a unit's changes aside.
type Parking struct {
	// Ref gets a commit of the changes, with Message. If it exists, it keeps its history.
	Ref, Message string
	// Also is a further commit to keep reachable, or "".
	Also string
	// Start is where the agent's unproven commits begin, if that is before the baseline.
	Start string
	// Own says that nobody else works in this tree, so that every commit since Start
	// and any unfinished merge are the agent's.
	Own bool
}

// Parked is the result of [Workspace.Park].
type Parked struct {
	// Commit is the tip of the ref, or "" if there was nothing to keep.
	Commit string `json:"commit"`
	// Snapshot holds the files as they were, if any changes of the agent's were mixed
	// with the owner's and so are not in Commit.
	Snapshot string `json:"snapshot,omitempty"`
	// Owners names the files with work of the owner's that the agent had changed.
	Owners []string `json:"owners,omitempty"`
	// Stays names the changes that can be neither committed nor saved, and are still on disk.
	Stays []string `json:"stays,omitempty"`
}

// Park commits the agent's changes to a ref of their own, with no evidence, and only
// then takes them and the agent's commits out of the tree. The owner's work stays.
func (w *Workspace) Park(ctx context.Context, b *Baseline, p Parking) (parked Parked, err error) {
	if p.Own {
		if err := w.forgetOperations(ctx); err != nil {
			return parked, err
		}
	}
	s, err := w.Scan(ctx, b)
	if err != nil {
		return parked, err
	}
	plan, err := w.Plan(ctx, s)
	if err != nil {
		return parked, err
	}
	head, base := s.listing.Head, plan.Base
	if p.Own || base == b.Head {
		base = p.Start
	}
	if parked.Commit, err = w.keep(ctx, plan, p, base); err != nil {
		return parked, err
	}
	if err := w.clear(ctx, plan, &parked); err != nil {
		return parked, err
	}
	if err := w.Return(ctx, b); err != nil || head == base {
		return parked, err
	}
	return parked, w.Apply(ctx, &Move{name: "parking", From: head, To: base})
}

// forgetOperations makes an unfinished merge or the like into plain changes.
func (w *Workspace) forgetOperations(ctx context.Context) error {
	for _, op := range append(operations, struct{ file, command string }{file: "BISECT_LOG"}) {
		if err := os.RemoveAll(filepath.Join(w.repo.GitDir, op.file)); err != nil {
			return err
		}
	}
	index := w.repo.OwnIndex("")
	listing, err := index.List(ctx)
	if err != nil {
		return err
	}
	conflicts := repo.Entries{}
	for _, item := range listing.Items {
		if item.Conflict {
			conflicts[item.Path] = item.Head
		}
	}
	return index.Set(ctx, conflicts)
}

// keep makes the commit and the ref, unless the agent has left nothing beyond base.
func (w *Workspace) keep(ctx context.Context, plan *Plan, p Parking, base string) (string, error) {
	head := plan.scan.listing.Head
	earlier, err := w.repo.Resolve(ctx, p.Ref)
	if err != nil {
		return "", err
	}
	if earlier != "" && len(plan.taken) == 0 || len(plan.taken) == 0 && head == base && cmp.Or(p.Also, base) == base {
		return earlier, nil
	}
	parents := []string{head}
	for _, other := range []string{p.Also, earlier} {
		if !slices.Contains(parents, other) {
			parents = append(parents, other)
		}
	}
	commit, err := w.repo.CommitTree(ctx, plan.Tree, p.Message, parents...)
	if err == nil {
		err = w.repo.MoveRef(ctx, p.Ref, earlier, commit, "parked")
	}
	return commit, err
}

// clear puts each path that the agent changed back as the owner had it, or else as HEAD does.
func (w *Workspace) clear(ctx context.Context, plan *Plan, parked *Parked) error {
	s, b := plan.scan, plan.scan.baseline
	changed, heads := repo.SetOf(s.agents()...), w.headsOf(s.listing)
	for _, o := range b.Owned {
		if !s.touched(o) {
			continue
		}
		// Work of the owner's that is gone from the tree is lost, unless it was committed.
		if head, err := heads(ctx, o.Path); err != nil {
			return err
		} else if head == o.Head {
			changed[o.Path] = true
		}
	}
	content, unstage := snapshot.Content{Reason: "parking"}, repo.Entries{}
	var edits []snapshot.Edit
	var committed []repo.Path
	mixed := false
	for _, path := range changed.Sorted() {
		item, _ := s.listing.Find(path)
		o, owned := b.find(path)
		if !owned && !item.Inside {
			unstage[path] = item.Head
		}
		if owned {
			parked.Owners = append(parked.Owners, string(path))
		}
		_, left := plan.Why[string(path)]
		switch {
		case s.outside[path] != "" || !owned && !item.Head.Exists() && b.ignored(path) || owned && o.Exists() && !o.Stored:
			parked.Stays = append(parked.Stays, string(path))
			continue
		case owned:
			edits = append(edits, w.files.Store.Edit(o.File))
		case item.Head.Exists():
			committed = append(committed, path)
		default:
			edits = append(edits, snapshot.Edit{File: snapshot.File{Path: path}})
		}
		content.Paths, mixed = append(content.Paths, path), mixed || left
	}
	saved, err := w.files.SaveBefore(ctx, content, edits)
	if err != nil {
		return err
	}
	if mixed {
		parked.Snapshot = saved
	}
	index := w.repo.OwnIndex("")
	if err := index.Set(ctx, unstage); err != nil {
		return err
	}
	if err := snapshot.Apply(w.repo.Root, edits); err != nil {
		return err
	}
	return index.Checkout(ctx, committed)
}
