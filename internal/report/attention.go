package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"agentrelay/internal/gate"
	"agentrelay/internal/night"
	"agentrelay/internal/ui"
	"agentrelay/internal/unit"
)

// addFindings lists what needs the owner.
func (b *builder) addFindings(t *tally) {
	r := b.report
	r.findEnding()
	for _, u := range r.Units {
		r.findOutcome(u)
	}
	r.findRefusals()
	for _, u := range r.Units {
		r.findSideEffects(u)
	}
	for _, gap := range t.gaps.list {
		r.find(Finding{Kind: Unprotected, Text: "Not in force: " + gap, Details: prefixed("to fix: ", t.fixes[gap])})
	}
	if t.daemonless > 0 {
		r.find(Finding{
			Kind: Unprotected, Text: "Not in force: snapshots, for " + count(t.daemonless, "command") + " judged with no daemon in reach",
			Details: []string{"the rules held, and no arguments were recorded; `agentrelay log --all` marks them"},
		})
	}
	if r.night != nil && len(r.night.RedBaseline) > 0 {
		r.find(Finding{Kind: RedBaseline, Basis: Verified, Text: "The validators failed before any task began", Details: []string{gate.List(r.night.RedBaseline)}})
	}
	if r.from == nil && !r.neverStarted() {
		b.unread.add("the journal no longer has the start of this run, so commands and refusals may be missing")
	}
	if t.damaged > 0 {
		b.unread.add(count(t.damaged, "line") + " of the journal could not be read")
	}
	if len(b.unread.list) > 0 {
		const shown = 10
		r.find(Finding{Kind: Incomplete, Text: "This report is incomplete", Details: b.unread.list[:min(len(b.unread.list), shown)]})
	}
}

// find adds a finding, which is recorded unless it says otherwise.
func (r *Report) find(f Finding) {
	f.Basis = cmp.Or(f.Basis, Recorded)
	r.Attention = append(r.Attention, f)
}

// prefixed returns the one line, or none for an empty text.
func prefixed(prefix, text string) []string {
	if text == "" {
		return nil
	}
	return []string{prefix + text}
}

// findEnding says if the sitting did not come to a good end, or came to nothing.
func (r *Report) findEnding() {
	ended := func(text, why string) { r.find(Finding{Kind: Unfinished, Text: text, Details: prefixed("", why)}) }
	switch {
	case r.Running:
		ended("It is still running, so this is the story so far", "")
	case r.neverStarted():
		last := r.night.Latest()
		ended("The night did not start: "+endWords(last.End), last.Why)
	case r.night != nil && r.night.Latest().End != night.Finished:
		last := r.night.Latest()
		ended("The night ended early: "+endWords(last.End), cmp.Or(last.Why, "the same command carries on where it was"))
	case r.Kind != Run || r.from == nil:
	case r.exit == nil:
		ended("The run was cut off: its supervisor died", "")
	case *r.exit != 0:
		ended(fmt.Sprintf("The supervised command ended with exit status %d", *r.exit), "")
	}
	waiting := slices.DeleteFunc(slices.Clone(r.Units), func(u *Unit) bool { return u.Progress != NotStarted })
	if len(waiting) > 0 && !r.Running && !r.neverStarted() {
		ended(count(len(waiting), "task")+" never started", "the first is: "+waiting[0].Name)
	}
	worked := func(u *Unit) bool {
		return len(u.Checkpoints) > 0 || u.State != unit.Done && !u.idle && u.Progress != NotStarted
	}
	switch {
	case r.Kind == None:
		r.find(Finding{Kind: NothingDone, Text: "Nothing has run here", Details: []string{"start with `agentrelay run -- AGENT` or `agentrelay work TASKS.md`"}})
	case !r.Running && !slices.ContainsFunc(r.Units, worked):
		r.find(Finding{Kind: NothingDone, Text: "Nothing was done: no checkpoint was made"})
	}
}

// endWords says how a run of a night ended. One that never said so crashed.
func endWords(end night.End) string {
	switch end {
	case "", night.Crashed:
		return "it crashed or was killed"
	case night.TooManyParked:
		return "too many tasks failed in a row"
	case night.OutOfTime:
		return "the time budget ran out"
	case night.OutOfMoney:
		return "the money budget ran out"
	case night.OutOfTokens:
		return "the token budget ran out"
	case night.NotStarted:
		return "it did not get past its checks"
	case night.Fault:
		return "AgentRelay met an error"
	case night.Finished:
		return "it finished"
	}
	return "it was " + string(end)
}

func (u *Unit) label() string { return fmt.Sprintf("unit %d", u.Number) }

func (r *Report) findOutcome(u *Unit) {
	f := Finding{Basis: u.Basis, Unit: u.Number, Details: slices.Clone(u.Reasons)}
	f.Details = append(f.Details, prefixed("its changes were parked on ", u.Parked)...)
	switch {
	case u.idle || u.Progress == NotStarted || u.State == unit.Done:
	case u.State == unit.Failed:
		f.Kind, f.Text = UnitFailed, fmt.Sprintf("Unit %d failed: %s", u.Number, u.Name)
		r.find(f)
	default:
		f.Kind, f.Text = UnitUnverified, fmt.Sprintf("Unit %d is %s: %s", u.Number, u.Status(), u.Name)
		r.find(f)
	}
	for _, c := range u.Checkpoints {
		if c.Standing == Gone {
			r.find(Finding{
				Kind: CheckpointGone, Basis: Verified, Unit: u.Number, Text: fmt.Sprintf("The checkpoint of %s is on no branch any more", u.label()),
				Details: []string{fmt.Sprintf("unless you squashed or dropped it, `git branch rescue %.8s` keeps it", c.Commit)},
			})
		}
	}
}

// findRefusals names the first refusals, and after them the first of each other rule.
func (r *Report) findRefusals() {
	const shown = 10
	rest := r.Refused
	named := map[string]bool{}
	for i, refusal := range r.Refusals {
		if i >= shown && named[refusal.Rule] {
			continue
		}
		named[refusal.Rule], rest = true, rest-refusal.Count
		text := "Refused"
		if refusal.Count > 1 {
			text += " " + count(refusal.Count, "time")
		}
		if refusal.Unit > 0 && len(r.Units) > 1 {
			text += fmt.Sprintf(" in unit %d", refusal.Unit)
		}
		reason := refusal.Reason
		if refusal.Fix != "" {
			reason += "; the config line that would allow it is `" + refusal.Fix + "`"
		}
		r.find(Finding{
			Kind: Refused, Unit: refusal.Unit, Text: fmt.Sprintf("%s (%s):", text, refusal.Rule),
			Literal: ui.Clip(refusal.Command, commandLength), Details: prefixed("", strings.TrimSpace(reason)),
		})
	}
	if rest > 0 {
		r.find(Finding{Kind: Refused, Text: count(rest, "more refusal") + "; see `agentrelay log --refused`"})
	}
}

// findSideEffects names what a unit did to tests, and to the owner's files.
func (r *Report) findSideEffects(u *Unit) {
	for _, effect := range []struct {
		kind  Concern
		text  string
		names []string
		next  []string
	}{
		{TestsEdited, "Tests or their set-up were edited in %s:", u.EditedTests, nil},
		{TestsEdited, "Tests were lost in %s, with the owner's consent:", u.LostTests, nil},
		{OwnersFiles, "Files with uncommitted work of yours were changed in %s:", u.OwnersTouched, []string{
			"to get yours back, find its \"begin\" in `agentrelay snapshots`, and run `agentrelay restore NUMBER FILE`",
		}},
		{OwnersFiles, "Changes were left out of the checkpoint of %s:", u.LeftOut, nil},
		{Unprotected, "Files of yours had no snapshot during %s:", u.Unsaved, nil},
	} {
		if len(effect.names) > 0 {
			r.find(Finding{Kind: effect.kind, Unit: u.Number, Text: fmt.Sprintf(effect.text, u.label()), Literal: gate.List(effect.names), Details: effect.next})
		}
	}
}
