// Package night is the record of one task list's unattended work, across restarts.
//
// `agentrelay work` writes it and `agentrelay report` reads it. It says what the
// loop did and saw. What the gate proved is in the units and evidence that it
// names. All its text has been redacted, and none made safe for a terminal.
//
// Each [Night.Save] replaces one file whole, so a crash leaves the record as it
// was at the last step. [List] reads them all.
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
	// Dir is the folder of Tree where the agent starts.
	Dir string `json:"dir"`
	// Background is the list's text outside its items.
	Background string `json:"background,omitempty"`
	// Restarted is set if it disregards what earlier nights did of the list.
	Restarted bool `json:"restarted,omitempty"`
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
	Time     time.Duration `json:"time_ns"`
	Attempts int           `json:"attempts"`
}

// A Run is one start of `agentrelay work`. Its ID is the journal's.
type Run struct {
	ID    string    `json:"id"`
	Began time.Time `json:"began"`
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
	Finished      End = "finished" // every task had its turn
	TooManyParked End = "too-many-parked"
	OutOfTime     End = "out-of-time"
	OutOfMoney    End = "out-of-money"
	Stuck         End = "stuck" // only the owner can help, as with an expired login
	Stopped       End = "stopped"
	Crashed       End = "crashed"
	Fault         End = "fault" // an error of AgentRelay's own, or of git
)

// Latest returns the night's last run. A stored night has at least one.
func (n *Night) Latest() *Run { return &n.Runs[len(n.Runs)-1] }

// Has reports whether a run is one of the night's.
func (n *Night) Has(run string) bool {
	return slices.ContainsFunc(n.Runs, func(r Run) bool { return r.ID == run })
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
