package session

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"syscall"
	"time"

	"agentrelay/internal/api"
	"agentrelay/internal/gate"
	"agentrelay/internal/redact"
	"agentrelay/internal/run"
	"agentrelay/internal/state"
	"agentrelay/internal/ui"
	"agentrelay/internal/unit"
)

// A Desk runs the gate for someone at a terminal, or reading a pipe.
type Desk struct {
	*ui.Terminal
	State state.Dir
	// Dir is a folder of the tree.
	Dir string
	// shown, if set, collects the validators' lines as they are shown.
	shown *transcript
}

// Show tells of the gate's progress.
func (d Desk) Show(news api.Progress) {
	switch e := news.Gate; {
	case e == nil:
	case e.Start != "":
		d.shown.start(e.Start)
		d.Say("running %s", ui.Safe(e.Start))
	case e.Result != nil:
		d.Say("%s %s, %v", ui.Safe(e.Result.Name), e.Result.Outcome(), e.Result.Duration.Round(time.Millisecond))
	case e.Note != "":
		d.Say("%s", e.Note)
	default:
		d.shown.add(e.Line)
		fmt.Fprintln(d.Err, "  | "+ui.SafeLines(e.Line))
	}
}

// Done runs the gate. If only lost tests stand in the way, and ask is set, an
// owner at a terminal is asked whether to accept that.
func (d Desk) Done(ctx context.Context, claim unit.Claim, ask bool) (outcome *unit.Outcome, err error) {
	if claim.Message = redact.Own(claim.Message); claim.Confirmed == nil && !claim.AcceptLoss {
		outcome, err = api.Done.Call(ctx, d.State, d.Dir, claim.Message, d.Show)
	} else {
		outcome, err = api.OwnersDone.Call(ctx, d.State, d.Dir, claim, d.Show)
	}
	if err != nil || !ask || !outcome.Evidence.Only(gate.TestsLost) || !d.Interactive() || run.RequireOwner(d.State) != nil {
		return outcome, err
	}
	d.List("tests that vanished", outcome.Evidence.Baseline.Vanished)
	d.List("tests that became skipped", outcome.Evidence.Baseline.Skipped)
	if yes, err := d.Confirm("The rest passed. Accept the loss of these tests?"); err != nil || !yes {
		return outcome, err
	}
	claim.AcceptEvidence = outcome.Evidence.ID
	return api.OwnersDone.Call(ctx, d.State, d.Dir, claim, d.Show)
}

// List shows names under a heading, a line each, unless there are none.
func (d Desk) List(heading string, names []string) {
	const most = 200
	if len(names) > 0 {
		d.Say("%s:", heading)
	}
	for _, name := range names[:min(len(names), most)] {
		fmt.Fprintln(d.Err, "  "+ui.Safe(name))
	}
	if len(names) > most {
		fmt.Fprintf(d.Err, "  and %d more\n", len(names)-most)
	}
}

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

// AsUnit calls work, which returns the agent's exit status, as one unit: with a
// baseline before, and the gate after if files changed. It returns that status,
// and what to tell of the unit.
func (s *Session) AsUnit(terminal *ui.Terminal, plan UnitPlan, work func() (int, error)) (status int, summary []string, err error) {
	d := s.desk(terminal)
	begun, err := api.Begin.Call(s.life, d.State, d.Dir, unit.Opening{Name: plan.Name, Run: s.Run.ID, Attended: plan.Ask}, nil)
	switch {
	case unit.Refused(err):
		// The agent may be here to finish a merge.
		d.Say("this run makes no checkpoint: %v", err)
	case err != nil:
		return 0, nil, fmt.Errorf("taking the baseline: %w", err)
	case begun.Resumed:
		d.Say("carrying on with the open unit %q, from its baseline", begun.Unit.Name)
	}
	if begun != nil && len(begun.Unit.Unsaved) > 0 {
		d.Say("too large to snapshot, so `restore` can't bring them back: %s", gate.List(begun.Unit.Unsaved))
	}
	// A run that fails or is stopped has its unit ended by the daemon.
	if status, err = work(); err != nil || begun == nil || s.life.Err() != nil {
		return status, nil, err
	}
	summary, err = s.finish(d, plan, status)
	if err != nil {
		summary = append(summary, "not done: "+err.Error())
	}
	return status, summary, nil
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
		return []string{string(o.State) + ": the changes are in the tree, uncommitted; there, the next `agentrelay run` carries on from them, and `agentrelay done` tests them again"}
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
