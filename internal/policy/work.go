package policy

import "context"

// Work says whose work is whose in a tree. A nil Work stands for no open unit:
// all that is uncommitted is the owner's, and the agent has made nothing.
type Work interface {
	// Owners returns those of paths in which the owner had uncommitted work.
	// Paths are relative to the tree, as git prints them. They may be clean by
	// now, with their changes in a stash.
	Owners(ctx context.Context, paths []string) ([]string, error)
	// MadeStash reports whether the unit made the stash with this commit id.
	MadeStash(commit string) bool
	// MadeBranch reports whether the unit made a ref such as "refs/heads/x".
	MadeBranch(ref string) bool
	// MadeWorktree reports whether the unit made the worktree at this absolute,
	// resolved path.
	MadeWorktree(path string) bool
}
