package session

import (
	"context"

	"agentrelay/internal/supervise"
)

// End makes [Session.Context] end, for this cause.
func (s *Session) End(cause error) { s.end(cause) }

// SuperviseUntil is [Session.Supervise] for a command that may be ended while the
// run goes on. ctx must derive from [Session.Context].
func (s *Session) SuperviseUntil(ctx context.Context, p supervise.Process) (int, error) {
	turn := *s
	turn.life = ctx
	defer func() { s.outcome = turn.outcome }()
	return turn.Supervise(p)
}
