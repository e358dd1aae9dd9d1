package report

import (
	"fmt"
	"slices"
	"strings"

	"agentrelay/internal/night"
	"agentrelay/internal/unit"
	"agentrelay/internal/words"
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

// addCheckpoint adds one of a unit's checkpoints, as git has it now.
func (b *builder) addCheckpoint(u *Unit, record *unit.Unit, made unit.Checkpoint) {
	c := Checkpoint{Commit: made.Commit, Evidence: made.Evidence, Standing: Gone, Basis: Verified}
	e := b.evidence(made.Evidence)
	c.proven = e != nil && e.Passed() && e.Committed != ""
	found, name, sure := b.find(made, record.Branch)
	base := made.Commit + "^"
	switch {
	case found != nil:
		c.Commit, c.Branch, c.Standing, base = found.Commit, name, Stands, found.Base
		if c.Rewritten = c.proven && e.Committed != found.Tree; c.Rewritten {
			base = c.Commit + "^" // the base that it names is of the old history
		}
		if found.Undone {
			c.Standing = Undone
		} else if strings.HasPrefix(name, night.ParkedPrefix) {
			c.Standing = Parked
		}
	case made.Undone || b.exists("refs/agentrelay/undone/"+made.Commit):
		c.Standing = Undone
	case !sure:
		c.Standing, c.Basis = Unknown, ""
	}
	if u.Checkpoints = append(u.Checkpoints, c); c.Standing != Parked {
		b.compare(comparison{unit: u, from: base, to: c.Commit})
	}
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
		switch tree := b.branch(c.Branch).tree; {
		case tree == "" && steps == nil:
			steps = append(steps, "git switch "+words.Quote(c.Branch))
		case tree != "" && (c.Rewritten || !worktree.Ours(b.Trusted, tree)): // undo finds an agent's worktree by itself
			program = b.in(tree, program)
		}
		steps = append(steps, fmt.Sprintf("%s %s %.8s", program, verb, c.Commit))
	}
	return strings.Join(steps, " && ")
}

// awaitsAccept reports whether a checkpoint stands in an agent's worktree, and
// not yet on the reader's branch.
func (b *builder) awaitsAccept() bool {
	waits := func(c Checkpoint) bool {
		return c.Standing == Stands && c.Branch == b.report.Branch && c.Branch != b.own && worktree.Ours(b.Trusted, b.branch(c.Branch).tree)
	}
	return slices.ContainsFunc(b.report.Units, func(u *Unit) bool { return slices.ContainsFunc(u.Checkpoints, waits) })
}
