// Package journal is the record of what happened in a workspace.
//
// It is a folder of numbered files of JSON lines, one [Event] a line. A [Writer]
// only appends, so a [Reader] needs no lock. Readers pass over a line that is
// torn or damaged, and over fields and kinds that they don't know. Secrets are
// masked before a line is written.
package journal

import "time"

// version is the version of a line's format.
const version = 1

// Kind says what an event is.
type Kind string

// The kinds of event.
const (
	Allow    Kind = "allow"     // Command was let through
	Deny     Kind = "deny"      // Command was refused, by Rule, for Reason
	RunStart Kind = "run-start" // Command began to be supervised
	RunEnd   Kind = "run-end"   // it ended, with Exit if that is known
	Begin    Kind = "begin"     // Unit began
	Done     Kind = "done"      // the gate ran for Unit; Text has the outcome
	Park     Kind = "park"      // a failed task's changes were moved, as Text says
	Host     Kind = "host"      // Host was reached through the proxy
	Grant    Kind = "grant"     // the owner allowed what Text says
	Trust    Kind = "trust"     // the owner accepted a config
	Note     Kind = "note"      // anything else that the owner may want to know, in Text
	Gap      Kind = "gap"       // a protection was not in force, as Text says

	Isolation Kind = "isolation" // the run is confined as Text says
)

// An Event is one line of the journal.
type Event struct {
	V    int       `json:"v"`
	Time time.Time `json:"time"`
	Kind Kind      `json:"kind"`
	Run  string    `json:"run,omitempty"`
	Unit string    `json:"unit,omitempty"`

	Entrance string `json:"entrance,omitempty"`
	Command  string `json:"command,omitempty"`
	Dir      string `json:"dir,omitempty"`
	// Minor marks a command that people rarely care about: an agent's own
	// housekeeping, or a step of one that is already recorded.
	Minor bool `json:"minor,omitempty"`
	// NoDaemon marks a verdict that was given with no daemon in reach, and so with no snapshot.
	NoDaemon bool `json:"no_daemon,omitempty"`
	// Unknown names the programs in Command whose effects are not known.
	Unknown []string `json:"unknown,omitempty"`
	// Snapshot is the snapshot taken before Command ran.
	Snapshot string `json:"snapshot,omitempty"`

	Rule   string `json:"rule,omitempty"`
	Reason string `json:"reason,omitempty"`
	// Fix is the config line that would change the verdict.
	Fix string `json:"fix,omitempty"`

	Host string `json:"host,omitempty"`
	Text string `json:"text,omitempty"`
	Exit *int   `json:"exit,omitempty"`
}
