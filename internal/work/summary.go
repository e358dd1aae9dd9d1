package work

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"agentrelay/internal/night"
	"agentrelay/internal/report"
	"agentrelay/internal/ui"
	"agentrelay/internal/unit"
	"agentrelay/internal/words"
)

// conclude ends the run for the reason that the loop gave, and tells the owner.
func (l *loop) conclude(ctx context.Context, cause error) error {
	n, r := l.night, l.night.Latest()
	r.Seen = now()
	r.End, r.Why = l.endOf(cause)
	saveErr := l.save()
	var exit ui.Exit
	if r.End != night.Finished || n.Count(night.Done) < len(n.Tasks) {
		exit = ui.No
	}
	if err := l.session.Close(ctx, int(exit)); err != nil {
		l.Say("the end of this run is not in the journal: %v", err)
	}
	if r.End == night.Finished && !n.InPlace && n.Count(night.Done) == 0 {
		l.retire(ctx)
	}
	concerns := l.concerns(ctx)
	if len(concerns) > 0 {
		exit = ui.No
	}
	summary := l.summary(concerns)
	l.Print("%s", summary)
	l.notify(string(r.End), summary+"\n")
	if saveErr != nil {
		return saveErr
	}
	return exit
}

// concerns returns a line for each thing in the night's report that needs the owner,
// besides how the tasks came out.
func (l *loop) concerns(ctx context.Context) (lines []string) {
	r, err := report.Build(ctx, report.Request{Trusted: l.Trusted, Tree: l.From, ID: l.night.ID})
	if err != nil {
		return []string{"the report could not be made: " + ui.Brief(err.Error())}
	}
	outcomes := []report.Concern{report.Unfinished, report.NothingDone, report.UnitFailed, report.UnitUnverified}
	for _, f := range r.Attention {
		if !slices.Contains(outcomes, f.Kind) {
			lines = append(lines, strings.TrimSpace(ui.Brief(f.Text)+" "+ui.Brief(f.Literal)))
		}
	}
	return lines
}

func (l *loop) endOf(cause error) (night.End, string) {
	if e, ok := errors.AsType[*ending](cause); ok {
		return e.end, e.why
	} else if cause == nil {
		return night.Finished, ""
	} else if stopped := context.Cause(l.ctx()); stopped != nil {
		return night.Stopped, stopped.Error()
	} else if unit.Refused(cause) {
		return night.Stuck, l.secrets.String(cause.Error())
	}
	return night.Fault, l.secrets.String(cause.Error())
}

// summary tells how the night stands, and ends with the commands that come next.
func (l *loop) summary(concerns []string) string {
	const listed = 30
	n, r := l.night, l.night.Latest()
	lines := []string{fmt.Sprintf("%s: %d of %s done; %s", l.name(), n.Count(night.Done), ui.Count(len(n.Tasks), "task"), l.sofar())}
	if r.End != night.Finished {
		lines = append(lines, "Ended early: "+r.Why)
	}
	for _, t := range n.Tasks {
		if t.State == night.Waiting || t.State == night.Done && len(n.Tasks) > listed {
			continue
		}
		line := fmt.Sprintf("  %-10s  %s", strings.Replace(string(t.State), string(night.Working), "unfinished", 1), ui.Safe(t.Title))
		if t.ParkedCommit != "" {
			line += " (parked on " + t.Parked + ")"
		}
		lines = append(lines, line)
		for _, reason := range t.Reasons() {
			lines = append(lines, fmt.Sprintf("  %-10s  %s", "", ui.Brief(reason)))
		}
	}
	if left := n.Count(night.Waiting); left > 0 {
		lines = append(lines, fmt.Sprintf("  %s not started", ui.Count(left, "task")))
	}
	if n.InPlace && n.Count(night.Working) > 0 {
		lines = append(lines, "The unfinished task's changes are in your tree, uncommitted.")
	}
	if len(concerns) > 0 {
		lines = append(lines, "Needs your attention:")
	}
	for _, concern := range concerns[:min(len(concerns), listed)] {
		lines = append(lines, "  "+concern)
	}
	lines = append(lines, n.Isolation.Blocked(r.End == night.Stuck)...)
	lines = append(lines, "Next:", "  agentrelay report")
	if n.Count(night.Done) > 0 && !n.InPlace {
		lines = append(lines, "  agentrelay accept "+words.Quote(n.Branch))
	}
	if r.End != night.Finished {
		lines = append(lines, "  the same command again, to carry on")
	}
	return strings.Join(lines, "\n")
}
