package daemon

import (
	"os"

	"agentrelay/internal/proc"
)

// A caller is who sent a request, as far as the daemon can tell.
type caller struct {
	// trusted is the record in force for this request.
	*trusted
	// pid is the process at the other end of the socket, or 0 if it is out of sight.
	pid int
	// run is the run that it belongs to, or nil.
	run *liveRun
	// owner is set for a process that came through the owner's door and is not supervised.
	owner bool
}

func (s *Server) identify(c *client) (caller, error) {
	t, err := s.inForce()
	who := caller{trusted: t, pid: c.pid}
	if c.door.run != "" {
		who.run = s.runs.find(c.door.run)
		return who, err
	}
	who.run = s.enclosingRun(c.pid)
	who.owner = c.door.owner && (who.run == nil || who.run.PID == c.pid)
	return who, err
}

// enclosingRun returns the innermost run that pid belongs to, or supervises.
func (s *Server) enclosingRun(pid int) *liveRun {
	runs := s.runs.all()
	if len(runs) == 0 {
		return nil
	}
	self := os.Getpid()
	for p := range proc.Lineage(pid) {
		if p.PID == self {
			break // a run that started the daemon does not own the daemon's children
		}
		for _, r := range runs {
			if r.Is(p) {
				return r
			}
		}
	}
	return nil
}

// tree returns the root of the worktree that the caller, standing in dir, works in.
func (c caller) tree(dir string) string {
	if c.run != nil {
		return c.run.Tree
	}
	return c.TreeOf(dir)
}

// runID names the run that the caller's events belong to, if any.
func (c caller) runID() string {
	switch {
	case c.run == nil:
		return ""
	case c.run.Parent != "":
		return c.run.Parent
	}
	return c.run.ID
}
