package work

import (
	"fmt"
	"time"

	"agentrelay/internal/night"
	"agentrelay/internal/ui"
)

// tick is how often the loop looks at the clock and the journal.
const tick = 500 * time.Millisecond

// A clock notices that the machine has slept.
type clock struct {
	// last is the time of the latest look, by the wall clock and the monotonic one.
	last time.Time
}

// nap returns the sleep since the last look, if there was one. The monotonic clock
// stands still in a sleep, but not in a paused virtual machine: that shows only to a
// caller who is ticking, and so would have looked sooner.
func (c *clock) nap(ticking bool) (wait night.Wait, slept bool) {
	const shortest = 30 * time.Second
	at := time.Now()
	length := at.Round(0).Sub(c.last)
	if !ticking {
		length -= at.Sub(c.last)
	}
	c.last = at
	return night.Wait{Cause: night.Sleep, Began: now().Add(-length), Ended: now()}, length >= shortest
}

// noteSleep records any sleep since the last call.
func (j *job) noteSleep(ticking bool) bool {
	wait, slept := j.clock.nap(ticking)
	if slept {
		j.Waits = append(j.Waits, wait)
		j.Say("%s the machine slept for %s", j.label(), span(wait.Ended.Sub(wait.Began)))
	}
	return slept
}

// longestPause is the longest wait that no reset time asks for.
const longestPause = 10 * time.Minute

// pause returns when to try again after a turn that met trouble, given the number of
// pauses before it. The agent has made its own retries by then.
func pause(turn *night.Turn, earlier int) time.Time {
	const first, furthestReset = 2 * time.Second, 8 * 24 * time.Hour
	length := first
	for range min(earlier, 10) {
		length = min(3*length, longestPause)
	}
	until := turn.Ended.Add(length)
	if reset := turn.Until.Add(time.Second); reset.After(until) && reset.Sub(until) < furthestReset {
		return reset
	}
	return until
}

// waitOut waits until the trouble that ended the last turn may be over.
func (j *job) waitOut() error {
	const worrying = time.Hour
	last := j.lastTurn()
	// Whoever starts the work again may have mended it.
	if last == nil || !last.Cause.Passing() || last.Ended.Before(j.night.Latest().Began) {
		j.troubled = time.Time{}
		return nil
	}
	until := pause(last, j.waits)
	if j.waits++; j.waits == 1 || j.troubled.IsZero() {
		j.troubled, j.warned = last.Ended, false
	}
	why := fmt.Sprintf("%s (%s)", last.Cause, ui.Brief(last.Detail))
	if _, took := spent(j.night); j.night.Budget.Time > 0 && took+time.Until(until) > j.night.Budget.Time {
		return &ending{night.OutOfTime, fmt.Sprintf("waiting until %s would outlast the budget of %s: %s", clockTime(until), span(j.night.Budget.Time), why)}
	}
	j.Say("%s waiting %s, until %s: %s", j.label(), span(time.Until(until)), clockTime(until), why)
	if !j.warned && until.Sub(j.troubled) > worrying {
		j.warned = true
		j.notify("waiting", fmt.Sprintf("%s is held up at task %s, and tries again at %s: %s\n", j.name(), j.label(), clockTime(until), why))
	}
	j.Waits = append(j.Waits, night.Wait{Cause: last.Cause, Began: now(), Ended: until})
	j.show(fmt.Sprintf("waiting until %s (%s)", clockTime(until), last.Cause))
	err := j.idle(until)
	j.Waits[len(j.Waits)-1].Ended = now()
	j.noteSleep(false)
	return err
}

// idle waits in short steps, as a timer stands still while the machine sleeps.
func (l *loop) idle(until time.Time) error {
	for now().Before(until) {
		if err := l.save(); err != nil {
			return err
		}
		select {
		case <-l.ctx().Done():
			return l.ctx().Err()
		case <-time.After(min(time.Until(until), time.Minute)):
		}
	}
	return nil
}

// clockTime writes a time as the owner's clock shows it.
func clockTime(t time.Time) string {
	if time.Until(t) > 12*time.Hour {
		return t.Local().Format("Mon 15:04")
	}
	return t.Local().Format("15:04:05")
}
