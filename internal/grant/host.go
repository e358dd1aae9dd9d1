package grant

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/google/renameio/v2"

	"agentrelay/internal/state"
)

// hostsVersion is the version of the stored list of hosts.
const hostsVersion = 1

// A Host is leave to reach an entry that network.allow does not list.
type Host struct {
	Entry string `json:"entry"`
	// It lasts as long as Runs do, if there are any. Otherwise it lasts from Since to Until.
	Runs  []string  `json:"runs,omitempty"`
	Since time.Time `json:"since"`
	Until time.Time `json:"until,omitzero"`
}

// NewHost returns leave for span, or if that is 0 for the runs in progress, or if
// there are none for an hour.
func NewHost(entry string, span time.Duration, runs []string) Host {
	h := Host{Entry: entry, Since: time.Now().Round(0)}
	switch {
	case span > 0:
		h.Until = h.Since.Add(span)
	case len(runs) > 0:
		h.Runs = runs
	default:
		h.Until = h.Since.Add(time.Hour)
	}
	return h
}

// Covers reports whether the leave holds now for a run, which is "" for none.
func (h Host) Covers(run string) bool {
	now := time.Now()
	return slices.Contains(h.Runs, run) || !now.Before(h.Since) && now.Before(h.Until)
}

func (h Host) String() string {
	if len(h.Runs) > 0 {
		return h.Entry + " until the runs in progress end"
	}
	return h.Entry + " until " + h.Until.Local().Format("15:04 on 2 January")
}

type storedHosts struct {
	Version int    `json:"version"`
	Hosts   []Host `json:"hosts"`
}

func hostsPath(dir state.Dir) string { return dir.Join("host-grants.json") }

// Hosts returns the stored leaves. A file that can't be read grants nothing.
func Hosts(dir state.Dir) []Host {
	var stored storedHosts
	if data, err := os.ReadFile(hostsPath(dir)); err != nil || json.Unmarshal(data, &stored) != nil || stored.Version != hostsVersion {
		return nil
	}
	return stored.Hosts
}

// SaveHosts replaces the stored leaves.
func SaveHosts(dir state.Dir, hosts []Host) error {
	data, err := json.Marshal(storedHosts{hostsVersion, hosts})
	if err == nil {
		err = renameio.WriteFile(hostsPath(dir), data, 0o600)
	}
	if err != nil {
		return fmt.Errorf("saving the allowed hosts: %w", err)
	}
	return nil
}
