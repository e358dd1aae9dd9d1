// Package grant keeps the leave that `agentrelay allow` gives: to push from outside
// a supervised process, or to reach a host. Each kind is a file in the state folder,
// so that it outlasts an idle daemon. A file that can't be read grants nothing.
package grant

import (
	"encoding/json"
	"fmt"
	"os"
	"time"

	"github.com/google/renameio/v2"

	"agentrelay/internal/state"
)

const version = 1

// stored is the content of a file of leave.
type stored[Leave any] struct {
	Version int   `json:"version"`
	Leave   Leave `json:"leave"`
}

func pushFile(dir state.Dir) string { return dir.Join("push-grant.json") }

func hostsFile(dir state.Dir) string { return dir.Join("host-grants.json") }

// Files lists where leave is kept.
func Files(dir state.Dir) []string { return []string{pushFile(dir), hostsFile(dir)} }

func load[Leave any](file string) (none Leave) {
	var s stored[Leave]
	if data, err := os.ReadFile(file); err != nil || json.Unmarshal(data, &s) != nil || s.Version != version {
		return none
	}
	return s.Leave
}

func save[Leave any](file string, leave Leave) error {
	data, err := json.Marshal(stored[Leave]{version, leave})
	if err == nil {
		err = renameio.WriteFile(file, data, 0o600)
	}
	if err != nil {
		return fmt.Errorf("recording what is allowed: %w", err)
	}
	return nil
}

// A Period is when leave holds. It has a start, so that setting the clock back does
// not stretch it. The zero Period never holds.
type Period struct {
	Since time.Time `json:"since,omitzero"`
	Until time.Time `json:"until,omitzero"`
}

// fromNow goes by the wall clock, which keeps running while the machine sleeps.
func fromNow(span time.Duration) Period {
	now := time.Now().Round(0)
	return Period{now, now.Add(span)}
}

func (p Period) holds() bool {
	now := time.Now()
	return !now.Before(p.Since) && now.Before(p.Until)
}

func (p Period) end() string { return p.Until.Local().Format("15:04 on 2 January") }
