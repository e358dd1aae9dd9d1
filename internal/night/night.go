// Package night is the record of one task list's unattended work, across restarts.
//
// `agentrelay work` writes it and `agentrelay report` reads it. It says what the
// loop did and saw. What the gate proved is in the units and evidence that it
// names. All its text has been redacted, and none made safe for a terminal.
//
// Each [Night.Save] replaces one file whole, so a crash leaves the record as it
// was at the last step. [List] reads them all, and [Prune] removes old ones.
package night

import (
	"slices"
	"time"

	"agentrelay/internal/isolate"
)

// A Night is the work on one task list.
type Night struct {
	Version int `json:"version"`
	// ID is that of its first run.
	ID string `json:"id"`
	// File is the task list's absolute path, and From the owner's tree.
	File string `json:"file"`
	From string `json:"from"`
	// Tree and Branch are where the work is. Base is the commit that it started from.
	Tree    string `json:"tree"`
	Branch  string `json:"branch"`
	Base    string `json:"base"`
	InPlace bool   `json:"in_place,omitempty"`
	// Unready is set from just before Tree is made until it has passed the checks.
	// Such a tree holds no work.
	Unready bool `json:"unready,omitempty"`
	// Dir is the folder of Tree where the agent starts.
	Dir string `json:"dir"`
	// Background is the list's text outside its items.
	Background string `json:"background,omitempty"`
	// Earlier is what the list's earlier nights saw to, so that their records may go.
	Earlier Past `json:"earlier,omitzero"`
	// Agent is the agent's command, as shell text, and Profile its name if it is a known one.
	Agent   string `json:"agent"`
	Profile string `json:"profile,omitempty"`
	Budget  Budget `json:"budget"`
	// Isolation is what was in force for the latest run. It is nil until that was tried.
	Isolation *isolate.Report `json:"isolation,omitempty"`
	// Gaps lists what was not in force at some time, a line each.
	Gaps []string `json:"gaps,omitempty"`
	// RedBaseline lists what failed before any task, if the owner chose to go on.
	RedBaseline []string `json:"red_baseline,omitempty"`

	// Runs has an entry for each start of `agentrelay work`, oldest first.
	Runs  []Run   `json:"runs"`
	Tasks []*Task `json:"tasks"`
}

// A Budget is the limits of the latest run. Zero is no limit.
type Budget struct {
	USD      float64       `json:"usd"`
	Tokens   int64         `json:"tokens"`
	Time     time.Duration `json:"time_ns"`
	Attempts int           `json:"attempts"`
}

// A Run is one start of `agentrelay work`. Its ID is the journal's.
type Run struct {
	ID    string    `json:"id"`
	Began time.Time `json:"began"`
	// Ready is when the checks had passed, and the budget began to count. It is zero until then.
	Ready time.Time `json:"ready,omitzero"`
	// Seen is when it last wrote the record: its end, if it has ended.
	Seen time.Time `json:"seen"`
	// Renewed is set if the owner granted the budget anew from this run on.
	Renewed bool `json:"renewed,omitempty"`
	// End is empty while it runs, and also after a crash, until the next run sets [Crashed].
	End End `json:"end,omitempty"`
	// Why says more of the end, and names the next step.
	Why string `json:"why,omitempty"`
}

// An End says why a run ended.
type End string

// The ends of a run. After any but Finished, the same command carries on.
const (
	Finished      End = "finished"    // every task had its turn
	NotStarted    End = "not-started" // the checks before the first token failed
	TooManyParked End = "too-many-parked"
	OutOfTime     End = "out-of-time"
	OutOfMoney    End = "out-of-money"
	OutOfTokens   End = "out-of-tokens"
	Stuck         End = "stuck" // only the owner can help, as with an expired login
	Stopped       End = "stopped"
	Crashed       End = "crashed"
	Fault         End = "fault" // an error of AgentRelay's own, or of git
)

// Latest returns the night's last run. A stored night has at least one.
func (n *Night) Latest() *Run { return &n.Runs[len(n.Runs)-1] }

// Started reports whether any of its runs got past the checks.
func (n *Night) Started() bool {
	return slices.ContainsFunc(n.Runs, func(r Run) bool { return !r.Ready.IsZero() })
}

// A Past holds the [Task.Digest] of each task that is finished.
type Past struct {
	Done    []string `json:"done,omitempty"`
	GivenUp []string `json:"given_up,omitempty"`
}

// Past returns what this night and those before it have finished.
func (n *Night) Past() Past {
	past := Past{slices.Clone(n.Earlier.Done), slices.Clone(n.Earlier.GivenUp)}
	for _, t := range n.Tasks {
		if t.State == Done {
			past.Done = append(past.Done, t.Digest())
		} else if t.Finished() {
			past.GivenUp = append(past.GivenUp, t.Digest())
		}
	}
	return past
}

// Count returns the number of tasks in a state.
func (n *Night) Count(state State) (count int) {
	for _, t := range n.Tasks {
		if t.State == state {
			count++
		}
	}
	return count
}

// Usage adds up every task's.
func (n *Night) Usage() (sum Usage) {
	for _, t := range n.Tasks {
		sum = sum.Plus(t.Usage())
	}
	return sum
}
