package report

import (
	"slices"
	"strings"
	"time"

	"agentrelay/classify/action"
	"agentrelay/internal/journal"
	"agentrelay/internal/state"
	"agentrelay/internal/ui"
)

// How much of the journal a report keeps.
const (
	keptAtEachEnd = 500 // commands of each sort
	keptRefusals  = 500
	keptNames     = 200 // hosts, unknown programs, gaps and notes
	commandLength = 400
	// activityParts is the number of parts that a sitting's time is cut into.
	activityParts = 96
)

// A tally is what the journal holds of a sitting, in bounded memory.
type tally struct {
	*Report
	major, minor, denied ends
	activity             histogram
	refusals             map[refusalKey]*Refusal
	rules                map[string]bool

	hosts, housekeeping, unknown, isolation, gaps, notes names
	// fixes holds the remedy for each gap that has one.
	fixes map[string]string
	// daemonless counts the verdicts that were given with no daemon in reach.
	snapshots, daemonless, damaged int
}

// readJournal fills in the report's commands and refusals, and returns the rest.
func readJournal(dir string, r *Report) (*tally, error) {
	t := &tally{Report: r, refusals: map[refusalKey]*Refusal{}, rules: map[string]bool{}, fixes: map[string]string{}}
	reader := journal.Reader{Dir: dir}
	if r.from != nil {
		reader.At = *r.from
	}
	// With no known end, a sitting lasts as long as its commands go on.
	open := r.Kind == Shell && r.hasOpenUnit() || (r.Kind == Work || r.Kind == Run) && r.exit == nil
	for e := range reader.Events() {
		verdict := e.Kind == journal.Allow || e.Kind == journal.Deny
		if open && verdict && slices.Contains(r.runs, e.Run) && (r.Kind != Shell || e.Time.Sub(r.Ended) < shellPause) {
			r.reach(e.Time)
		} else if !open && r.Kind != None && e.Time.After(r.Ended.Add(time.Hour)) {
			break // well past it, even if the clock was corrected meanwhile
		}
		if t.owns(e) {
			t.take(e)
		}
	}
	t.damaged, r.Commands.Activity = reader.Damaged, t.activity.parts(r.Ended.Sub(r.Began))
	r.Commands.Listed = slices.Concat(t.major.all(), t.minor.all(), t.denied.all())
	slices.SortStableFunc(r.Commands.Listed, func(a, b Command) int { return a.Time.Compare(b.Time) })
	for i := range r.Commands.Listed {
		c := &r.Commands.Listed[i]
		c.Text, c.Unit = ui.Clip(c.Text, commandLength), r.unitAt(c.Time)
	}
	if r.Commands.LeftOut = r.Commands.Total - len(r.Commands.Listed); r.Commands.Total == 0 {
		r.Commands.Listed = []Command{}
	}
	return t, reader.Err()
}

func (t *tally) owns(e *journal.Event) bool {
	if e.Run != "" || t.Kind == None {
		return slices.Contains(t.runs, e.Run)
	}
	during := !e.Time.Before(t.Began) && !e.Time.After(t.Ended)
	return during && (t.Kind == Shell || e.Kind == journal.Grant || e.Kind == journal.Trust)
}

func (t *tally) take(e *journal.Event) {
	switch e.Kind {
	case journal.Allow, journal.Deny:
		t.takeVerdict(e)
	case journal.Host:
		t.hosts.add(e.Host)
	case journal.Isolation:
		t.isolation.add(e.Text)
	case journal.Gap:
		if t.gaps.add(e.Text) {
			t.fixes[e.Text] = e.Fix
		}
	case journal.Grant:
		t.notes.add("the owner allowed: " + e.Text)
	case journal.Note, journal.Trust:
		if !e.Minor {
			t.notes.add(e.Text)
		}
	}
}

func (t *tally) takeVerdict(e *journal.Event) {
	t.Commands.Total++
	t.activity.add(e.Time.Sub(t.Began))
	for _, name := range e.Unknown {
		if name != state.ShimName && name != action.Show(action.Unknown) {
			t.unknown.add(name)
		}
	}
	if e.Snapshot != "" {
		t.snapshots++
	}
	if e.NoDaemon {
		t.daemonless++
	}
	c := Command{Time: e.Time, Text: e.Command, Rule: e.Rule, Minor: e.Minor, Snapshot: e.Snapshot}
	switch {
	case e.Minor:
		if t.Commands.Minor++; e.Kind == journal.Deny {
			t.housekeeping.add(ui.Clip(e.Command, commandLength))
		}
		t.minor.add(c)
	case e.Kind == journal.Deny:
		t.denied.add(c)
		t.takeRefusal(e)
	default:
		t.major.add(c)
	}
}

// A refusalKey is the same for the repeats of a refusal.
type refusalKey struct {
	rule, command string
	unit          int
}

func (t *tally) takeRefusal(e *journal.Event) {
	t.Refused++
	key := refusalKey{e.Rule, e.Command, t.unitAt(e.Time)}
	if known := t.refusals[key]; known != nil {
		known.Count++
		return
	}
	// A flood of one rule's refusals must not hide the first of another's.
	if len(t.Refusals) >= keptRefusals && (t.rules[e.Rule] || len(t.rules) >= keptNames) {
		t.RefusalsLeftOut++
		return
	}
	t.rules[e.Rule] = true
	t.refusals[key] = &Refusal{Rule: e.Rule, Command: e.Command, Reason: e.Reason, Fix: e.Fix, Count: 1, Time: e.Time, Unit: key.unit}
	t.Refusals = append(t.Refusals, t.refusals[key])
}

// isolated reports whether every run was in a sandbox, whose only way out is the proxy.
func (t *tally) isolated() bool {
	return len(t.isolation.list) > 0 && !slices.ContainsFunc(t.isolation.list, func(text string) bool { return !strings.HasPrefix(text, "isolated") })
}

// unitAt returns the number of the unit that was under way at a time, or 0.
func (r *Report) unitAt(at time.Time) int {
	for _, u := range slices.Backward(r.Units) {
		if !u.Began.IsZero() && !at.Before(u.Began) && (u.Ended.IsZero() || !at.After(u.Ended)) {
			return u.Number
		}
	}
	return 0
}
