package work

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"agentrelay/internal/api"
	"agentrelay/internal/gate"
	"agentrelay/internal/lazy"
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
		// A daemon that dies takes the gate with it, and is replaced at once.
		err := j.judge(last)
		if err != nil && j.ctx().Err() == nil {
			j.Say("%s running the gate again: %v", j.label(), err)
			err = j.judge(last)
		}
		return err
	case last.Verdict.Passed:
		return j.finish(night.Done, "")
	case j.Parked != "":
		return j.park(j.Why) // a crash cut it short
	case j.goingInCircles():
		return j.park("the same failure came twice with no change")
	case last.Attempt >= j.night.Budget.Attempts:
		return j.park("it failed " + count(last.Attempt, "attempt", "attempts"))
	}
	return j.turn(last.Attempt + 1)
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

// begin opens the task's unit, or takes up the one that is open.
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
	return j.save()
}

const unchanged = "the agent changed nothing that could be committed"

// judge gives a turn its verdict. Work that was cut off is not put to the gate:
// half a task may well pass the tests.
func (j *job) judge(turn *night.Turn) error {
	j.show("gate")
	survey, err := api.Survey.Call(j.ctx(), j.Trusted.State, j.night.Tree, j.night.Branch, nil)
	v := &night.Verdict{Tree: survey.Tree}
	switch {
	case err != nil:
	case turn.Cause != "":
		v.Reasons = []string{turn.Detail}
	case survey.Changed:
		err = j.gate(v, survey.Inherited)
	default:
		err = j.standing(v)
	}
	if unit.Refused(err) {
		v.Reasons = []string{j.secrets.String(err.Error())}
	} else if err != nil {
		return err
	}
	if turn.Verdict = v; !v.Passed {
		j.Say("%s attempt %d failed: %s", j.label(), turn.Attempt, ui.Safe(strings.Join(v.Reasons, "; ")))
	}
	return nil
}

// gate puts the tree to the test. Inherited commits are on the branch already, and
// need no checkpoint.
func (j *job) gate(v *night.Verdict, inherited bool) error {
	outcome, err := api.Done.Call(j.ctx(), j.Trusted.State, j.night.Tree, "", func(news api.Progress) {
		if news.Gate != nil && news.Gate.Start != "" {
			j.show("running " + ui.Safe(news.Gate.Start))
		}
	})
	switch {
	case err != nil:
		return err
	case outcome.State != unit.Done:
		v.Evidence, v.Reasons = outcome.Evidence.ID, outcome.Unit.Reasons
	case outcome.Checkpoint == nil && !inherited:
		return j.standing(v)
	default:
		v.Passed, v.Evidence = true, outcome.Evidence.ID
		for _, line := range outcome.Summary() {
			j.Say("%s %s", j.label(), ui.Safe(line))
		}
	}
	return nil
}

// standing gives the verdict on a tree with nothing to commit. The task may have its
// checkpoint already: the agent ran `done` itself, or the loop died just after.
func (j *job) standing(v *night.Verdict) error {
	units, err := unit.List(j.Trusted.State)
	for _, u := range units {
		for _, c := range u.Checkpoints {
			if slices.Contains(j.Units, u.ID) && !c.Undone {
				v.Passed, v.Evidence = true, c.Evidence
			}
		}
	}
	if v.Passed {
		j.Say("%s done: its checkpoint is made already", j.label())
		return nil
	}
	v.Reasons = []string{unchanged}
	return err
}

var figures = lazy.Regexp(`\d+`)

// goingInCircles reports whether the last two attempts failed alike on the same files.
func (j *job) goingInCircles() bool {
	turns := j.verdicts()
	if len(turns) < 2 {
		return false
	}
	gist := func(t night.Turn) string {
		return t.Verdict.Tree + figures().ReplaceAllString(strings.Join(t.Verdict.Reasons, "\n"), "")
	}
	return gist(turns[len(turns)-1]) == gist(turns[len(turns)-2])
}

// park gives up on the task, and moves its changes out of the next one's way.
func (j *job) park(why string) error {
	if j.Parked == "" {
		// The name is saved first, so that parking again after a crash finds the branch.
		j.Parked, j.Why = fmt.Sprintf("parked/%s-%d", j.night.ID, j.number), why
		if err := j.save(); err != nil {
			return err
		}
	}
	j.show("parking")
	order := unit.Parking{Branch: j.Parked, Home: j.night.Branch, Why: why}
	parked, err := api.Park.Call(j.ctx(), j.Trusted.State, j.night.Tree, order, nil)
	if err != nil {
		return fmt.Errorf("parking %q: %w; its changes are still in %s", j.Title, err, j.night.Tree)
	}
	commit := parked.Commit
	if j.ParkedCommit = commit; commit == "" {
		j.Parked = ""
	}
	state := night.Failed
	if turns := j.verdicts(); len(turns) > 0 {
		reasons := turns[len(turns)-1].Verdict.Reasons
		if why += ": " + strings.Join(reasons, "; "); commit == "" && slices.Equal(reasons, []string{unchanged}) {
			state, why = night.Unverified, unchanged
		}
	}
	var notes string
	if parked.Snapshot != "" {
		notes += "; its changes that overlap yours are in snapshot " + parked.Snapshot
	}
	if len(parked.Stays) > 0 {
		notes += "; still in the tree: " + gate.List(parked.Stays)
	}
	j.Say("%s %s", j.label(), outcomeOf(state, j.Why, j.Parked)+ui.Safe(notes))
	return j.finish(state, why+notes)
}

func outcomeOf(state night.State, why, parked string) string {
	switch {
	case state == night.Unverified:
		return "unverified: " + unchanged
	case parked == "":
		return "failed, with no changes to park: " + why
	}
	return fmt.Sprintf("parked on %s: %s", parked, why)
}

// finish ends the task's unit, then the task.
func (j *job) finish(state night.State, why string) error {
	if _, err := api.End.Call(j.ctx(), j.Trusted.State, j.night.Tree, unit.Ending{Run: j.session.Run.ID, Why: why}, nil); err != nil {
		return err
	}
	j.State, j.Why, j.Ended = state, why, now()
	return nil
}

// abandon parks the task that an earlier night left half done in this night's tree.
func (l *loop) abandon(last *night.Night) error {
	if last == nil || last == l.night {
		return nil
	}
	earlier := *l
	earlier.night = last
	for i, t := range last.Tasks {
		if t.State != night.Working || last.Tree != l.night.Tree || last.Branch != l.night.Branch {
			continue
		}
		j := &job{loop: &earlier, Task: t, number: i + 1}
		if err := j.begin(); err != nil {
			return err
		}
		if err := j.park("the owner started the list anew"); err != nil {
			return err
		}
	}
	return earlier.save()
}
