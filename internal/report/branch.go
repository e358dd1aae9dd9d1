package report

import (
	"slices"
	"strings"
	"time"

	"agentrelay/internal/checkpoint"
	"agentrelay/internal/lazy"
	"agentrelay/internal/snapshot"
	"agentrelay/internal/unit"
)

// detached stands for the branch of a reader's tree that is on none.
const detached = "HEAD"

// A branch is what git says of one.
type branch struct {
	// ref is empty if there is no such branch, and tree if no worktree is on it.
	ref, tree string
	// checkpoints are newest first. They are read when they are first needed.
	checkpoints  []checkpoint.Checkpoint
	read, failed bool
}

// readBranches finds every branch and its worktree, with one start of git.
func (b *builder) readBranches() {
	const fields = 3
	b.own, b.branches = detached, map[string]*branch{}
	out, err := b.git.Output(b.ctx, "for-each-ref", "--format=%(HEAD)%00%(refname)%00%(worktreepath)%00", "refs/heads")
	b.miss(err)
	for f := range slices.Chunk(strings.Split(string(out), "\x00"), fields) {
		if len(f) < fields {
			break
		}
		name := strings.TrimPrefix(f[1], "refs/heads/")
		if b.branches[name] = (&branch{ref: f[1], tree: f[2]}); strings.HasSuffix(f[0], "*") {
			b.own, b.branches[name].tree = name, b.Tree
		}
	}
	if b.own == detached {
		b.branches[detached] = &branch{ref: detached, tree: b.Tree}
	}
}

func (b *builder) branch(name string) *branch {
	if b.branches[name] == nil {
		return &branch{read: true}
	}
	return b.branches[name]
}

// find looks for a checkpoint: on the reader's branch, on the one that it was made
// on, then on any other. If it finds none, sure says that no branch has it.
func (b *builder) find(made unit.Checkpoint, home string) (found *checkpoint.Checkpoint, name string, sure bool) {
	if b.oldest == "" {
		b.oldest = made.Commit
	}
	found, name = b.search(made.Evidence, b.own, home)
	if found == nil && !b.wholeHistory {
		// The oldest checkpoint may be gone, or have no parent.
		b.wholeHistory = true
		for _, known := range b.branches {
			known.read = false
		}
		found, name = b.search(made.Evidence, b.own, home)
	}
	if found != nil || made.Undone || !b.exists(made.Commit) {
		return found, name, !b.branch(b.own).failed
	}
	other, err := b.git.Line(b.ctx, "for-each-ref", "--count=1", "--format=%(refname:lstrip=2)", "--contains", made.Commit, "refs/heads")
	b.miss(err)
	found, name = b.search(made.Evidence, other)
	return found, name, err == nil && other == "" && !b.branch(b.own).failed
}

// search returns the checkpoint with some evidence on the first branch that has it.
func (b *builder) search(evidence string, names ...string) (*checkpoint.Checkpoint, string) {
	for _, name := range names {
		list := b.checkpointsOn(b.branch(name))
		// The oldest is the real one, if a later commit imitates it.
		for i := len(list) - 1; i >= 0; i-- {
			if list[i].Evidence == evidence {
				return &list[i], name
			}
		}
	}
	return nil, ""
}

func (b *builder) checkpointsOn(on *branch) []checkpoint.Checkpoint {
	if on.read {
		return on.checkpoints
	}
	revisions := on.ref
	if !b.wholeHistory {
		revisions = b.oldest + "^.." + on.ref
	}
	list, err := checkpoint.New(b.git, snapshot.Open(b.Trusted.State.Snapshots()), b.forbidden).List(b.ctx, revisions)
	if b.wholeHistory {
		b.miss(err)
	}
	if len(list) > 0 {
		reverted := b.reverted(on.ref)
		for i := range list {
			list[i].Undone = list[i].Undone || reverted[list[i].Commit]
		}
	}
	on.checkpoints, on.read, on.failed = list, true, err != nil
	return list
}

var revertLine = lazy.Regexp(`(?m)^This reverts commit ([0-9a-f]+)`)

// reverted returns the commits that `git revert` took back on a branch.
func (b *builder) reverted(ref string) map[string]bool {
	out, err := b.git.Output(b.ctx, "log", "-z", "--format=%H %B", "--grep=^This reverts commit", "--since="+b.report.Began.UTC().Format(time.RFC3339), ref, "--")
	b.miss(err)
	reverted := map[string]bool{}
	for record := range strings.SplitSeq(string(out), "\x00") {
		commit, message, _ := strings.Cut(record, " ")
		if m := revertLine().FindStringSubmatch(message); m != nil && !reverted[commit] {
			reverted[m[1]] = true
		}
	}
	return reverted
}

// exists reports whether a revision names an object that git still has.
func (b *builder) exists(revision string) bool {
	_, err := b.git.Output(b.ctx, "cat-file", "-e", "--end-of-options", revision)
	return err == nil
}
