package session

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"syscall"

	"agentrelay/internal/api"
	"agentrelay/internal/gate"
	"agentrelay/internal/isolate"
	"agentrelay/internal/supervise"
	"agentrelay/internal/ui"
	"agentrelay/internal/unit"
)

// A UnitPlan says how a run is one unit.
type UnitPlan struct {
	Name string
	// Ask has the owner confirm the files before the gate runs.
	Ask bool
	// NoGate leaves the changes unverified.
	NoGate bool
}

func (s *Session) desk(terminal *ui.Terminal) Desk {
	return Desk{Terminal: terminal, State: s.Trusted.State, Dir: s.Run.Tree}
}

// AsUnit supervises a command as one unit: with a baseline before, and the gate
// after if files changed. It returns the exit status, and what to tell of the unit.
func (s *Session) AsUnit(terminal *ui.Terminal, plan UnitPlan, p supervise.Process) (status int, summary []string, err error) {
	d := s.desk(terminal)
	// The baseline is taken while the sandbox is made, which adds nothing that git sees.
	begin := sync.OnceValues(func() (*unit.Begun, error) {
		return api.Begin.Call(s.life, d.State, d.Dir, unit.Opening{Name: plan.Name, Run: s.Run.ID, Attended: plan.Ask}, nil)
	})
	go begin() //nolint:errcheck // asked for again below
	p = p.BeforeStart(func(isolate.Report) error { return d.tellBegun(begin()) })
	status, err = s.Supervise(p)
	// A run that fails or is stopped has its unit ended by the daemon.
	if begun, _ := begin(); err != nil || begun == nil || s.life.Err() != nil {
		return status, nil, err
	}
	summary, err = s.finish(d, plan, status)
	if err != nil {
		summary = append(summary, "not done: "+err.Error())
	}
	return status, summary, nil
}

// tellBegun says how a unit began, and returns an error if the run can't go on.
func (d Desk) tellBegun(begun *unit.Begun, err error) error {
	switch {
	case unit.Refused(err):
		// The agent may be here to finish a merge.
		d.Say("this run makes no checkpoint: %v", err)
		return nil
	case err != nil:
		return fmt.Errorf("taking the baseline: %w", err)
	case begun.Resumed:
		d.Say("carrying on with the open unit %q, from its baseline", begun.Unit.Name)
	}
	if len(begun.Unit.Unsaved) > 0 {
		d.Say("too large to snapshot, so `restore` can't bring them back: %s", gate.List(begun.Unit.Unsaved))
	}
	return nil
}

// finish runs the gate if there is cause to, and ends the unit.
func (s *Session) finish(d Desk, plan UnitPlan, status int) (summary []string, err error) {
	ending := unit.Ending{Run: s.Run.ID}
	switch {
	case plan.NoGate:
		ending.Why = "the gate was switched off"
	case slices.Contains([]syscall.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGTERM}, syscall.Signal(status-128)):
		ending.Why = "the agent was interrupted"
	default:
		ending.OnlyIfSettled = true
	}
	u, err := api.End.Call(s.life, d.State, d.Dir, ending, nil)
	if err != nil || u == nil {
		return nil, err
	}
	if !u.Open() {
		return ended(u), nil
	}

	d = d.Remembering()
	var outcome *unit.Outcome
	if !s.failedAtStopHook(u) {
		outcome, err = s.judge(d, plan, u.Pending)
	}
	if ending.OnlyIfSettled = false; err != nil {
		ending.Why = err.Error()
	}
	u, endErr := api.End.Call(s.life, d.State, d.Dir, ending, nil)
	if outcome != nil {
		return append(d.Summary(outcome), nextStep(outcome)...), endErr
	} else if endErr != nil || u == nil {
		return nil, errors.Join(err, endErr)
	}
	return ended(u), nil
}

var errNotConfirmed = errors.New("the owner did not confirm the files")

func (s *Session) judge(d Desk, plan UnitPlan, changed []string) (*unit.Outcome, error) {
	var claim unit.Claim
	if plan.Ask && len(s.Trusted.Config.Validators) > 0 {
		d.List("changed during this run", changed)
		if yes, err := d.Confirm("Run the gate, and commit these changes if it passes?"); err != nil || !yes {
			return nil, errNotConfirmed
		}
		claim.Confirmed = changed
	}
	return d.Done(s.life, claim, plan.Ask)
}

func nextStep(o *unit.Outcome) []string {
	switch {
	case o.Evidence.Only(gate.TestsLost):
		return []string{"nothing was committed; if the loss is meant, run `agentrelay done --accept-lost-tests`"}
	case o.State != unit.Done:
		return []string{string(o.State) + ": the changes are in the tree, uncommitted. Run the agent again to carry on, or test them again with `agentrelay done`"}
	}
	return nil
}

// ended tells of a unit that needed no gate at its end, or got none.
func ended(u *unit.Unit) (summary []string) {
	for _, c := range u.Checkpoints {
		summary = append(summary, fmt.Sprintf("checkpoint %.8s holds %s", c.Commit, gate.List(c.Files)))
	}
	if !u.Idle() && u.State != unit.Done {
		summary = append(summary, string(u.State)+": "+gate.List(u.Reasons))
	}
	if len(u.Pending) > 0 {
		summary = append(summary, "not checkpointed: "+gate.List(u.Pending))
	}
	return summary
}
