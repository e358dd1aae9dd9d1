package daemon

import (
	"context"
	"errors"
	"strings"

	"agentrelay/internal/api"
	"agentrelay/internal/isolate"
	"agentrelay/internal/journal"
	"agentrelay/internal/wire"
)

func (s *Server) contain(ctx context.Context, c *call, container isolate.Container) (string, error) {
	if s.runs.find(container.Run) == nil {
		return "", wire.ErrMalformed
	}
	// Once asked, the engine goes on, so the container is waited for even if its run is gone.
	err := isolate.Create(context.WithoutCancel(ctx), c.Record, container)
	if s.runs.find(container.Run) == nil {
		return "", container.Remove(c.Record)
	}
	if missing, ok := errors.AsType[isolate.NoEngine](err); ok {
		return string(missing), nil
	}
	return "", err
}

// confined records what is in force for a run, and each protection that is not.
func (s *Server) confined(_ context.Context, _ *call, c api.Confinement) (api.None, error) {
	s.runs.mu.Lock()
	defer s.runs.mu.Unlock()
	known := s.runs.find(c.Run)
	if known == nil {
		return api.None{}, wire.ErrMalformed
	}
	r, id := *known, caller{run: known}.runID()
	if c.Ended {
		for _, line := range c.Report.Blocked(false) {
			s.record(journal.Event{Kind: journal.Note, Run: id, Text: line})
		}
		return api.None{}, nil
	}
	r.Unwatched, r.Guarded = c.Report.Unwatched != "", c.Guarded
	if r.Unwatched != known.Unwatched || r.Guarded != nil && !r.Chore {
		s.runs.replace(r.ID, &r)
		if err := r.Save(s.dir); err != nil {
			return api.None{}, err
		}
	}
	if !r.Chore {
		s.record(journal.Event{Kind: journal.Isolation, Run: id, Text: c.Report.String()})
	}
	if c.Report.Reasons != nil && r.Parent == "" {
		s.record(journal.Event{Kind: journal.Gap, Run: id, Text: "isolation: " + strings.Join(c.Report.Reasons, "; "), Fix: c.Report.Fix()})
	}
	if r.Unwatched && r.Parent == "" {
		s.record(journal.Event{Kind: journal.Gap, Run: id, Text: "the exec watch: " + c.Report.Unwatched})
	}
	return api.None{}, nil
}

// reap removes what a run's sandbox has left on the host.
func (s *Server) reap(runID string) {
	t, err := s.inForce()
	if err == nil {
		err = isolate.Reap(t.Record, runID)
	}
	if err != nil {
		s.log.Warn("a run's sandbox was not cleared away", "run", runID, "error", err)
	}
}
