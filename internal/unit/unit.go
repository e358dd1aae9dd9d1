// Package unit is the life of a unit of work: from a baseline, through the
// gate, to a checkpoint.
//
// A [Tree] has at most one open unit. [Tree.Begin] opens it and records whose
// work is whose. Each [Tree.Done] is an attempt, which runs the gate and, if
// that passes, commits the agent's changes. [Tree.End] closes it. A unit that
// belongs to a run stays open until the run ends, and may make several
// checkpoints; any other closes with its first.
//
// An open unit is never given a new baseline. What a unit leaves uncommitted
// stays the agent's in the next one, unless it was changed in between.
//
// Everything is on disk, under locks, so a new daemon carries on where the last
// one stopped. [List] reads the records, and [gate.Store] their evidence.
package unit

import (
	"errors"
	"fmt"
	"time"

	"agentrelay/internal/checkpoint"
)

// State is how a unit stands.
type State string

// The states. An open unit has the state that it would end in now.
const (
	// Done means that the gate passed on all that the agent changed.
	Done State = "done"
	// Failed means that the gate's last answer was no.
	Failed State = "failed"
	// Unverified means that nothing was proven either way.
	Unverified State = "unverified"
)

// A Unit is the record of one piece of work. Paths are as git prints them.
type Unit struct {
	Version int    `json:"version"`
	ID      string `json:"id"`
	Name    string `json:"name"`
	State   State  `json:"state"`
	// Reasons says why it is not done, a line each.
	Reasons []string `json:"reasons,omitempty"`

	// Run is the run that it belongs to, if any.
	Run string `json:"run,omitempty"`
	// Tree is the worktree's root. Branch is "" for a detached HEAD.
	Tree   string    `json:"tree"`
	Branch string    `json:"branch"`
	Began  time.Time `json:"began"`
	// Ended is zero while it is open.
	Ended time.Time `json:"ended,omitzero"`

	Attempts    []Attempt    `json:"attempts,omitempty"`
	Checkpoints []Checkpoint `json:"checkpoints,omitempty"`
	// Pending lists the agent's changes that no checkpoint held when it ended.
	Pending []string `json:"pending,omitempty"`
	// LeftOut lists the files that no checkpoint holds, as where the owner's and
	// the agent's changes overlap, and OwnersTouched all the files with work of
	// the owner's that the agent changed.
	LeftOut       []string `json:"left_out,omitempty"`
	OwnersTouched []string `json:"owners_touched,omitempty"`
	// EditedTests lists the changes to existing tests, and to what defines them.
	EditedTests []string `json:"edited_tests,omitempty"`
	// Unsaved lists the owner's files that the baseline could not keep a copy of.
	Unsaved []string `json:"unsaved,omitempty"`
}

// Open reports whether the unit has yet to end.
func (u *Unit) Open() bool { return u.Ended.IsZero() }

// Idle reports whether nothing happened in a unit that has ended.
func (u *Unit) Idle() bool { return !u.Open() && len(u.Attempts) == 0 && len(u.Pending) == 0 }

// An Attempt is one run of the gate.
type Attempt struct {
	Time time.Time `json:"time"`
	// Evidence is its id in the [gate.Store], and Tree the hash that it tested.
	Evidence string `json:"evidence"`
	Tree     string `json:"tree"`
	Passed   bool   `json:"passed"`
}

// A Checkpoint is a commit that a unit made.
type Checkpoint struct {
	Commit   string   `json:"commit"`
	Evidence string   `json:"evidence"`
	Files    []string `json:"files"`
	// Undone is set while `undo` has taken it back.
	Undone bool `json:"undone,omitempty"`
}

// A Refusal is an error that is an answer: no, and nothing has changed.
type Refusal string

func (r Refusal) Error() string { return string(r) }

func refusef(format string, args ...any) error { return Refusal(fmt.Sprintf(format, args...)) }

// Refused reports whether err is an answer, as against a fault.
func Refused(err error) bool {
	_, refused := errors.AsType[Refusal](err)
	_, declined := errors.AsType[*checkpoint.Declined](err)
	return refused || declined
}
