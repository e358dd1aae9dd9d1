package night

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"time"
)

// State is how a task stands.
type State string

// The states of a task.
const (
	// Waiting means that it was not started.
	Waiting State = "waiting"
	// Working means that it was started, and the next run carries on with it.
	Working State = "working"
	// Done means that the gate passed, and a checkpoint holds its changes.
	Done State = "done"
	// Failed means that the loop gave up on it. Its changes, if any, are parked.
	Failed State = "failed"
	// Unverified means that the agent changed nothing that could be committed.
	Unverified State = "unverified"
)

// ParkedPrefix starts the name of each branch that holds a failed task's changes.
const ParkedPrefix = "parked/"

// A Task is one item of the list, as it was read at the start.
type Task struct {
	Title string `json:"title"`
	// Text is the whole item, with its indented lines.
	Text string `json:"text"`
	// Context names the headings and items that it stands under.
	Context string `json:"context,omitempty"`
	State   State  `json:"state"`
	// Why says why the loop gave up on it. [Task.Reasons] has the whole story.
	Why   string    `json:"why,omitempty"`
	Began time.Time `json:"began,omitzero"`
	Ended time.Time `json:"ended,omitzero"`
	// Start is the commit that the branch was at when it began.
	Start string `json:"start,omitempty"`
	// Units holds its units' IDs, oldest first: one for each run that worked on it.
	Units []string `json:"units,omitempty"`
	// Turns holds each start of the agent, and Waits each pause between them.
	Turns []Turn `json:"turns,omitempty"`
	Waits []Wait `json:"waits,omitempty"`
	// Parked is the branch that holds a failed task's changes, and ParkedCommit its tip.
	Parked       string `json:"parked,omitempty"`
	ParkedCommit string `json:"parked_commit,omitempty"`
	// Claim is the model's last message. Nothing has verified it.
	Claim string `json:"claim,omitempty"`

	// Session is the agent's ID for the conversation, and Totals the last running
	// totals that it reported for it.
	Session string `json:"session,omitempty"`
	Totals  Usage  `json:"totals,omitzero"`
}

// Finished reports whether the loop is through with the task.
func (t *Task) Finished() bool { return t.State != Waiting && t.State != Working }

// Reasons says why the loop gave up on the task, a line each: what was wrong with its
// last attempt, then why there was no other. It is nil for any other task.
func (t *Task) Reasons() (lines []string) {
	if t.State != Failed && t.State != Unverified {
		return nil
	}
	for _, turn := range t.Turns {
		if turn.Verdict != nil {
			lines = turn.Verdict.Reasons
		}
	}
	return slices.Compact(append(slices.Clone(lines), t.Why))
}

// Digest is the same for items with the same text under the same headings.
func (t *Task) Digest() string {
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(t.Context+"\x00"+t.Text)))
}

// Attempts returns how many attempts were begun.
func (t *Task) Attempts() int {
	if len(t.Turns) == 0 {
		return 0
	}
	return t.Turns[len(t.Turns)-1].Attempt
}

// Usage adds up every turn's.
func (t *Task) Usage() (sum Usage) {
	for _, turn := range t.Turns {
		sum = sum.Plus(turn.Usage)
	}
	return sum
}

// A Turn is one start of the agent. An attempt takes several if it is interrupted.
type Turn struct {
	// Attempt counts from 1.
	Attempt int       `json:"attempt"`
	Began   time.Time `json:"began"`
	// Ended is zero while it runs, and if the run crashed.
	Ended time.Time `json:"ended,omitzero"`
	Exit  int       `json:"exit"`
	// Cause is set if it did not end of the agent's own accord. Detail says more.
	Cause  Cause  `json:"cause,omitempty"`
	Detail string `json:"detail,omitempty"`
	// Until is when a rate limit resets, if the agent said.
	Until time.Time `json:"until,omitzero"`
	// Usage is this turn's alone.
	Usage Usage `json:"usage,omitzero"`
	// Verdict is set if the turn completed its attempt.
	Verdict *Verdict `json:"verdict,omitempty"`
}

// A Verdict is how an attempt came out.
type Verdict struct {
	Passed bool `json:"passed"`
	// Evidence is the gate's ID for it, or empty if the gate had no cause to run.
	// Tree is the hash of the files as the attempt left them, if they were looked at.
	Evidence string `json:"evidence,omitempty"`
	Tree     string `json:"tree,omitempty"`
	// Reasons says why it did not pass, a line each.
	Reasons []string `json:"reasons,omitempty"`
}

// A Cause is what cut a turn short, or what a wait was for.
type Cause string

// The causes. Only Silence, Refusals and AgentError spend an attempt.
const (
	RateLimit   Cause = "rate-limit"
	Network     Cause = "network"
	Outage      Cause = "outage" // the model's servers failed
	Sleep       Cause = "sleep"  // the machine slept
	Login       Cause = "login"
	Credit      Cause = "credit"
	Silence     Cause = "silence"
	Refusals    Cause = "refusals" // it kept hitting one refusal
	AgentError  Cause = "agent-error"
	TimeBudget  Cause = "time-budget"
	MoneyBudget Cause = "money-budget"
	TokenBudget Cause = "token-budget"
	NoStart     Cause = "no-start"     // the agent's command failed before it did anything
	LostSession Cause = "lost-session" // the conversation could not be resumed
	Interrupted Cause = "interrupted"  // by the owner, or by a crash
)

// Passing reports whether waiting may mend it.
func (c Cause) Passing() bool { return c == RateLimit || c == Network || c == Outage }

// A Wait is a pause in the work.
type Wait struct {
	Cause Cause     `json:"cause"`
	Began time.Time `json:"began"`
	// Ended is when it ended, or is meant to.
	Ended time.Time `json:"ended"`
}
