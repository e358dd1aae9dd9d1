package work

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"agentrelay/internal/api"
	"agentrelay/internal/night"
	"agentrelay/internal/ui"
	"agentrelay/internal/unit"
)

// A job is the work on one task.
type job struct {
	*loop
	*night.Task
	number int
	// waits counts the pauses since the agent last got anywhere.
	waits int
	// troubled is when the first of them began, and warned is set once the owner has heard.
	troubled time.Time
	warned   bool
	// doubted is when a program with no profile first seemed to be in trouble.
	doubted time.Time
}

// do takes the task from wherever its record stands to its end.
func (j *job) do() error {
	if j.State == night.Waiting {
		if limit := exhausted(j.night); limit != "" {
			return overBudget(j.night.Budget, limit)
		}
	}
	j.Say("%s %s", j.label(), ui.Safe(j.Title))
	err := j.begin()
	for err == nil && !j.Finished() {
		if err = j.ctx().Err(); err == nil {
			j.noteSleep(false)
			err = j.step()
		}
		err = cmp.Or(err, j.save())
	}
	return err
}

func (j *job) step() error {
	last := j.lastTurn()
	switch {
	case last == nil:
		return j.turn(1)
	case last.Verdict == nil && !spendsAttempt(last.Cause):
		return j.turn(last.Attempt)
	case last.Verdict == nil:
		return j.settle(last)
	case last.Verdict.Passed:
		return j.finish(night.Done, "")
	case j.Parked != "":
		return j.park(j.Why) // a crash cut it short
	case j.goingInCircles():
		return j.park("the same failure came twice with no change")
	case last.Attempt >= j.night.Budget.Attempts:
		return j.park("it failed " + ui.Count(last.Attempt, "attempt"))
	}
	return j.turn(last.Attempt + 1)
}

// settle judges a turn, and finishes the task if it passed.
func (j *job) settle(turn *night.Turn) error {
	// A daemon that dies takes the gate with it, and is replaced at once.
	err := j.judge(turn)
	if err != nil && j.ctx().Err() == nil {
		j.Say("%s running the gate again: %v", j.label(), err)
		err = j.judge(turn)
	}
	if err == nil && turn.Verdict.Passed {
		return j.finish(night.Done, "")
	}
	return err
}

// spendsAttempt reports whether a turn that ended for this cause is the agent's own doing.
func spendsAttempt(cause night.Cause) bool {
	return slices.Contains([]night.Cause{"", night.AgentError, night.Silence, night.Refusals}, cause)
}

func (j *job) label() string { return fmt.Sprintf("[%d/%d]", j.number, len(j.night.Tasks)) }

func (j *job) lastTurn() *night.Turn {
	if len(j.Turns) == 0 {
		return nil
	}
	return &j.Turns[len(j.Turns)-1]
}

// verdicts returns the turns that completed an attempt.
func (j *job) verdicts() []night.Turn {
	return slices.DeleteFunc(slices.Clone(j.Turns), func(t night.Turn) bool { return t.Verdict == nil })
}

// begin opens the task's unit, or takes up the one that is open. The next step saves that.
func (j *job) begin() error {
	begun, err := api.Begin.Call(j.ctx(), j.Trusted.State, j.night.Tree, unit.Opening{Name: j.Title, Run: j.session.Run.ID, Lasting: true}, nil)
	if err != nil {
		return fmt.Errorf("taking the baseline: %w", err)
	}
	if !slices.Contains(j.Units, begun.Unit.ID) {
		j.Units = append(j.Units, begun.Unit.ID)
	}
	if j.State == night.Waiting {
		if j.Start, err = j.head(j.ctx()); err != nil {
			return err
		}
		j.State, j.Began = night.Working, now()
	}
	return nil
}

// finish ends the task's unit, then the task.
func (j *job) finish(state night.State, why string) error {
	if _, err := api.End.Call(j.ctx(), j.Trusted.State, j.night.Tree, unit.Ending{Run: j.session.Run.ID, Why: why}, nil); err != nil {
		return err
	}
	j.State, j.Why, j.Ended = state, why, now()
	return nil
}
