// Package checkpoint tells an agent's changes from its owner's, commits the
// agent's alone, and takes such commits back.
//
// A unit of work goes like this:
//
//	baseline, err := w.Begin(ctx, name, nil) // all that is uncommitted is the owner's
//	before, err := w.Scan(ctx, baseline)     // before.Tree is what gets tested
//	after, err := w.Rescan(ctx, before)      // after.Since(before) should be empty
//	plan, err := w.Plan(ctx, after)
//	made, err := w.Commit(ctx, plan, message)
//	err = w.Release(baseline)
//
// [Workspace.PlanUndo], [Workspace.PlanRedo] and [Workspace.PlanAccept] preview a
// [Move] of the branch, and [Workspace.Apply] makes it.
//
// In a file that both edited, the agent's part is what a three-way merge leaves when
// it takes the owner's changes back out. The owner's lines are also followed into
// other files, so that no rename or copy carries them into a commit.
//
// Nothing here needs recovery after a crash. This process never holds one of
// git's locks, and the index changes before the branch does, so the state in
// between is the one that "git add" leaves.
package checkpoint

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"agentrelay/internal/repo"
	"agentrelay/internal/snapshot"
)

// A Workspace is one worktree. Only one change may be under way in it at a time.
type Workspace struct {
	// Disposable, if set, names by-products such as caches. One that is neither
	// committed nor staged by the owner counts as ignored.
	Disposable func(path string) bool

	repo  *repo.Repo
	files *snapshot.Tree
}

// New returns the workspace of r. A path that is forbidden is never committed.
func New(r *repo.Repo, store *snapshot.Store, forbidden func(path string) bool) *Workspace {
	return &Workspace{repo: r, files: &snapshot.Tree{Store: store, Repo: r, Forbidden: forbidden}}
}

// Declined is the error for something that is refused, with nothing changed.
type Declined struct {
	Reason string
	// InTheWay holds the paths whose uncommitted changes are the cause, if any are.
	InTheWay []repo.Path
}

func (d *Declined) Error() string { return d.Reason }

func decline(format string, args ...any) error {
	return &Declined{Reason: fmt.Sprintf(format, args...)}
}

// operations lists the files by which git remembers something unfinished.
var operations = []struct{ file, command string }{
	{"rebase-apply/applying", "am"},
	{"rebase-merge", "rebase"},
	{"rebase-apply", "rebase"},
	{"MERGE_HEAD", "merge"},
	{"CHERRY_PICK_HEAD", "cherry-pick"},
	{"REVERT_HEAD", "revert"},
	{"sequencer", "cherry-pick"},
}

// InProgress declines if git is in the middle of a merge, a rebase or the like.
func (w *Workspace) InProgress() error {
	exists := func(name string) bool {
		_, err := os.Lstat(filepath.Join(w.repo.GitDir, name))
		return err == nil
	}
	for _, op := range operations {
		if exists(op.file) {
			return decline("a git %[1]s is in progress; finish it with `git %[1]s --continue` or `git %[1]s --abort` first", op.command)
		}
	}
	if exists("BISECT_LOG") {
		return decline("a git bisect is in progress; end it with `git bisect reset` first")
	}
	return nil
}

// settled declines if git has something unfinished, conflicts included.
func (w *Workspace) settled(listing *repo.Listing) error {
	if err := w.InProgress(); err != nil {
		return err
	}
	for _, item := range listing.Items {
		if item.Conflict {
			return decline("%s has a merge conflict; resolve it and `git add` it first", item.Path)
		}
	}
	return nil
}

// A job is one operation, with a folder for its scratch files.
type job struct {
	*Workspace
	temp    string
	scratch int
}

// start returns a job, which the caller must end.
func (w *Workspace) start() (*job, error) {
	temp, err := w.files.Store.TempDir()
	return &job{Workspace: w, temp: temp}, err
}

func (j *job) end() { _ = os.RemoveAll(j.temp) } // the store sweeps up what is left

// name returns a path for a scratch file or folder.
func (j *job) name() string {
	j.scratch++
	return fmt.Sprintf("%s/%d", j.temp, j.scratch)
}

func (w *Workspace) forbidden(path repo.Path) bool { return w.files.Forbidden(string(path)) }

func (w *Workspace) isDisposable(item repo.Item) bool {
	return !item.Head.Exists() && w.Disposable != nil && w.Disposable(string(item.Path))
}

// some names the first few of paths.
func some(paths []repo.Path) string {
	const shown = 5
	if len(paths) > shown {
		return fmt.Sprintf("%s and %d more", some(paths[:shown]), len(paths)-shown)
	}
	return strings.Join(repo.Strings(paths), ", ")
}
