package report

import (
	"fmt"
	"slices"
	"strings"

	"agentrelay/internal/gate"
	"agentrelay/internal/night"
	"agentrelay/internal/ui"
	"agentrelay/internal/unit"
	"agentrelay/internal/words"
)

// headline counts the units of each status.
func headline(units []*Unit) string {
	var others []string
	counts := map[string]int{}
	for _, u := range units {
		if counts[u.Status()]++; counts[u.Status()] == 1 && u.Status() != string(unit.Done) {
			others = append(others, u.Status())
		}
	}
	if !slices.ContainsFunc(units, func(u *Unit) bool { return !u.idle }) {
		return "Nothing was done"
	}
	text := fmt.Sprintf("%s of %s done", number(counts[string(unit.Done)]), count(len(units), "unit"))
	for _, status := range others {
		text += fmt.Sprintf(", %s %s", number(counts[status]), strings.NewReplacer("done, then ", "", "done, but ", "").Replace(status))
	}
	return text
}

// addFacts states what holds for the whole sitting.
func (b *builder) addFacts(t *tally) {
	r := b.report
	add := func(label string, basis Basis, text string) {
		r.Facts = append(r.Facts, Fact{Label: label, Basis: basis, Text: text})
	}
	if r.Kind != None {
		add("When", Recorded, period(r.Began, r.Ended))
	}
	if r.Branch != "" && !r.neverStarted() {
		add("Branch", Recorded, r.Branch)
	}
	var turns []night.Turn
	if r.night != nil {
		add("Agent", Recorded, ui.Clip(r.night.Agent, commandLength))
		for _, u := range r.Units {
			turns = append(turns, u.turns...)
		}
		r.Usage = r.night.Usage()
	}
	r.Facts = append(r.Facts, costFact(r.Usage, turns))
	switch {
	case len(t.isolation.list) > 0:
		add("Protection", Recorded, strings.Join(t.isolation.list, "; then "))
	case r.Kind == Shell:
		add("Protection", Recorded, "not isolated: only the shims and hooks that were in the command's way")
	default:
		add("Protection", "", notMeasured)
	}
	if r.night != nil {
		// The owner was told of these before the start, so they need no attention now.
		for _, gap := range r.night.Gaps {
			if !t.gaps.seen[gap] {
				add("Not in force", Recorded, gap)
			}
		}
	}
	add("Commands", Recorded, fmt.Sprintf("%s judged, %s refused", number(r.Commands.Total), number(r.Refused)))
	if b.awaitsAccept() {
		r.Facts = append(r.Facts, Fact{Label: "Bring it in", Text: "agentrelay accept " + words.Quote(r.Branch), Command: true})
	}
}

// costFact states what the agent said that it used, and how much of the work that covers.
func costFact(usage night.Usage, turns []night.Turn) Fact {
	f := Fact{Label: "Cost", Basis: Recorded, Text: usage.String()}
	silent := 0
	for _, turn := range turns {
		if turn.Usage.USD == nil && (usage.USD != nil || turn.Usage.Tokens == nil) {
			silent++
		}
	}
	switch {
	case usage.USD == nil && usage.Tokens == nil:
		return Fact{Label: f.Label, Text: notMeasured}
	case silent > 0:
		f.Text += fmt.Sprintf("; %d of %s %s", silent, count(len(turns), "turn"), notMeasured)
	}
	if usage.Estimated {
		f.Basis = Estimated
	}
	return f
}

// addNotes states what else the owner may want to know.
func (b *builder) addNotes(t *tally, history *History) {
	r := b.report
	add := func(label, text string) { r.Notes = append(r.Notes, Fact{Label: label, Basis: Recorded, Text: text}) }
	for i := 1; r.night != nil && i < len(r.night.Runs); i++ {
		before := r.night.Runs[i-1]
		add("Restart", fmt.Sprintf("%s, last seen at %s; taken up again at %s", endWords(before.End), clock(before.Seen), clock(r.night.Runs[i].Began)))
	}
	if t.snapshots > 0 {
		add("Snapshots", fmt.Sprintf("taken before %s that could lose work; see `agentrelay snapshots`", count(t.snapshots, "command")))
	}
	if r.Hosts == nil && len(t.hosts.list) > 0 {
		add("Hosts", "reached while it was isolated: "+strings.Join(t.hosts.sorted(), ", "))
	}
	if len(t.unknown.list) > 0 {
		add("Unknown", "programs whose effects the guards don't know: "+gate.List(t.unknown.sorted()))
	}
	if len(t.housekeeping.list) > 0 {
		add("Refused", "the agent's own housekeeping: "+gate.List(t.housekeeping.sorted()))
	}
	for _, note := range t.notes.list {
		add("Note", note)
	}
	if t.notes.more {
		add("Note", "there are more notes; see `agentrelay log`")
	}
	for _, s := range history.Sittings {
		if s.bare() && s.ID != r.ID && s.Ended.After(r.Began) && b.ID == "" {
			add("Elsewhere", fmt.Sprintf("%s outside any run; see `agentrelay report %s`", count(s.refused, "refusal"), s.ID))
		}
	}
}

// HostsFact states which hosts were reached.
func (r *Report) HostsFact() Fact {
	switch {
	case r.Hosts == nil:
		return Fact{Label: "Hosts reached", Text: notMeasured + ": only an isolated run goes through the proxy"}
	case len(r.Hosts) == 0:
		return Fact{Label: "Hosts reached", Basis: Recorded, Text: "none"}
	}
	return Fact{Label: "Hosts reached", Basis: Recorded, Text: strings.Join(r.Hosts, ", ")}
}
