package work

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"agentrelay/internal/gate"
	"agentrelay/internal/night"
)

const rules = `You are working unattended: nobody can answer a question, so decide for yourself. Do only this task, then stop.
These commands are then run on your changes, which are committed for you if they pass:
%s
Do not commit, push or switch branches. Do not delete or skip tests. If a command is refused, do not work around that.`

// prompt returns what the next turn is told. A conversation that can't be resumed
// hears the task again.
func (j *job) prompt() string {
	var parts []string
	// A turn that never reached the model may have left a conversation without the task.
	if j.Session == "" || !slices.ContainsFunc(j.Turns, func(t night.Turn) bool { return t.Cause == "" }) {
		parts = j.brief()
	}
	last := j.lastTurn()
	if verdicts := j.verdicts(); len(verdicts) > 0 {
		parts = append(parts, "The last attempt was not accepted, and its changes are still in the tree:", j.feedback(verdicts[len(verdicts)-1].Verdict), "Put that right, and finish the task.")
	}
	if last != nil && last.Verdict == nil {
		parts = append(parts, "You were interrupted. Look at what is already in the tree, and carry on from there.")
	}
	// No argument can hold a NUL, and an agent may refuse one that is not UTF-8.
	return strings.ToValidUTF8(strings.ReplaceAll(strings.Join(parts, "\n\n"), "\x00", ""), "?") + "\n"
}

func (j *job) brief() []string {
	written := func(stored string) string { return cmp.Or(j.unmasked[stored], stored) }
	// A prompt that began with the owner's text could be taken for a slash command.
	parts := []string{"Task: " + written(j.Text)}
	if j.Context != "" {
		parts = append(parts, "It is listed under: "+written(j.Context))
	}
	if j.night.Background != "" {
		parts = append(parts, "The notes around the task list say:\n"+written(j.night.Background))
	}
	if failed := j.failedBefore(); len(failed) > 0 {
		parts = append(parts, "These earlier tasks failed, and their changes are not in the tree: "+gate.List(failed))
	}
	var commands []string
	for _, v := range j.Trusted.Config.Validators {
		commands = append(commands, "  "+strings.TrimSpace(v.Run))
	}
	parts = append(parts, fmt.Sprintf(rules, strings.Join(commands, "\n")))
	if red := j.night.RedBaseline; len(red) > 0 && j.night.Count(night.Done) == 0 {
		parts = append(parts, "They fail already, and you must mend that too:\n"+strings.Join(red, "\n"))
	}
	return parts
}

// failedBefore returns the titles of the night's failed tasks, which this one may count on.
func (j *job) failedBefore() (titles []string) {
	for _, t := range j.night.Tasks {
		if t.State == night.Failed {
			titles = append(titles, t.Title)
		}
	}
	return titles
}

// feedback returns the failing output behind a verdict, cut at its start if need be.
func (j *job) feedback(v *night.Verdict) string {
	const most = 16 << 10
	text := strings.Join(v.Reasons, "\n")
	if e, err := gate.Store(j.Trusted.State.Evidence()).Load(v.Evidence); err == nil && !e.Passed() {
		text = e.Feedback()
	}
	return text[max(0, len(text)-most):]
}
