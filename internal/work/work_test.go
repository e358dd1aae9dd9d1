package work

import (
	"io"
	"strings"
	"testing"
	"time"

	"agentrelay/internal/agent"
	"agentrelay/internal/journal"
	"agentrelay/internal/night"
	"agentrelay/internal/stream"
	"agentrelay/internal/ui"
)

func TestWhyATurnEnded(t *testing.T) {
	const step, limited = `{"type":"user"}`, `{"type":"system","subtype":"api_retry","error_status":429}`
	for _, c := range []struct {
		name           string
		lines          []string
		exit           int
		stopped        night.Cause
		asleep, resume bool
		want           night.Cause
	}{
		{name: "it finished", lines: []string{step, `{"type":"result"}`}, asleep: true},
		{name: "it finished, and had to be ended", lines: []string{step, `{"type":"result"}`}, exit: 143},
		{name: "it crashed", lines: []string{step}, exit: 1, want: night.AgentError},
		{name: "it crashed on waking", lines: []string{step}, exit: 1, asleep: true, want: night.Sleep},
		{name: "it hung on waking", lines: []string{step}, stopped: night.Silence, asleep: true, want: night.Sleep},
		{name: "it hung", lines: []string{step}, stopped: night.Silence, want: night.Silence},
		{name: "it retried in vain", lines: []string{step, limited}, stopped: night.Silence, want: night.RateLimit},
		{name: "it was never answered", stopped: night.Silence, want: night.Network},
		{name: "it could not resume", exit: 1, resume: true, want: night.LostSession},
		{name: "it met the owner's own cap", lines: []string{step, `{"type":"result","subtype":"error_max_budget_usd"}`}, exit: 1, want: night.AgentError},
	} {
		l := &loop{Terminal: &ui.Terminal{Err: io.Discard}, night: &night.Night{}, worker: worker{known: agent.Recognize([]string{"claude"})}}
		if l.clock.last = time.Now(); c.asleep {
			l.clock.last = now().Add(-time.Hour)
		}
		w := &watch{
			job: &job{loop: l, Task: &night.Task{}}, record: &night.Turn{Exit: c.exit, Cause: c.stopped},
			output: stream.New("claude", night.Usage{}), resumed: c.resume,
		}
		for _, line := range c.lines {
			w.output.Stdout([]byte(line))
		}
		if w.diagnose(); w.record.Cause != c.want || c.asleep != (len(w.Waits) == 1) {
			t.Errorf("%s: got %q and the waits %v, want %q", c.name, w.record.Cause, w.Waits, c.want)
		}
	}
}

func TestWhenAProgramWithNoProfileIsWaitedFor(t *testing.T) {
	const lost, limited = "Connection error.", "Rate limit reached. Try again in 2 hours."
	for _, c := range []struct {
		line, detail string
		doubted      time.Duration
		host         *journal.Event
		want         night.Cause
	}{
		{line: lost, doubted: time.Minute, want: night.Network},
		{line: lost, doubted: time.Hour, want: night.AgentError, detail: lost},
		{line: limited, doubted: time.Hour, want: night.RateLimit},
		{line: lost, host: &journal.Event{Host: "model.test:443", Fix: "allow it"}, want: night.AgentError, detail: "model.test:443 was refused"},
	} {
		l := &loop{Options: Options{Silence: 30 * time.Minute}, night: &night.Night{}, clock: clock{time.Now()}, refusals: refusals{host: c.host}}
		w := &watch{job: &job{loop: l, doubted: time.Now().Add(-c.doubted)}, record: &night.Turn{Exit: 1}, output: stream.New("", night.Usage{})}
		w.output.Stderr([]byte(c.line))
		if w.diagnose(); w.record.Cause != c.want || !strings.Contains(w.record.Detail, c.detail) {
			t.Errorf("%+v: got %+v", c, w.record)
		}
	}
}

func TestWhatCountsAgainstTheBudget(t *testing.T) {
	at := func(hour int) time.Time { return time.Date(2026, 1, 1, hour, 0, 0, 0, time.UTC) }
	turn := func(hour int, usd float64) night.Turn {
		return night.Turn{Began: at(hour), Usage: night.Usage{USD: &usd}}
	}
	n := &night.Night{
		Runs: []night.Run{
			{Began: at(0), Ready: at(0), Seen: at(2), End: night.OutOfMoney},
			{Began: at(3), Ready: at(3), Seen: at(4), End: night.Crashed, Renewed: true},
			{Began: at(5), Seen: at(6), End: night.NotStarted},
			{Began: at(10), Ready: at(10), Seen: at(20), End: night.Stopped},
		},
		Tasks: []*night.Task{{
			Turns: []night.Turn{turn(1, 20), turn(3, 1), turn(10, 2)},
			Waits: []night.Wait{{Cause: night.Sleep, Began: at(11), Ended: at(18)}, {Cause: night.RateLimit, Began: at(18), Ended: at(19)}},
		}},
	}
	if used, took := spent(n); used.Spent() != 3 || took != 4*time.Hour {
		t.Errorf("got %v and %v, want $3 and 4h", used, took)
	}
}

func TestPausesGrow(t *testing.T) {
	ended := now()
	for _, c := range []struct {
		earlier     int
		reset, want time.Duration
	}{
		{0, -time.Hour, 2 * time.Second},
		{2, 0, 18 * time.Second},
		{1000, 0, 10 * time.Minute},
		{0, 5 * time.Hour, 5*time.Hour + time.Second},
		{0, 1000 * 24 * time.Hour, 2 * time.Second},
	} {
		if got := pause(&night.Turn{Ended: ended, Until: ended.Add(c.reset)}, c.earlier).Sub(ended); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}
