package work

import (
	"slices"
	"strings"

	"agentrelay/internal/api"
	"agentrelay/internal/lazy"
	"agentrelay/internal/night"
	"agentrelay/internal/ui"
	"agentrelay/internal/unit"
)

const unchanged = "the agent changed nothing that could be committed"

// judge gives a turn its verdict. Work that was cut off is not put to the gate:
// half a task may well pass the tests.
func (j *job) judge(turn *night.Turn) error {
	j.show("gate")
	survey, err := api.Survey.Call(j.ctx(), j.Trusted.State, j.night.Tree, unit.Surveying{Home: j.night.Branch, Hash: turn.Cause != ""}, nil)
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
		v.Evidence, v.Tree, v.Reasons = outcome.Evidence.ID, outcome.Evidence.Tree, outcome.Unit.Reasons
	case outcome.Checkpoint == nil && !inherited:
		return j.standing(v)
	default:
		v.Passed, v.Evidence, v.Tree = true, outcome.Evidence.ID, outcome.Evidence.Tree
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
