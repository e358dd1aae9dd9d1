package work

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"agentrelay/internal/config"
	"agentrelay/internal/night"
	"agentrelay/internal/stream"
	"agentrelay/internal/ui"
)

// longestDetail bounds the text of an error in the record.
const longestDetail = 500

// diagnose settles why the turn ended, where that was not by the agent's choice.
func (w *watch) diagnose() {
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
	case trouble != nil && w.believes(trouble):
		t.Cause, t.Detail, t.Until = trouble.Cause, trouble.Text, trouble.Until
	case w.slept:
		t.Cause = night.Sleep
	case t.Cause == night.Silence && w.neverBegan():
		// OpenCode says nothing at all while it can't connect.
		t.Cause, t.Detail = night.Network, "the model never answered"
	}
	if e := w.refusals.host; e != nil && t.Cause == night.AgentError && out.Trouble != nil && out.Trouble.Cause == night.Network {
		t.Detail = fmt.Sprintf("%s was refused (to allow it: `%s`), and %s", e.Host, e.Fix, t.Detail)
	}
	t.Cause, t.Detail = w.blame(), w.secrets.Clip(t.Detail, longestDetail)
}

// neverBegan reports whether a known agent showed no step of the model's.
func (w *watch) neverBegan() bool { return w.output.Steps == 0 && w.worker.known != nil }

// believes reports whether the trouble that the output tells of is what ended the turn.
func (w *watch) believes(trouble *stream.Trouble) bool {
	switch {
	case w.worker.known == nil:
		return w.worthWaiting(trouble)
	case trouble.Cause == night.LostSession:
		return w.resumed
	}
	return trouble.Cause != night.AgentError || !w.slept
}

// worthWaiting judges the last line of a program with no profile, which may only look
// like passing trouble. A task is held up by that for as long as silence is borne.
func (w *watch) worthWaiting(trouble *stream.Trouble) bool {
	if trouble.Cause == night.Network && w.refusals.host != nil {
		return false // the config keeps it from a host, and no wait mends that
	}
	if time.Until(trouble.Until) > longestPause || w.slept {
		w.doubted = time.Time{}
		return true
	}
	w.doubted = cmp.Or(w.doubted, time.Now())
	return w.Silence <= 0 || time.Since(w.doubted) < w.Silence
}

// blame tells an error of the agent's own from those that spend no attempt.
func (w *watch) blame() night.Cause {
	const notExecutable, notFound = 126, 127
	switch t := w.record; {
	case t.Cause == night.MoneyBudget && exhausted(w.night) != night.MoneyBudget:
		return night.AgentError // the cap was among the agent's own arguments
	case t.Cause != night.AgentError:
	case w.neverBegan() && w.resumed:
		return night.LostSession // as when it has grown too long
	case w.neverBegan() || w.output.Steps <= 1 && (t.Exit == notExecutable || t.Exit == notFound):
		return night.NoStart
	}
	return w.record.Cause
}

// react ends the run if the turn's end calls for that.
func (w *watch) react() error {
	t, title := w.record, w.worker.title()
	if w.output.Steps > 0 && w.worker.known != nil {
		w.waits = 0
	}
	if t.Cause == "" {
		w.refusals.host = nil
		w.noteUnmeasured(t.Usage.USD != nil, t.Usage.Tokens != nil)
	}
	switch t.Cause {
	case night.TimeBudget, night.MoneyBudget, night.TokenBudget:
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
		return t.Claim != "" || t.Usage().Counted() > 0
	}
	if !w.neverBegan() || slices.ContainsFunc(w.night.Tasks, answered) {
		return nil
	}
	network, fix := w.Trusted.Config.Network, ""
	if w.night.Isolation.Isolated() && !slices.Contains(network.Allow, config.GroupModel) {
		fix = network.Fix(config.GroupModel)
	}
	if e := w.refusals.host; e != nil {
		fix = cmp.Or(fix, e.Fix)
	}
	if fix == "" {
		return nil
	}
	return &ending{night.Stuck, fmt.Sprintf("%s can't reach its model (%s); to allow it: `%s`, then `agentrelay trust`", w.worker.title(), ui.Brief(w.record.Detail), ui.Safe(fix))}
}
