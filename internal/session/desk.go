package session

import (
	"context"
	"fmt"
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
