package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"agentrelay/internal/gate"
	"agentrelay/internal/night"
	"agentrelay/internal/unit"
	"agentrelay/internal/words"
)

// facts collects statements.
type facts []Fact

func (f *facts) add(label string, basis Basis, format string, args ...any) {
	*f = append(*f, Fact{Label: label, Basis: basis, Text: fmt.Sprintf(format, args...)})
}

func (f *facts) command(label, text string) {
	*f = append(*f, Fact{Label: label, Text: text, Command: true})
}

// unitFacts states all that is known of a unit.
func (b *builder) unitFacts(u *Unit) []Fact {
	f := facts{}
	if u.Progress == NotStarted {
		return f
	}
	for _, reason := range u.Reasons {
		f.add("Why", u.Basis, "%s", reason)
	}
	for _, c := range u.Checkpoints {
		f.add("Checkpoint", c.Basis, "%s", c)
	}
	if u.State == unit.Done && len(u.Checkpoints) == 0 {
		f.add("Checkpoint", Recorded, "none: the gate passed, and nothing was committed")
	}
	for _, d := range u.Diffs {
		f.add("Changes", Recorded, "%s", d)
	}
	if len(u.Uncommitted) > 0 {
		f.add("Left over", Recorded, "in no checkpoint when it ended: %s", gate.List(u.Uncommitted))
	}
	f.evidence(u.last)
	f.effort(u)
	if b.report.night != nil {
		f = append(f, costFact(u.Usage, u.turns))
	}
	switch {
	case u.TakeBack != "":
		f.command("Take back", u.TakeBack)
	case u.Parked != "" && b.branch(u.Parked).ref != "":
		f.command("Look at it", fmt.Sprintf("git diff %.8s %s", u.parkedFrom, words.Quote(u.Parked)))
		f.command("Discard", "git branch -D "+words.Quote(u.Parked))
	case u.Parked != "":
		f.add("Parked", Verified, "its branch %s is gone", u.Parked)
	case len(u.Uncommitted) > 0:
		f.command("Look at it", b.in(u.tree, "git")+" status")
	}
	return f
}

func (f *facts) evidence(e *gate.Evidence) {
	if e == nil || len(e.Results) == 0 {
		f.add("Tests", "", notMeasured)
		return
	}
	for _, r := range e.Results {
		f.add("Validator", Verified, "%s %s, in %s", r.Name, r.Outcome(), length(r.Duration))
		if failures := r.Tests.Failures(); len(failures) > 0 {
			f.add("Failing", Verified, "%s", gate.List(failures))
		}
	}
	if len(e.Baseline.Unmeasured) > 0 {
		f.add("Lost tests", "", "%s for %s: the baseline's tests could not be counted", notMeasured, gate.List(e.Baseline.Unmeasured))
	}
	if e.Committed != "" && e.Committed != e.Tree {
		f.add("Caveat", Recorded, "the tree tested also held uncommitted work, which the checkpoint lacks")
	}
	if len(e.Unhashed) > 0 {
		f.add("Caveat", Recorded, "there for the tests, but outside the evidence: %s", gate.List(e.Unhashed))
	}
}

// effort states the time and the attempts that a unit took.
func (f *facts) effort(u *Unit) {
	text := "began at " + clock(u.Began) + ", and has not ended"
	if !u.Ended.IsZero() {
		text = length(u.Ended.Sub(u.Began))
	}
	if u.Attempts > 0 {
		text += ", " + count(u.Attempts, "attempt")
	}
	var causes []night.Cause
	waited := map[night.Cause]time.Duration{}
	for _, wait := range u.Waits {
		if waited[wait.Cause] += wait.Ended.Sub(wait.Began); !slices.Contains(causes, wait.Cause) {
			causes = append(causes, wait.Cause)
		}
	}
	for _, cause := range causes {
		text += fmt.Sprintf("; waited %s (%s)", length(waited[cause]), causeWords(cause))
	}
	f.add("Time", Recorded, "%s", text)
	for i, turn := range u.turns {
		label, v := fmt.Sprintf("Attempt %d", turn.Attempt), turn.Verdict
		switch {
		case v != nil && !v.Passed && (i < len(u.turns)-1 || u.Progress != ""):
			basis := Recorded
			if v.Evidence != "" {
				basis = Verified
			}
			f.add(label, basis, "failed: %s", strings.Join(v.Reasons, "; "))
		case v == nil && turn.Cause != "" && !slices.Contains(causes, turn.Cause):
			f.add(label, Recorded, "was cut short (%s)", causeWords(turn.Cause))
		}
	}
}
