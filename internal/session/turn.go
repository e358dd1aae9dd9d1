package session

import (
	"context"

	"agentrelay/internal/isolate"
	"agentrelay/internal/supervise"
)

// Isolation says what was in force for the latest command.
func (s *Session) Isolation() isolate.Report { return s.outcome.Isolation }

// SuperviseUntil is [Session.Supervise] for a command that may be ended while the
// run goes on. ctx must derive from [Session.Context].
func (s *Session) SuperviseUntil(ctx context.Context, p supervise.Process) (int, error) {
	turn := *s
	turn.life = ctx
	defer func() { s.outcome = turn.outcome }()
	return turn.Supervise(p)
}
