package work

import (
	"slices"
	"time"

	"agentrelay/internal/journal"
	"agentrelay/internal/run"
	"agentrelay/internal/state"
)

// A turn is stopped at mostRefusals of the same thing, unless there was a lull in
// refusals between: in hours of good work they add up.
const (
	mostRefusals = 10
	lull         = 10 * time.Minute
)

// refusals follows a run's events in the journal.
type refusals struct {
	run    string
	reader journal.Reader
	// distinct holds the run's first few refusals, one of each.
	distinct []*journal.Event
	// counts is by what was refused, since the turn began.
	counts map[string]int
	latest time.Time
	// repeated is the refusal that came too often in this turn, if any.
	repeated *journal.Event
	// host is the first refusal of a host since things last went well, if any. It
	// outlasts a turn, because the journal tells of each host only once a run.
	host *journal.Event
}

func newRefusals(dir state.Dir, r run.Record) refusals {
	reader := journal.Reader{Dir: dir.Journal(), At: r.Journal, Kinds: []journal.Kind{journal.Allow, journal.Deny}, SkipMinor: true}
	return refusals{run: r.ID, reader: reader, counts: map[string]int{}}
}

// read takes in what is new, and reports whether the agent was let run a command.
// A journal that can't be read is the report's to tell of.
func (r *refusals) read() (active bool) {
	const kept = 5
	for e := range r.reader.Events() {
		if e.Run != r.run {
			continue
		}
		if e.Kind == journal.Allow {
			active = true
			continue
		}
		if e.Time.Sub(r.latest) > lull {
			clear(r.counts)
		}
		if r.latest = e.Time; r.host == nil && e.Host != "" {
			r.host = e
		}
		if r.counts[e.Rule+e.Reason]++; r.counts[e.Rule+e.Reason] >= mostRefusals {
			r.repeated = e
		}
		if len(r.distinct) < kept && !slices.ContainsFunc(r.distinct, func(o *journal.Event) bool { return o.Command == e.Command }) {
			r.distinct = append(r.distinct, e)
		}
	}
	return active
}

// newTurn starts the counts afresh.
func (r *refusals) newTurn() {
	r.read()
	clear(r.counts)
	r.repeated = nil
}
