// Package grant keeps the owner's leave to push from outside a supervised process.
// It is a file in the state folder, so that it outlasts an idle daemon.
package grant

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"time"

	"github.com/google/renameio/v2"

	"agentrelay/internal/state"
)

const version = 1

// NextPushTime is how long leave for one push waits for that push.
const NextPushTime = 10 * time.Minute

// A Push is leave to push.
type Push struct {
	Version int `json:"version"`
	// It holds from Since to Until, so that setting the clock back does not stretch it.
	Since time.Time `json:"since"`
	Until time.Time `json:"until"`
	// Once makes the first push use it up.
	Once bool `json:"once"`
}

// NewPush returns leave for every push within span, or for the next one if span is 0.
func NewPush(span time.Duration) Push {
	now := time.Now()
	return Push{version, now, now.Add(cmp.Or(span, NextPushTime)), span == 0}
}

func (p Push) String() string {
	until := p.Until.Local().Format("Jan 2 15:04")
	if p.Once {
		return "the next push from outside a supervised process, until " + until
	}
	return "every push from outside a supervised process, until " + until
}

// Save puts the leave in force, in place of any earlier one.
func (p Push) Save(dir state.Dir) error {
	data, err := json.Marshal(p)
	if err == nil {
		err = renameio.WriteFile(dir.PushGrant(), data, 0o600)
	}
	if err != nil {
		return fmt.Errorf("recording the leave to push: %w", err)
	}
	return nil
}

// UsePush reports whether a push has leave. Of several pushes at once, only one
// gets leave that was given for one.
func UsePush(dir state.Dir) bool {
	var p Push
	data, err := os.ReadFile(dir.PushGrant())
	if err != nil || json.Unmarshal(data, &p) != nil || p.Version != version || time.Now().Before(p.Since) || time.Now().After(p.Until) {
		return false
	}
	return !p.Once || os.Remove(dir.PushGrant()) == nil
}
