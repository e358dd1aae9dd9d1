package unit

import (
	"fmt"
	"slices"
	"strings"

	"agentrelay/internal/checkpoint"
	"agentrelay/internal/gate"
)

// String gives the outcome in one line.
func (o *Outcome) String() string {
	switch tests := o.Evidence.Tests(); {
	case o.State != Done:
		return string(o.State) + ": " + strings.Join(o.Unit.Reasons, "; ")
	case o.Checkpoint == nil:
		return fmt.Sprintf("done (%s), with no checkpoint: %s", tests, o.Note)
	default:
		return fmt.Sprintf("done (%s): checkpoint %.8s holds %s", tests, o.Checkpoint.Commit, gate.List(o.Checkpoint.Files))
	}
}

// Summary tells the outcome to whoever asked, agent or owner: what to put right
// or what was committed, then what else they should know.
func (o *Outcome) Summary() []string {
	e := o.Evidence
	lines := []string{o.String()}
	if o.State != Done {
		lines = []string{e.Feedback()}
	}
	add := func(what string, names []string) {
		if len(names) > 0 {
			lines = append(lines, what+": "+gate.List(names))
		}
	}
	add("left out of the checkpoint", e.LeftOut)
	if slices.ContainsFunc(e.LeftOut, func(line string) bool { return !strings.Contains(line, string(checkpoint.Undone)) }) {
		lines[len(lines)-1] += "; what is left out stays on disk, for the owner to look over and commit"
	}
	add("tests edited", e.EditedTests)
	add("test set-up edited", e.EditedDefinitions)
	if e.Baseline.Accepted {
		add("the owner accepted the loss of", append(e.Baseline.Vanished, e.Baseline.Skipped...))
	}
	add("not compared with the baseline, whose tests could not be counted", e.Baseline.Unmeasured)
	add("written by the validators, and not committed", e.Artefacts)
	add("there for the tests, but not committed or covered by the evidence", e.Unhashed)
	if o.Checkpoint != nil && e.Committed != e.Tree {
		lines = append(lines, "the tree tested differs from the tree committed: it also held uncommitted work")
	}
	return lines
}
