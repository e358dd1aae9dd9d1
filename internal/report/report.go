// Package report tells the owner what happened while they were away.
//
// [List] finds a workspace's sittings: each night of `work`, each `run`, and each
// stretch of `begin` and `done` from a shell. [Build] makes one [Report] of a
// sitting, from the journal, the records of nights and units, the gate's evidence
// and git. [Report.Text], [Report.Markdown] and [Report.HTML] only lay that model
// out, and its JSON is the model itself.
//
// Every statement has a [Basis]. What could not be found out is nil in the model
// and "not measured" in words. A report's size is bounded, and it counts what it
// leaves out. Its text is redacted, and it is each layout's job to keep it text.
package report

import (
	"time"

	"agentrelay/internal/gate"
	"agentrelay/internal/night"
	"agentrelay/internal/unit"
)

// version is the version of the JSON form.
const version = 1

// A Basis says how far a statement can be relied on.
type Basis string

// The bases. What a model says has none.
const (
	Verified  Basis = "verified"  // a command decided it
	Recorded  Basis = "recorded"  // it was observed
	Estimated Basis = "estimated" // it was worked out from something else
)

const (
	legend      = "verified: a command decided it. recorded: it was observed. estimated: it was worked out."
	notMeasured = "not measured"
)

// A Report is the account of one sitting.
type Report struct {
	Version int `json:"version"`
	Sitting
	Project string `json:"project"`
	// Headline counts the units by how they came out.
	Headline string `json:"headline"`
	// Attention is what needs the owner, the gravest first.
	Attention []Finding `json:"attention"`
	Facts     []Fact    `json:"facts"`
	// Usage is the agent's own account. Its missing fields were not measured.
	Usage night.Usage `json:"usage"`
	Units []*Unit     `json:"units"`

	Refusals []*Refusal `json:"refusals"`
	// Refused counts every refusal, and RefusalsLeftOut those that Refusals has no room for.
	Refused         int `json:"refused"`
	RefusalsLeftOut int `json:"refusals_left_out"`
	// Hosts is nil if no proxy stood between the agent and the network.
	Hosts []string `json:"hosts"`
	// Notes are worth knowing, and need nothing done.
	Notes    []Fact   `json:"notes"`
	Commands Commands `json:"commands"`
}

// NeedsAttention reports whether the owner has something to look into.
func (r *Report) NeedsAttention() bool { return len(r.Attention) > 0 }

// A Fact is one statement. Its Basis is empty if it states nothing: a command to
// type, or that something was not measured.
type Fact struct {
	Label string `json:"label"`
	Basis Basis  `json:"basis,omitempty"`
	Text  string `json:"text"`
	// Command is set if Text is for the owner to type.
	Command bool `json:"command,omitempty"`
}

// A Finding is something that needs the owner.
type Finding struct {
	Kind  Concern `json:"kind"`
	Basis Basis   `json:"basis"`
	Text  string  `json:"text"`
	// Literal is a command or a list of names that Text leads up to.
	Literal string   `json:"literal,omitempty"`
	Details []string `json:"details,omitempty"`
	// Unit is the number of the unit concerned, or 0.
	Unit int `json:"unit,omitempty"`
}

// A Concern is a kind of [Finding].
type Concern string

// The concerns.
const (
	Unfinished     Concern = "unfinished"
	NothingDone    Concern = "nothing-done"
	UnitFailed     Concern = "failed"
	UnitUnverified Concern = "unverified"
	CheckpointGone Concern = "checkpoint-gone"
	Refused        Concern = "refused"
	TestsEdited    Concern = "tests-edited"
	OwnersFiles    Concern = "owners-files"
	Unprotected    Concern = "unprotected"
	RedBaseline    Concern = "red-baseline"
	Incomplete     Concern = "incomplete-record"
)

// A Unit is one piece of work: a task of a night, or else a stored unit.
type Unit struct {
	Number int        `json:"number"`
	Name   string     `json:"name"`
	State  unit.State `json:"state"`
	// Basis is that of State, and Reasons says why that is not done.
	Basis   Basis    `json:"basis"`
	Reasons []string `json:"reasons,omitempty"`
	// Progress is set for a unit that has not come to its end.
	Progress Progress    `json:"progress,omitempty"`
	Began    time.Time   `json:"began,omitzero"`
	Ended    time.Time   `json:"ended,omitzero"`
	Attempts int         `json:"attempts"`
	Usage    night.Usage `json:"usage"`
	Facts    []Fact      `json:"facts"`

	Checkpoints []Checkpoint `json:"checkpoints"`
	// TakeBack is the command that undoes its checkpoints, if any still stands.
	TakeBack string `json:"take_back,omitempty"`
	// Parked is the branch that its changes were moved to, and Uncommitted lists
	// those that it left in the tree.
	Parked      string   `json:"parked,omitempty"`
	Uncommitted []string `json:"uncommitted,omitempty"`
	// Diffs has one entry for each checkpoint, and one for changes that none holds.
	Diffs []*Diff `json:"diffs"`
	// Gates holds the latest runs of the gate, oldest first.
	Gates []Gate       `json:"gates"`
	Waits []night.Wait `json:"waits,omitempty"`

	EditedTests []string `json:"edited_tests,omitempty"`
	// LostTests are those whose loss the owner accepted.
	LostTests     []string `json:"lost_tests,omitempty"`
	OwnersTouched []string `json:"owners_touched,omitempty"`
	LeftOut       []string `json:"left_out,omitempty"`
	Unsaved       []string `json:"unsaved,omitempty"`
	// Claim is the model's last message. Nothing has verified it.
	Claim string `json:"unverified_claim,omitempty"`

	turns []night.Turn
	// tree is the worktree that it was in, and last the evidence of its last attempt, or nil.
	tree string
	last *gate.Evidence
	// parkedFrom is the commit that its parked changes start from.
	parkedFrom string
	// idle is set if it ended with no change and no run of the gate.
	idle bool
}

// Progress says how far a unit got that has not ended.
type Progress string

// The ways not to have ended.
const (
	NotStarted Progress = "not started"
	UnderWay   Progress = "unfinished"
)

// Status is the unit's state in a word or two, as a heading gives it.
func (u *Unit) Status() string {
	switch {
	case u.Progress != "":
		return string(u.Progress)
	case u.State == unit.Done && u.all(Undone):
		return "done, then undone"
	case u.State == unit.Done && u.all(Gone):
		return "done, but gone"
	}
	return string(u.State)
}

// all reports whether it has checkpoints, and each has this standing.
func (u *Unit) all(standing Standing) bool {
	for _, c := range u.Checkpoints {
		if c.Standing != standing {
			return false
		}
	}
	return len(u.Checkpoints) > 0
}

// A Gate is one run of the gate.
type Gate struct {
	Evidence string    `json:"evidence"`
	Time     time.Time `json:"time"`
	Passed   bool      `json:"passed"`
	Reasons  []string  `json:"reasons,omitempty"`
	// Results holds the start and the end of each validator's output.
	Results []gate.Result `json:"results"`
}

// A Refusal is a command that was refused, however often in one unit.
type Refusal struct {
	Rule    string `json:"rule"`
	Command string `json:"command"`
	Reason  string `json:"reason"`
	// Fix is the config line that would allow it, if there is one.
	Fix   string `json:"fix,omitempty"`
	Count int    `json:"count"`
	// Time is that of the first. Unit is a number, or 0.
	Time time.Time `json:"time"`
	Unit int       `json:"unit,omitempty"`
}

// Commands is what was judged.
type Commands struct {
	// Total counts them all, and Minor the agent's housekeeping and the steps of
	// other commands.
	Total int `json:"total"`
	Minor int `json:"minor"`
	// Listed holds the first and the last of each sort, in order, and LeftOut counts the rest.
	Listed  []Command `json:"listed"`
	LeftOut int       `json:"left_out"`
	// Activity counts them in equal parts of the sitting's time.
	Activity []int `json:"activity"`
}

// A Command is one verdict.
type Command struct {
	Time time.Time `json:"time"`
	Text string    `json:"command"`
	// Rule is set if it was refused.
	Rule     string `json:"rule,omitempty"`
	Minor    bool   `json:"minor,omitempty"`
	Snapshot string `json:"snapshot,omitempty"`
	Unit     int    `json:"unit,omitempty"`
}
