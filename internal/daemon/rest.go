package daemon

import (
	"runtime/debug"
	"time"

	"agentrelay/internal/proc"
)

// restAfter is how long after its last request the daemon gives back its memory.
const restAfter = 4 * time.Second

// rest gives back what an idle daemon does not need. The next request pays for
// that in page faults, so it is not done during a run.
func (s *Server) rest() {
	if len(s.runs.all()) == 0 {
		debug.FreeOSMemory() // a sync.Pool outlives one collection
		debug.FreeOSMemory()
		proc.ReleaseProgram()
	}
}
