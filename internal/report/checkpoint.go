package report

import (
	"fmt"
	"slices"
	"strings"

	"agentrelay/internal/checkpoint"
	"agentrelay/internal/lazy"
	"agentrelay/internal/snapshot"
	"agentrelay/internal/unit"
	"agentrelay/internal/words"
	"agentrelay/internal/workspace"
	"agentrelay/internal/worktree"
)

// A Standing is what has become of a checkpoint.
type Standing string

// The standings.
const (
	Stands  Standing = "stands"
	Undone  Standing = "undone" // by `agentrelay undo` or `git revert`
	Parked  Standing = "parked" // with the task that failed after it
	Gone    Standing = "gone"   // no branch has it
	Unknown Standing = "unknown"
)

// A Checkpoint is a commit that a unit made, as git has it now.
type Checkpoint struct {
	// Commit is its present ID, which signing or a rebase may have changed.
	Commit   string   `json:"commit"`
	Evidence string   `json:"evidence"`
	Standing Standing `json:"standing"`
	Basis    Basis    `json:"basis,omitempty"`
	// Branch holds it, unless it is gone or was undone by moving the branch back.
	Branch string `json:"branch,omitempty"`
	// Rewritten is set if its files are no longer those that were tested.
	Rewritten bool `json:"rewritten,omitempty"`

	// proven is set if evidence that passed is stored for the commit that was made.
	proven bool
}

func (c Checkpoint) String() string {
	switch {
	case c.Standing == Undone:
		return fmt.Sprintf("%.8s was undone", c.Commit)
	case c.Standing == Gone:
		return fmt.Sprintf("%.8s is gone: no branch has it", c.Commit)
	case c.Standing == Unknown:
		return fmt.Sprintf("%.8s; where it is now was %s", c.Commit, notMeasured)
	case c.Rewritten:
		return fmt.Sprintf("%.8s on %s was rewritten after it was tested", c.Commit, c.Branch)
	}
	return fmt.Sprintf("%.8s on %s", c.Commit, c.Branch)
}

// detached stands for the branch of a tree that is on none.
const detached = "HEAD"

// A branch is the checkpoints behind one.
type branch struct {
	checkpoints []checkpoint.Checkpoint
	failed      bool
}

// addCheckpoint looks for a unit's checkpoint: on the reader's branch, on the one
// that it was made on, then on any other.
func (b *builder) addCheckpoint(u *Unit, record *unit.Unit, made unit.Checkpoint) {
	c := Checkpoint{Commit: made.Commit, Evidence: made.Evidence, Standing: Gone, Basis: Verified}
	e := b.evidence(made.Evidence)
	c.proven = e != nil && e.Passed() && e.Committed != ""
	names := []string{b.ownBranch(), record.Branch}
	found, name := b.search(names, made.Evidence)
	if found == nil && !made.Undone && b.exists(made.Commit) {
		others, err := b.git.Output(b.ctx, "for-each-ref", "--count=1", "--format=%(refname:lstrip=2)", "--contains", made.Commit, "refs/heads")
		b.miss(err)
		found, name = b.search(strings.Fields(string(others)), made.Evidence)
	}
	base := made.Commit + "^"
	switch {
	case found != nil:
		c.Commit, c.Branch, c.Standing, base = found.Commit, name, Stands, found.Base
		if c.Rewritten = c.proven && e.Committed != found.Tree; found.Undone {
			c.Standing = Undone
		} else if strings.HasPrefix(name, "parked/") {
			c.Standing = Parked
		}
	case made.Undone || b.exists("refs/agentrelay/undone/"+made.Commit):
		c.Standing = Undone
	case b.branch(names[0]).failed:
		c.Standing, c.Basis = Unknown, ""
	}
	u.Checkpoints = append(u.Checkpoints, c)
	if c.Rewritten {
		base = c.Commit + "^" // the base that it names is of the old history
	}
	if found != nil && c.Standing != Parked || found == nil && b.exists(base) {
		b.addDiff(u, "", base, c.Commit, nil)
	}
}

func (b *builder) ownBranch() string {
	if b.own == "" {
		if b.own = worktree.Branch(b.ctx, b.git); b.own == "" {
			b.own = detached
		}
	}
	return b.own
}

// search returns the checkpoint with some evidence on the first branch that has it.
func (b *builder) search(names []string, evidence string) (*checkpoint.Checkpoint, string) {
	for _, name := range names {
		list := b.branch(name).checkpoints
		// The oldest is the real one, if a later commit imitates it.
		for i := len(list) - 1; i >= 0; i-- {
			if list[i].Evidence == evidence {
				return &list[i], name
			}
		}
	}
	return nil, ""
}

func (b *builder) branch(name string) *branch {
	if b.branches[name] == nil {
		ref := "refs/heads/" + name
		if name == detached {
			ref = name
		}
		list, err := checkpoint.New(b.git, snapshot.Open(b.Trusted.State.Snapshots()), b.forbidden).List(b.ctx, ref)
		if b.miss(err); len(list) > 0 {
			reverted := b.reverted(ref)
			for i := range list {
				list[i].Undone = list[i].Undone || reverted[list[i].Commit]
			}
		}
		b.branches[name] = &branch{checkpoints: list, failed: err != nil}
	}
	return b.branches[name]
}

var revertLine = lazy.Regexp(`(?m)^This reverts commit ([0-9a-f]+)`)

// reverted returns the commits that `git revert` took back on a branch.
func (b *builder) reverted(ref string) map[string]bool {
	out, err := b.git.Output(b.ctx, "log", "-z", "--format=%H %B", "--grep=^This reverts commit",
		"--since="+b.report.Began.UTC().Format("2006-01-02T15:04:05Z"), ref, "--")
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

// takeBack returns the command that undoes the checkpoints that stand, newest first.
func (b *builder) takeBack(checkpoints []Checkpoint) string {
	var steps []string
	for _, c := range slices.Backward(checkpoints) {
		if c.Standing != Stands {
			continue
		}
		program, verb := "agentrelay", "undo"
		if c.Rewritten {
			program, verb = "git", "revert --no-edit" // undo can't tell where its unit begins now
		}
		switch tree := b.treeOn(c.Branch); {
		case tree == "" && steps == nil:
			steps = append(steps, "git switch "+words.Quote(c.Branch))
		case tree != "" && (c.Rewritten || !worktree.Ours(b.Trusted, tree)): // undo finds an agent's worktree by itself
			program = b.in(tree, program)
		}
		steps = append(steps, fmt.Sprintf("%s %s %.8s", program, verb, c.Commit))
	}
	return strings.Join(steps, " && ")
}

// treeOn returns the root of the worktree that is on a branch, or "".
func (b *builder) treeOn(name string) string {
	if b.trees == nil {
		b.trees = map[string]string{}
		for _, tree := range append(workspace.Linked(b.Trusted.CommonDir), workspace.Tree{Root: b.Trusted.Main}) {
			if git, err := b.Trusted.Repo(tree.Root); err == nil {
				b.trees[worktree.Branch(b.ctx, git)] = tree.Root
			}
		}
		b.trees[b.ownBranch()] = b.Tree
	}
	return b.trees[name]
}

// awaitsAccept reports whether a checkpoint stands in an agent's worktree, and
// not yet on the reader's branch.
func (b *builder) awaitsAccept() bool {
	waits := func(c Checkpoint) bool {
		return c.Standing == Stands && c.Branch == b.report.Branch && c.Branch != b.ownBranch() && worktree.Ours(b.Trusted, b.treeOn(c.Branch))
	}
	return slices.ContainsFunc(b.report.Units, func(u *Unit) bool { return slices.ContainsFunc(u.Checkpoints, waits) })
}
