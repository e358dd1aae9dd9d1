package report

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"agentrelay/internal/journal"
	"agentrelay/internal/state"
)

// journalOf returns a state folder whose journal holds events.
func journalOf(t *testing.T, events ...journal.Event) state.Dir {
	t.Helper()
	dir := state.Dir(t.TempDir())
	var text []byte
	for _, e := range events {
		e.V = 1
		line, _ := json.Marshal(e)
		text = append(append(text, line...), '\n')
	}
	if err := os.Mkdir(dir.Journal(), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(dir.Journal()+"/000001.jsonl", text, 0o600); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestEachSittingGetsItsOwnEvents(t *testing.T) {
	at := func(hour int, kind journal.Kind, run string) journal.Event {
		return journal.Event{Time: time.Date(2027, 1, 2, hour, 0, 0, 0, time.UTC), Kind: kind, Run: run}
	}
	exit := at(3, journal.RunEnd, "a")
	exit.Exit = new(0)
	dir := journalOf(t,
		at(0, journal.RunStart, "a"), at(1, journal.RunStart, "b"), at(2, journal.Deny, "a"), at(2, journal.Allow, "b"), exit,
		at(3, journal.RunStart, "a"), at(3, journal.RunEnd, "a"), // announced again as it ended
		at(6, journal.Deny, "b"),
		at(7, journal.Deny, ""), at(8, journal.Deny, ""), at(20, journal.Deny, ""),
		at(23, journal.RunEnd, "b"), // its death is noticed late
	)
	history := List(dir)
	var got []string
	for _, s := range history.Sittings {
		r := &Report{Sitting: *s}
		if _, err := readJournal(dir.Journal(), r); err != nil {
			t.Fatal(err)
		}
		got = append(got, fmt.Sprintf("%s %d-%d: %d of %d, exited %t", r.Kind, r.Began.Hour(), r.Ended.Hour(), r.Refused, r.Commands.Total, r.exit != nil))
	}
	want := []string{"run 0-3: 1 of 1, exited true", "run 1-6: 1 of 2, exited false", "shell 7-8: 2 of 2, exited false", "shell 20-20: 1 of 1, exited false"}
	if latest, _ := history.Find(""); !slices.Equal(got, want) || latest.ID != "b" {
		t.Errorf("got %q, of which %s is the latest", got, latest.ID)
	}
}

func TestTheLatestIsTheLastStartedWhateverTheClockSaid(t *testing.T) {
	var events []journal.Event
	for _, year := range []int{2026, 2030, 2031, 2025} {
		events = append(events, journal.Event{Time: time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC), Kind: journal.RunStart, Run: fmt.Sprint(year)})
	}
	for i, s := range List(journalOf(t, events...)).Sittings {
		if s.ID != events[i].Run {
			t.Errorf("sitting %d is %s, want %s", i, s.ID, events[i].Run)
		}
	}
}
