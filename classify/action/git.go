package action

import (
	"slices"
	"strings"
)

// Git describes an action on a repository. A [Write] that has one changes the
// repository itself, wherever git finds it, and its Path is Dir.
type Git struct {
	// Dir is the folder that git looks for the repository from.
	Dir string
	// GitDir and WorkTree are absolute, and empty unless the command names them.
	GitDir, WorkTree string

	// Op says what a [Discard] drops, or which [Write] this is.
	Op GitOp
	// Paths holds pathspecs, relative to Dir. None means the whole tree.
	Paths []string
	// Source is the revision that files come from, or that a branch moves to.
	// It is empty for the index.
	Source string
	// Names holds the stashes, refs or worktrees concerned. None means all.
	// For a [BypassHooks] that a variable causes, it holds that as NAME=value.
	Names []string
	// Options holds the options with which git clean would choose the same files.
	Options []string
	// Force marks a forced or deleting push, a forced checkout, and the removal
	// of a worktree that may hold changes.
	Force bool
	// Overlay marks a checkout that leaves the files which Source lacks.
	Overlay bool
	// Untracked marks an add or a stash that takes untracked files too, and
	// Partial a command that may take only some of a file's changes.
	Untracked, Partial bool
	// SkipsHooks marks a push that the pre-push hook would not see.
	SkipsHooks bool
	// Remotes holds the URLs or absolute paths that a push goes to, where known.
	Remotes []string
}

// GitOp is one way to change a repository.
type GitOp string

// The ways to drop work, found in a [Discard].
const (
	RestoreFiles GitOp = "restore"       // overwrites Paths from Source
	CheckoutName GitOp = "checkout"      // RestoreFiles, unless Paths[0] is a revision, which is then the Source
	ResetFiles   GitOp = "reset"         // makes the index and every tracked file match Source
	ResetStaged  GitOp = "reset-staged"  // ResetFiles, for the files whose changes are all staged
	RemoveFiles  GitOp = "remove"        // deletes the tracked files in Paths, changed or not
	CleanFiles   GitOp = "clean"         // deletes the untracked files in Paths
	ResetModules GitOp = "reset-modules" // drops the changes in the submodules in Paths
	DropStash    GitOp = "drop-stash"    // drops the stashes in Names
	DropRef      GitOp = "drop-ref"      // deletes the refs in Names, or moves them to Source
	DropReflog   GitOp = "drop-reflog"   // expires the reflogs of Names
	DropObjects  GitOp = "drop-objects"  // deletes unreachable objects at once
	DropWorktree GitOp = "drop-worktree" // removes the worktrees in Names
)

// The changes that bear on what a later command would drop, found in a [Write]
// or a [Commit].
const (
	StageFiles   GitOp = "stage"        // adds Paths to the index
	UnstageFiles GitOp = "unstage"      // makes Paths in the index match HEAD
	UntrackFiles GitOp = "untrack"      // takes Paths out of the index
	CommitFiles  GitOp = "commit"       // commits the changes in Paths, or without any, the index
	MoveBranch   GitOp = "move-branch"  // points the current branch at another commit
	SwitchBranch GitOp = "switch"       // leaves the current branch where it is
	KeepCommits  GitOp = "keep"         // makes the ref in Names, at Source
	MergeCommits GitOp = "merge"        // merges Source into the current branch
	PushStash    GitOp = "push-stash"   // moves the changes in Paths to a new stash
	ApplyStash   GitOp = "apply-stash"  // brings back the changes of the stash in Names
	PopStash     GitOp = "pop-stash"    // ApplyStash, and drops the stash
	AddWorktree  GitOp = "add-worktree" // makes the worktree in Names
	CreateRepo   GitOp = "create-repo"  // makes a repository in Dir
)

// GitCommand returns the word of git's argv that names its command, or "".
func GitCommand(argv []string) string {
	for i := 1; i < len(argv); i++ {
		switch arg := argv[i]; {
		case slices.Contains([]string{"-c", "-C", "--git-dir", "--work-tree", "--namespace", "--config-env"}, arg):
			i++
		case !strings.HasPrefix(arg, "-"):
			return arg
		}
	}
	return ""
}

// LiteralPathspec reports whether spec names one path, with no magic or wildcard.
func LiteralPathspec(spec string) bool {
	return !strings.HasPrefix(spec, ":") && !strings.ContainsAny(spec, "*?[")
}
