package daemon

import (
	"context"
	"fmt"

	"agentrelay/internal/agent"
	"agentrelay/internal/journal"
	"agentrelay/internal/proc"
	"agentrelay/internal/unit"
)

// gateAtStop runs the gate for a headless agent that has changed files, and returns
// what the model must put right, if it is to try again.
func (s *Server) gateAtStop(ctx context.Context, h *hookCall) (string, error) {
	if h.profile.StopsAnyway || !h.headless() || len(h.Config.Validators) == 0 || h.run != nil && (h.run.Looped || h.run.NoGate) {
		return "", nil
	}
	if h.run != nil {
		ctx = h.run.life
	}
	c, err := s.inTree(h)
	if err != nil {
		return "", err
	}
	if changed, err := s.agentsChanges(ctx, h.caller, c.units); err != nil || len(changed) == 0 {
		return "", err
	}
	outcome, err := s.done(ctx, c, unit.Claim{})
	if err != nil || outcome.State != unit.Failed {
		return "", err
	}
	failures, budget := failuresInARow(outcome.Unit), h.Config.Budget.Attempts
	why := "it has used its budget.attempts"
	if outcome.Evidence.Preexisting() {
		why = "the same failures were there before it began"
	} else if failures < budget {
		return fmt.Sprintf("AgentRelay ran the project's checks, and the work is not done (attempt %d of %d).\n\n%s\n\n"+
			"Mend the cause, then finish again. Do not weaken or skip the tests.", failures, budget, outcome.Evidence.Feedback()), nil
	}
	s.record(journal.Event{Kind: journal.Note, Run: h.runID(), Unit: outcome.Unit.ID, Dir: h.root(), Text: h.profile.Title + " was not sent back: " + why})
	return "", nil
}

func failuresInARow(u *unit.Unit) (count int) {
	for _, attempt := range u.Attempts {
		if count++; attempt.Passed {
			count = 0
		}
	}
	return count
}

// headless reports whether nobody is waiting for the agent's reply.
func (h *hookCall) headless() bool {
	if h.run != nil {
		return h.run.Headless
	}
	for p := range proc.Lineage(h.pid) {
		_, argv := proc.Command(p.PID)
		if command := agent.Recognize(argv); command != nil {
			return command.Headless()
		}
	}
	return false
}
