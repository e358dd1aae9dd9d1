package daemon

import (
	"runtime/debug"
	"time"

	"agentrelay/internal/proc"
)

// putOffRest sets how long after this request the daemon gives back its memory. The
// next request pays for that in page faults, so an agent is given time to think.
func (s *Server) putOffRest() {
	if len(s.runs.all()) == 0 {
		s.resting.Reset(restAfter)
	} else {
		s.resting.Reset(restInRunAfter)
	}
}

const (
	restAfter      = 4 * time.Second
	restInRunAfter = 20 * time.Second
)

// rest gives back what an idle daemon does not need.
func rest() {
	debug.FreeOSMemory() // a sync.Pool outlives one collection
	debug.FreeOSMemory()
	proc.ReleaseProgram()
}
