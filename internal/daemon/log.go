package daemon

import (
	"os"
	"runtime/debug"

	"github.com/hashicorp/go-hclog"

	"agentrelay/internal/state"
)

// newLog opens the daemon's diagnostics. Text from a request must pass through
// [Server.redactor] before it goes there.
func newLog(dir state.Dir) hclog.Logger {
	const limit = 1 << 20
	if info, err := os.Stat(dir.Log()); err == nil && info.Size() > limit {
		_ = os.Rename(dir.Log(), dir.Log()+".old")
	}
	file, err := os.OpenFile(dir.Log(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return hclog.NewNullLogger() // verdicts matter more than diagnostics
	}
	_ = debug.SetCrashOutput(file, debug.CrashOptions{})
	return hclog.New(&hclog.LoggerOptions{Output: file})
}
