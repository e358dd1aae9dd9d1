package report

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agentrelay/internal/journal"
	"agentrelay/internal/night"
	"agentrelay/internal/run"
	"agentrelay/internal/state"
	"agentrelay/internal/ui"
	"agentrelay/internal/unit"
)

// A Kind says how a sitting came about.
type Kind string

// The kinds of sitting.
const (
	Work  Kind = "work"  // a task list, across all its restarts
	Run   Kind = "run"   // one supervised command
	Shell Kind = "shell" // units and refusals outside any run
	None  Kind = "none"  // nothing is on record
)

// shellPause is how long nothing must happen for a shell's sitting to be over.
const shellPause = 4 * time.Hour

// A Sitting is what one report covers.
type Sitting struct {
	ID   string `json:"id"`
	Kind Kind   `json:"kind"`
	// Title is the task list's name, or the supervised command.
	Title  string `json:"title"`
	Branch string `json:"branch"`
	// Ended is the time of the last that is known of it.
	Began   time.Time `json:"began,omitzero"`
	Ended   time.Time `json:"ended,omitzero"`
	Running bool      `json:"running"`

	night *night.Night
	units []*unit.Unit
	// runs holds the IDs of its runs. A shell's events have the empty one.
	runs []string
	// resumed is when it was last taken up, which orders sittings.
	resumed time.Time
	// from is a place in the journal before its events, if the journal still has its start.
	from *journal.Position
	// exit is the status that its last run ended with, unless that was cut off.
	exit *int
	// refused counts the refusals of a shell's sitting.
	refused int
}

// Line describes the sitting on one line of a list.
func (s *Sitting) Line() string {
	return fmt.Sprintf("%-22s  %s  %-5s  %s", ui.Safe(s.ID), s.Began.Local().Format("Mon 2 Jan 15:04"), s.Kind, ui.Brief(s.Title))
}

func (s *Sitting) reach(at time.Time) { s.Ended = latest(s.Ended, at) }

func (s *Sitting) add(u *unit.Unit) {
	s.units, s.Branch = append(s.units, u), cmp.Or(u.Branch, s.Branch)
	s.reach(lastSeen(u))
}

// lastSeen returns the time of the last thing that a unit's record tells of.
func lastSeen(u *unit.Unit) time.Time {
	at := latest(u.Began, u.Ended)
	for _, a := range u.Attempts {
		at = latest(at, a.Time)
	}
	return at
}

func latest(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// A History is all of a workspace's sittings.
type History struct {
	// Sittings has the one that was last taken up at its end.
	Sittings []*Sitting
	// Unreadable holds the errors of the records that could not be read.
	Unreadable error

	byRun map[string]*Sitting
}

// List reads the history of a workspace. It needs no daemon.
func List(dir state.Dir) *History {
	h := &History{Sittings: []*Sitting{}, byRun: map[string]*Sitting{}}
	nights, badNights := night.List(dir)
	units, badUnits := unit.List(dir)
	for _, n := range nights {
		h.addNight(n)
	}
	strays, badJournal := h.readRuns(dir)
	for _, u := range units {
		if u.Run != "" {
			h.ofRun(u.Run, u.Name, u.Began).add(u)
		} else {
			strays = append(strays, stray{began: u.Began, ended: lastSeen(u), unit: u})
		}
	}
	h.addShells(strays)
	for _, r := range run.List(dir) {
		if s := h.byRun[r.ID]; s != nil && r.Alive() {
			s.Running, s.Ended = true, time.Now().UTC()
		}
	}
	slices.SortStableFunc(h.Sittings, func(a, b *Sitting) int { return a.resumed.Compare(b.resumed) })
	h.Unreadable = errors.Join(badNights, badUnits, badJournal)
	return h
}

func (h *History) addNight(n *night.Night) {
	s := &Sitting{
		ID: n.ID, Kind: Work, Title: filepath.Base(n.File), Branch: n.Branch,
		Began: n.Runs[0].Began, Ended: n.Latest().Seen, resumed: n.Latest().Began, night: n,
	}
	for _, r := range n.Runs {
		s.runs, h.byRun[r.ID] = append(s.runs, r.ID), s
	}
	h.Sittings = append(h.Sittings, s)
}

// ofRun returns a run's sitting, which is a new one unless the run is known.
func (h *History) ofRun(id, title string, began time.Time) *Sitting {
	if h.byRun[id] == nil {
		h.byRun[id] = &Sitting{ID: id, Kind: Run, Title: title, Began: began, Ended: began, resumed: began, runs: []string{id}}
		h.Sittings = append(h.Sittings, h.byRun[id])
	}
	return h.byRun[id]
}

// A stray is a unit, or else a burst of refusals, that belongs to no run.
type stray struct {
	began, ended time.Time
	unit         *unit.Unit
	refused      int
}

// readRuns adds the journal's runs, and returns the refusals outside them.
func (h *History) readRuns(dir state.Dir) (strays []stray, err error) {
	reader := journal.Reader{Dir: dir.Journal(), Kinds: []journal.Kind{journal.RunStart, journal.RunEnd, journal.Begin, journal.Deny}}
	var started []*Sitting
	for e := range reader.Events() {
		orderBefore(started, e.Time)
		switch s, last := h.byRun[e.Run], len(strays)-1; {
		case e.Kind == journal.RunStart && (s == nil || s.Kind == Work):
			if s = h.ofRun(e.Run, e.Command, e.Time); e.Run == s.runs[0] && s.from == nil {
				s.from = new(reader.At)
			} else {
				started = slices.DeleteFunc(started, func(other *Sitting) bool { return other == s })
			}
			s.resumed, started = e.Time, append(started, s)
		case e.Kind == journal.RunEnd && s != nil && e.Run == s.runs[len(s.runs)-1]:
			// A run that died is only noticed later, perhaps by days.
			if e.Exit != nil {
				s.exit = e.Exit
				s.reach(e.Time)
			}
		case e.Kind != journal.Deny || e.Run != "" || e.Minor:
		case last >= 0 && e.Time.Sub(strays[last].began) < time.Second:
			strays[last].ended, strays[last].refused = e.Time, strays[last].refused+1
		default:
			strays = append(strays, stray{began: e.Time, ended: e.Time, refused: 1})
		}
	}
	return strays, reader.Err()
}

// orderBefore puts sittings, given in the journal's order, before a moment that
// the journal has after them. They are so already, unless the clock was set back.
func orderBefore(started []*Sitting, at time.Time) {
	for _, s := range slices.Backward(started) {
		if !s.resumed.After(at) {
			return
		}
		at = at.Add(-time.Nanosecond)
		s.resumed = at
	}
}

// addShells groups strays into sittings. A pause ends one, and so does the start of a run.
func (h *History) addShells(strays []stray) {
	slices.SortStableFunc(strays, func(a, b stray) int { return a.began.Compare(b.began) })
	runs := slices.Clone(h.Sittings)
	var s *Sitting
	for _, next := range strays {
		between := func(r *Sitting) bool { return r.resumed.After(s.Ended) && r.resumed.Before(next.began) }
		if s == nil || next.began.Sub(s.Ended) > shellPause && !s.hasOpenUnit() || slices.ContainsFunc(runs, between) {
			id := next.began.UTC().Format("20060102-150405-") + string(Shell)
			if s != nil && strings.HasPrefix(s.ID, id) {
				id = s.ID + "+"
			}
			s = &Sitting{ID: id, Kind: Shell, Title: "outside any run", Began: next.began, resumed: next.began, runs: []string{""}, from: &journal.Position{}}
			h.Sittings = append(h.Sittings, s)
		}
		if s.refused += next.refused; next.unit != nil {
			s.add(next.unit)
			s.Title, s.resumed = "begin and done", next.ended
		}
		s.reach(next.ended)
	}
}

// neverStarted reports whether it is a night that has not got past its checks.
func (s *Sitting) neverStarted() bool { return s.night != nil && !s.night.Started() }

func (s *Sitting) hasOpenUnit() bool { return slices.ContainsFunc(s.units, (*unit.Unit).Open) }

// bare reports whether a sitting is nothing but refusals outside any run, such as
// that of the owner's own push.
func (s *Sitting) bare() bool { return s.Kind == Shell && len(s.units) == 0 }

// Find returns the sitting whose ID, or one of whose runs' or units' IDs, starts
// with id. For "" it is the latest, passing over bare refusals if there is more.
func (h *History) Find(id string) (*Sitting, error) {
	if id == "" {
		return h.last(), nil
	}
	var found []*Sitting
	starts := func(other string) bool { return strings.HasPrefix(other, id) }
	for _, s := range h.Sittings {
		if s.ID == id {
			return s, nil
		}
		if starts(s.ID) || slices.ContainsFunc(s.runs, starts) || slices.ContainsFunc(s.units, func(u *unit.Unit) bool { return starts(u.ID) }) {
			found = append(found, s)
		}
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("no run has an ID that starts with %q; `agentrelay report --list` shows the IDs", id)
	} else if len(found) > 1 {
		return nil, fmt.Errorf("%d runs match %q; give more of the ID, from `agentrelay report --list`", len(found), id)
	}
	return found[0], nil
}

func (h *History) last() *Sitting {
	for _, s := range slices.Backward(h.Sittings) {
		if !s.bare() {
			return s
		}
	}
	if len(h.Sittings) > 0 {
		return h.Sittings[len(h.Sittings)-1]
	}
	return &Sitting{Kind: None, Title: "nothing on record", runs: []string{""}, from: &journal.Position{}}
}
