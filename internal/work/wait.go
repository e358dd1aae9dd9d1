package work

import (
	"fmt"
	"time"

	"agentrelay/internal/night"
	"agentrelay/internal/ui"
)

// tick is how often the loop looks at the clock and the journal.
const tick = 500 * time.Millisecond

// A clock notices that the machine has slept, by a jump of the wall clock between ticks.
type clock struct{ last time.Time }

func (c *clock) start() { c.last = now() }

// nap returns the sleep that ended at this time, if there was one.
func (c *clock) nap(at time.Time) (wait night.Wait, slept bool) {
	const shortest = 30 * time.Second
	wait, c.last = night.Wait{Cause: night.Sleep, Began: c.last, Ended: at}, at
	return wait, wait.Ended.Sub(wait.Began) >= shortest
}

// noteSleep records any sleep since the last tick.
func (j *job) noteSleep() bool {
	wait, slept := j.clock.nap(now())
	if slept {
		j.Waits = append(j.Waits, wait)
		j.Say("%s the machine slept for %s", j.label(), span(wait.Ended.Sub(wait.Began)))
	}
	return slept
}

// pause returns when to try again after a turn that met trouble, given the number of
// pauses before it. The agent has made its own retries by then.
func pause(turn *night.Turn, earlier int) time.Time {
	const first, longest, furthestReset = 2 * time.Second, 10 * time.Minute, 8 * 24 * time.Hour
	length := first
	for range min(earlier, 10) {
		length = min(3*length, longest)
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
	if err := j.save(); err != nil {
		return err
	}
	j.show(fmt.Sprintf("waiting until %s (%s)", clockTime(until), last.Cause))
	// A timer stands still while the machine sleeps.
	for now().Before(until) && j.ctx().Err() == nil {
		select {
		case <-j.ctx().Done():
		case <-time.After(min(time.Until(until), 10*time.Second)):
		}
	}
	j.Waits[len(j.Waits)-1].Ended = now()
	return j.ctx().Err()
}

// clockTime writes a time as the owner's clock shows it.
func clockTime(t time.Time) string {
	if time.Until(t) > 12*time.Hour {
		return t.Local().Format("Mon 15:04")
	}
	return t.Local().Format("15:04:05")
}
