package grant

import (
	"cmp"
	"slices"
	"time"

	"agentrelay/internal/state"
)

// A Host is leave to reach an entry that network.allow does not list. It lasts as
// long as Runs do if there are any, and otherwise for its Period.
type Host struct {
	Entry string   `json:"entry"`
	Runs  []string `json:"runs,omitempty"`
	Period
}

// NewHost returns leave for span, or if that is 0 for the runs in progress, or if
// there are none for an hour.
func NewHost(entry string, span time.Duration, runs []string) Host {
	if span == 0 && len(runs) > 0 {
		return Host{Entry: entry, Runs: runs}
	}
	return Host{Entry: entry, Period: fromNow(cmp.Or(span, time.Hour))}
}

// Covers reports whether the leave holds now for a run, which is "" for none.
func (h Host) Covers(run string) bool { return slices.Contains(h.Runs, run) || h.holds() }

func (h Host) String() string {
	if len(h.Runs) > 0 {
		return h.Entry + " until the runs in progress end"
	}
	return h.Entry + " until " + h.end()
}

// Hosts returns the stored leaves.
func Hosts(dir state.Dir) []Host { return load[[]Host](hostsFile(dir)) }

// SaveHosts replaces the stored leaves.
func SaveHosts(dir state.Dir, hosts []Host) error { return save(hostsFile(dir), hosts) }
