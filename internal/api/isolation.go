package api

import (
	"agentrelay/internal/isolate"
	"agentrelay/internal/run"
)

// The methods that a run's supervisor uses to confine its command.
var (
	// Contain starts the container of a run. The daemon removes it when the run ends.
	// The result says why there is no engine to ask, if there is none.
	Contain = Method[isolate.Container, string]{Name: "contain", Owner: true}
	// Confined tells what was in force for a run.
	Confined = Method[Confinement, None]{Name: "confined", Owner: true, Repeatable: true}
)

// A Confinement is the argument of [Confined].
type Confinement struct {
	Run     string         `json:"run"`
	Report  isolate.Report `json:"report"`
	Guarded *run.Guarded   `json:"guarded"`
	// Ended is set when the command has ended, and the report says what was blocked.
	Ended bool `json:"ended"`
}
