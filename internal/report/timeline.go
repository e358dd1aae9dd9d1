package report

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"agentrelay/internal/ui"
)

// A timeline is a report's times as places on a page, from 0 to 100 across.
type timeline struct {
	from, to time.Time
	Ticks    []shape
	Lanes    []lane
	// Activity has a bar for each part of the time in which commands were judged.
	Activity []shape
	// Outages are the times between a night's runs.
	Outages []shape
}

// A lane is one unit's part of a timeline.
type lane struct {
	*Unit
	Spans, Marks []shape
}

// A shape is a span, a mark or a tick. Y and Height are only a bar's.
type shape struct {
	Class, Title        string
	X, Width, Y, Height percent
}

type percent float64

func (p percent) String() string { return fmt.Sprintf("%.2f%%", float64(p)) }

// newTimeline returns nil for a sitting that took no time.
func newTimeline(r *Report) *timeline {
	if !r.Ended.After(r.Began) {
		return nil
	}
	t := &timeline{from: r.Began, to: r.Ended}
	t.addTicks()
	for i := 1; r.night != nil && i < len(r.night.Runs); i++ {
		before := r.night.Runs[i-1]
		t.Outages = append(t.Outages, t.span("outage", "not running: "+endWords(before.End), before.Seen, r.night.Runs[i].Began))
	}
	for _, u := range r.Units {
		if u.Progress != NotStarted {
			t.Lanes = append(t.Lanes, t.lane(u, r.Refusals))
		}
	}
	most := slices.Max(r.Commands.Activity)
	for i, n := range r.Commands.Activity {
		if n > 0 {
			const width, least = 100.0 / activityParts, 8
			height := max(least, percent(100*n)/percent(most))
			t.Activity = append(t.Activity, shape{Title: count(n, "command"), X: percent(i) * width, Width: width * 0.7, Y: 100 - height, Height: height})
		}
	}
	return t
}

func (t *timeline) x(at time.Time) percent {
	return max(0, min(100, 100*percent(at.Sub(t.from))/percent(t.to.Sub(t.from))))
}

// span returns a shape that is wide enough to see. With no end, it goes on to the last.
func (t *timeline) span(class, title string, from, to time.Time) shape {
	const least = 0.3
	to = cmp.Or(to, t.to)
	return shape{
		Class: class, Title: fmt.Sprintf("%s, %s for %s", title, clock(from), length(to.Sub(from))),
		X: min(t.x(from), 100-least), Width: max(least, t.x(to)-t.x(from)),
	}
}

func (t *timeline) mark(class, title string, at time.Time) shape {
	return shape{Class: class, Title: title + ", " + clock(at), X: t.x(at)}
}

func (t *timeline) lane(u *Unit, refusals []*Refusal) lane {
	l := lane{Unit: u, Spans: []shape{t.span("work", u.Status(), u.Began, u.Ended)}}
	for _, wait := range u.Waits {
		l.Spans = append(l.Spans, t.span("wait", "waited: "+causeWords(wait.Cause), wait.Began, wait.Ended))
	}
	for _, outage := range t.Outages {
		if work := l.Spans[0]; outage.X >= work.X && outage.X < work.X+work.Width {
			l.Spans = append(l.Spans, outage)
		}
	}
	for _, g := range u.Gates {
		if g.Passed {
			l.Marks = append(l.Marks, t.mark("pass", "the gate passed", g.Time))
		} else {
			l.Marks = append(l.Marks, t.mark("fail", "the gate said no", g.Time))
		}
	}
	for _, refusal := range refusals {
		if refusal.Unit == u.Number {
			l.Marks = append(l.Marks, t.mark("refusal", "refused: "+ui.Clip(refusal.Command, 80), refusal.Time))
		}
	}
	return l
}

// addTicks puts a few ticks on round times of the reader's clock.
func (t *timeline) addTicks() {
	const most, day = 6, 24 * time.Hour
	whole := t.to.Sub(t.from)
	step := (whole/most/day + 1) * day
	for _, seconds := range []time.Duration{1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200} {
		if whole <= most*seconds*time.Second {
			step = seconds * time.Second
			break
		}
	}
	layout := "15:04"
	if step < time.Minute {
		layout = time.TimeOnly
	} else if step >= day {
		layout = "2 Jan"
	}
	_, east := t.from.Local().Zone()
	zone := time.Duration(east) * time.Second
	for at := t.from.Add(zone).Truncate(step).Add(step - zone); at.Before(t.to); at = at.Add(step) {
		t.Ticks = append(t.Ticks, shape{Title: at.Local().Format(layout), X: t.x(at)})
	}
}
