package gate

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"time"

	"agentrelay/internal/config"
)

// A Result is what one validator did.
type Result struct {
	Name    string `json:"name"`
	Command string `json:"command"`
	// Key identifies the validator's definition. Only results with the same key
	// can be compared.
	Key      string        `json:"key"`
	Exit     int           `json:"exit"`
	TimedOut bool          `json:"timed_out,omitempty"`
	Error    string        `json:"error,omitempty"` // why it could not run
	Duration time.Duration `json:"duration_ns"`
	// Tests is nil when they were not measured.
	Tests *Tests `json:"tests"`
	// Output is the start and the end of what it printed, redacted.
	Output string `json:"output,omitempty"`
	// Excerpt holds the lines that explain a failure.
	Excerpt string `json:"excerpt,omitempty"`
}

// Passed reports whether the validator succeeded. A failed test counts even if
// the command hid it, as with "|| true".
func (r *Result) Passed() bool {
	return r.Exit == 0 && !r.TimedOut && r.Error == "" && (r.Tests == nil || r.Tests.Failed == 0)
}

// Outcome says in a few words how the validator ended.
func (r *Result) Outcome() string {
	counts := ""
	if r.Tests != nil {
		counts = " (" + r.Tests.String() + ")"
	}
	switch {
	case r.Error != "":
		return "could not run: " + r.Error
	case r.TimedOut:
		return "timed out after " + r.Duration.Round(100*time.Millisecond).String()
	case r.Exit != 0:
		return fmt.Sprintf("failed with exit status %d%s", r.Exit, counts)
	case !r.Passed():
		return "exited 0, but tests failed" + counts
	case r.Tests != nil && r.Tests.Ran() == 0:
		return "exited 0, but ran no tests"
	}
	return "passed" + counts
}

// Key identifies what a validator runs.
func Key(v config.Validator) string {
	sum := sha256.Sum256([]byte(v.Run + "\x00" + v.EnvFile))
	return hex.EncodeToString(sum[:8])
}

// Brief returns the result without its bulk: the output and the passing tests.
func (r Result) Brief() Result {
	r.Output = ""
	if r.Tests != nil {
		tests := *r.Tests
		tests.Cases = slices.DeleteFunc(slices.Clone(tests.Cases), func(c Case) bool { return c.Status != Failed })
		r.Tests = &tests
	}
	return r
}
