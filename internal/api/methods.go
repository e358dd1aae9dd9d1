package api

import (
	"time"

	"agentrelay/internal/run"
)

// The daemon's own methods, and those for the life of a run.
var (
	// Status describes the daemon.
	Status = Method[None, DaemonStatus]{Name: "status", Repeatable: true}
	// Stop ends every run, then the daemon.
	Stop = Method[None, Stopped]{Name: "stop", Owner: true}
	// Attach announces a run, and returns its record. Announcing it again, to a new
	// daemon, only hands over the secrets.
	Attach = Method[Attachment, run.Record]{Name: "attach", Owner: true, Repeatable: true}
	// Hold succeeds when the run with the given ID is to stop, and fails as soon as
	// the daemon is gone or hangs.
	Hold = Method[string, None]{Name: "hold", Owner: true, Watchdog: true}
	// Detach ends a run.
	Detach = Method[Ending, None]{Name: "detach", Owner: true, Repeatable: true}
)

// DaemonStatus is the result of [Status].
type DaemonStatus struct {
	PID   int          `json:"pid"`
	Since time.Time    `json:"since"`
	Runs  []run.Record `json:"runs"`
	// JournalError is why the last event could not be recorded, if it could not.
	JournalError string `json:"journal_error,omitempty"`
}

// Stopped is the result of [Stop].
type Stopped struct {
	Runs int `json:"runs"`
}

// An Attachment is the argument of [Attach].
type Attachment struct {
	Run run.Record `json:"run"`
	// Command is what is supervised, as shell text.
	Command string `json:"command"`
	// Secrets are NAME=VALUE entries. The daemon keeps them in memory only.
	Secrets []string `json:"secrets"`
}

// An Ending is the argument of [Detach].
type Ending struct {
	Run  string `json:"run"`
	Exit int    `json:"exit"`
}
