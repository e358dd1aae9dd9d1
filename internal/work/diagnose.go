package work

import (
	"fmt"
	"slices"

	"agentrelay/internal/config"
	"agentrelay/internal/night"
	"agentrelay/internal/ui"
)

// diagnose settles why the turn ended, where that was not by the agent's choice.
func (w *watch) diagnose() {
	const longestDetail = 500
	t, out := w.record, w.output
	if w.noteSleep(true) {
		w.slept = true
	}
	if t.Cause == "" && (t.Exit != 0 && !out.Over || out.Failed) {
		t.Cause, t.Detail = night.AgentError, fmt.Sprintf("the agent exited with status %d", t.Exit)
		if out.Complaint != "" {
			t.Detail += ": " + out.Complaint
		}
	}
	if t.Cause != night.AgentError && t.Cause != night.Silence {
		return
	}
	switch trouble := out.Trouble; {
	case trouble != nil && (trouble.Cause != night.LostSession || w.resumed) && (trouble.Cause != night.AgentError || !w.slept):
		t.Cause, t.Detail, t.Until = trouble.Cause, trouble.Text, trouble.Until
	case w.slept:
		t.Cause = night.Sleep
	case t.Cause == night.Silence && out.Steps == 0 && w.worker.known != nil:
		// OpenCode says nothing at all while it can't connect.
		t.Cause, t.Detail = night.Network, "the model never answered"
	}
	t.Detail = w.secrets.Clip(t.Detail, longestDetail)

	const notExecutable, notFound = 126, 127
	switch neverBegan := out.Steps == 0 && w.worker.known != nil; {
	case t.Cause == night.MoneyBudget && exhausted(w.night) != night.MoneyBudget:
		t.Cause = night.AgentError // the cap was among the agent's own arguments
	case t.Cause != night.AgentError:
	case neverBegan && w.resumed:
		t.Cause = night.LostSession // as when it has grown too long
	case neverBegan || out.Steps <= 1 && (t.Exit == notExecutable || t.Exit == notFound):
		t.Cause = night.NoStart
	}
}

// react ends the run if the turn's end calls for that.
func (w *watch) react() error {
	t, title := w.record, w.worker.title()
	if w.output.Steps > 0 && w.worker.known != nil {
		w.waits = 0
	}
	if t.Cause == "" && t.Usage.USD == nil {
		w.noteUnpriced()
	}
	switch t.Cause {
	case night.TimeBudget, night.MoneyBudget:
		return overBudget(w.night.Budget, t.Cause)
	case night.LostSession:
		w.Session, w.Totals = "", night.Usage{}
		w.Say("%s the conversation can't be resumed, so a new one starts", w.label())
	case night.Login, night.Network:
		if err := w.modelRefused(); err != nil || t.Cause == night.Network {
			return err
		}
		return &ending{night.Stuck, fmt.Sprintf("%s is not logged in (%s); log in or set its key", title, ui.Brief(t.Detail))}
	case night.Credit:
		return &ending{night.Stuck, fmt.Sprintf("%s has no credit (%s); add some", title, ui.Brief(t.Detail))}
	case night.NoStart: // it would fail every task alike
		return &ending{night.Stuck, fmt.Sprintf("%s did not get started (%s); try its command by hand", title, ui.Safe(t.Detail))}
	}
	return nil
}

// modelRefused returns the ending for a known agent that has never got through
// because the config keeps it from its model. No wait would mend that.
func (w *watch) modelRefused() error {
	answered := func(t *night.Task) bool {
		return t.Claim != "" || t.Usage().Tokens != nil && t.Usage().Tokens.Total() > 0
	}
	if w.worker.known == nil || w.output.Steps > 0 || slices.ContainsFunc(w.night.Tasks, answered) {
		return nil
	}
	network, fix := w.Trusted.Config.Network, ""
	if w.night.Isolation.Isolated() && !slices.Contains(network.Allow, config.GroupModel) {
		fix = network.Fix(config.GroupModel)
	}
	w.refusals.read()
	for _, e := range w.refusals.distinct {
		if e.Host != "" && fix == "" {
			fix = e.Fix
		}
	}
	if fix == "" {
		return nil
	}
	return &ending{night.Stuck, fmt.Sprintf("%s can't reach its model (%s); to allow it: `%s`, then `agentrelay trust`", w.worker.title(), ui.Brief(w.record.Detail), ui.Safe(fix))}
}
