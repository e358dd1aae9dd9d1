package work

import (
	"fmt"
	"slices"

	"agentrelay/internal/api"
	"agentrelay/internal/gate"
	"agentrelay/internal/night"
	"agentrelay/internal/ui"
	"agentrelay/internal/unit"
)

// park gives up on the task, and moves its changes out of the next one's way.
func (j *job) park(why string) error {
	if j.Parked == "" {
		// The name is saved first, so that parking again after a crash finds the branch.
		j.Parked, j.Why = fmt.Sprintf("%s%s-%d", night.ParkedPrefix, j.night.ID, j.number), why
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
	if j.ParkedCommit = parked.Commit; parked.Commit == "" {
		j.Parked = ""
	}
	state := night.Failed
	if turns := j.verdicts(); parked.Commit == "" && len(turns) > 0 && slices.Equal(turns[len(turns)-1].Verdict.Reasons, []string{unchanged}) {
		state, why = night.Unverified, unchanged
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
		return earlier.save()
	}
	return nil
}
