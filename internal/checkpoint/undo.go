package checkpoint

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"agentrelay/internal/repo"
)

// undoneRefs keeps the checkpoints that undo took off a branch.
const undoneRefs = "refs/agentrelay/undone/"

// mostUndone is how many of them are kept.
const mostUndone = 100

// PlanUndo previews taking back the latest checkpoint, with the agent's own
// commits in its unit. The branch moves back if nothing is lost by that and the
// checkpoint was not pushed; otherwise a new commit reverts it. Below commits of
// the owner's it declines, unless revert is set.
//
// A prefix chooses the checkpoint whose ID starts with it, in place of the latest.
// One that is named so is reverted below the owner's commits too.
func (w *Workspace) PlanUndo(ctx context.Context, prefix string, revert bool) (*Move, error) {
	if err := w.InProgress(); err != nil {
		return nil, err
	}
	log, err := w.logToUndo(ctx, prefix)
	if err != nil {
		return nil, err
	}
	at, err := chooseUndo(log, prefix)
	if err != nil {
		return nil, err
	}
	target := log[at]
	if later := ownersAbove(log, at); later != nil && !revert && prefix == "" {
		return nil, decline("the commit %.12s (%s) came after the checkpoint %.12s, and undo would drop it; `agentrelay undo --revert` takes the checkpoint back with a new commit",
			later.Commit, later.Subject, target.Commit)
	}
	if target.Base != "" && !slices.ContainsFunc(log[at+1:], func(c commit) bool { return c.Commit == target.Base }) {
		return nil, decline("the unit of %.12s began at %.12q, which is no longer on this branch; use `git revert`", target.Commit, target.Base)
	}
	m := &Move{name: "undo", Checkpoints: []Checkpoint{target.Checkpoint}, From: log[0].Commit, To: target.Base}
	pushed, err := w.pushed(ctx, log[at:], target.Base)
	if err != nil {
		return nil, err
	}
	if revert || pushed || at > 0 || target.Base == "" {
		message := fmt.Sprintf("Undo %q\n\n%s%s\n", target.Subject, undoesTrailer, target.Commit)
		return w.byCommit(ctx, m, target.Base, target.Commit, message)
	}
	m.before = func(ctx context.Context) error { return w.keepUndone(ctx, target.Commit) }
	return w.preview(ctx, m)
}

// keepUndone gives a commit a ref, and drops those of the oldest beyond the limit.
func (w *Workspace) keepUndone(ctx context.Context, commit string) error {
	out, err := w.repo.Output(ctx, "for-each-ref", "--sort=-committerdate", "--format=%(refname)", undoneRefs)
	if err != nil {
		return err
	}
	others := slices.DeleteFunc(strings.Fields(string(out)), func(ref string) bool { return ref == undoneRefs+commit })
	updates := []string{"update " + undoneRefs + commit + " " + commit}
	for _, ref := range others[min(len(others), mostUndone-1):] {
		updates = append(updates, "delete "+ref)
	}
	// Without --no-deref, a symbolic ref planted there would take a branch with it.
	_, err = w.repo.Run(ctx, repo.Command{Args: []string{"update-ref", "--no-deref", "--stdin"}, Stdin: strings.NewReader(strings.Join(updates, "\n") + "\n")})
	return err
}

// logToUndo returns the history of HEAD. Most undos are of the latest commit, and
// need only its parent besides.
func (w *Workspace) logToUndo(ctx context.Context, prefix string) ([]commit, error) {
	if prefix == "" {
		log, err := w.log(ctx, "--max-count=2", "--first-parent", "--ignore-missing", "HEAD")
		if err != nil || len(log) == 2 && log[0].Unit != "" && log[0].Base == log[1].Commit {
			return log, err
		}
	}
	return w.history(ctx, "HEAD")
}

// chooseUndo returns the index of the latest checkpoint that is not undone and
// whose ID starts with prefix.
func chooseUndo(log []commit, prefix string) (int, error) {
	stands := func(c commit) bool { return c.Unit != "" && !c.Undone && strings.HasPrefix(c.Commit, prefix) }
	switch at := slices.IndexFunc(log, stands); {
	case at < 0 && prefix == "":
		return 0, decline("there is no checkpoint to undo on this branch; for uncommitted changes, see `git status` and `agentrelay snapshots`")
	case at < 0:
		return 0, decline("%q is no checkpoint of this branch, or is undone already; see `agentrelay checkpoints`", prefix)
	case prefix != "" && slices.ContainsFunc(log[at+1:], stands):
		return 0, decline("several checkpoints start with %q; give more of the ID", prefix)
	default:
		return at, nil
	}
}

// ownersAbove returns a commit above log[at] that belongs to no unit, if there is one.
func ownersAbove(log []commit, at int) *commit {
	base := ""
	for i, c := range log[:at] {
		if c.Commit == base {
			base = ""
		}
		if c.Unit != "" {
			base = c.Base
		} else if base == "" && !c.ours() {
			return &log[i]
		}
	}
	return nil
}

// pushed reports whether a remote branch has any of the commits of log above base.
func (w *Workspace) pushed(ctx context.Context, log []commit, base string) (bool, error) {
	oldest := log[0]
	if i := slices.IndexFunc(log, func(c commit) bool { return c.parent() == base }); i >= 0 {
		oldest = log[i]
	}
	ref, err := w.repo.Line(ctx, "for-each-ref", "--count=1", "--contains", oldest.Commit, "refs/remotes")
	return ref != "", err
}

// byCommit points m at a new commit that undoes the changes from base to tip, or
// for a redo makes them again.
func (w *Workspace) byCommit(ctx context.Context, m *Move, base, tip, message string) (*Move, error) {
	j, err := w.start()
	if err != nil {
		return nil, err
	}
	defer j.end()
	changes, err := w.repo.Diff(ctx, base, tip)
	if err != nil {
		return nil, err
	}
	files, err := w.repo.Files(ctx, m.From)
	if err != nil {
		return nil, err
	}
	entries := repo.Entries{}
	var overlaps []repo.Path
	for _, change := range changes {
		merged, ok, err := j.merge(ctx, change.To, files[change.Path], change.From)
		if err != nil {
			return nil, err
		} else if !ok {
			overlaps = append(overlaps, change.Path)
		}
		entries[change.Path] = merged
		delete(files, change.Path)
	}
	if overlaps = append(overlaps, collisions(entries, slices.Collect(maps.Keys(files)))...); len(overlaps) > 0 {
		return nil, decline("later commits changed the same lines of %s; use `git revert %.12s` and resolve that by hand", some(overlaps), tip)
	}
	tree, err := j.treeWith(ctx, m.From, entries)
	if err != nil {
		return nil, err
	}
	if m.To, err = w.repo.CommitTree(ctx, tree, message, m.From); err != nil {
		return nil, err
	}
	m.Revert = true
	return w.preview(ctx, m)
}

// PlanRedo previews putting back the checkpoint that was last undone here.
func (w *Workspace) PlanRedo(ctx context.Context) (*Move, error) {
	nothing := decline("no checkpoint was undone at this commit; `git for-each-ref %s` lists those undone elsewhere", undoneRefs)
	head, err := w.repo.Resolve(ctx, "HEAD")
	if head == "" {
		return nil, cmp.Or(err, nothing)
	}
	m := &Move{name: "redo", From: head, stacks: true}
	undone, err := w.log(ctx, "--no-walk", "--glob="+undoneRefs+"*", head)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(undone, func(c commit) bool { return c.Unit != "" && c.Base == m.From }); i >= 0 {
		m.Checkpoints, m.To = []Checkpoint{undone[i].Checkpoint}, undone[i].Commit
		m.after = func(ctx context.Context) error {
			_, err := w.repo.Output(ctx, "update-ref", "--no-deref", "-d", undoneRefs+m.To)
			return err
		}
		return w.preview(ctx, m)
	}
	log, err := w.history(ctx, head)
	if err != nil {
		return nil, err
	}
	for _, c := range log {
		if c.undoes == "" {
			continue
		}
		if i := slices.IndexFunc(log, func(t commit) bool { return t.Undone && t.Commit == c.undoes }); i >= 0 {
			m.Checkpoints = []Checkpoint{log[i].Checkpoint}
			return w.byCommit(ctx, m, c.parent(), c.Commit, fmt.Sprintf("Redo %q\n\n%s%s\n", log[i].Subject, redoesTrailer, c.undoes))
		}
	}
	return nil, nothing
}
