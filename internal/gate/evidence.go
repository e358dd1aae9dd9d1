package gate

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"agentrelay/internal/config"
)

// Evidence is what the gate found for one tree. Paths are as git prints them.
type Evidence struct {
	Version int       `json:"version"`
	ID      string    `json:"id"`
	Time    time.Time `json:"time"`
	// Tree is git's hash of the exact content that was tested.
	Tree string `json:"tree"`
	// Committed is the checkpoint's tree, if one was made. It differs from Tree
	// where the owner's uncommitted work was there for the tests.
	Committed string `json:"committed,omitempty"`
	// LeftOut lists the agent's files kept out of it, each with the reason, and
	// Unhashed those that were there but that Tree does not cover.
	LeftOut  []string `json:"left_out,omitempty"`
	Unhashed []string `json:"outside_hash,omitempty"`
	// Reference marks a baseline's results, which may cover only some validators.
	// They serve for comparison and prove nothing.
	Reference bool     `json:"reference,omitempty"`
	Results   []Result `json:"results"`
	// Abridged says that [Store.Prune] has left only the [Evidence.Brief].
	Abridged bool `json:"abridged,omitempty"`

	// Moved lists what changed while the validators ran, and Artefacts their
	// by-products, which are no part of Tree.
	Moved     []string `json:"changed_during_validation,omitempty"`
	Artefacts []string `json:"artefacts,omitempty"`
	// Forbidden, EditedTests and EditedDefinitions list changes since the
	// baseline: to a forbid_path, to tests that it had, and to what defines them.
	Forbidden         []string `json:"forbidden,omitempty"`
	EditedTests       []string `json:"edited_tests,omitempty"`
	EditedDefinitions []string `json:"edited_definitions,omitempty"`

	Baseline Comparison `json:"baseline"`
	// Reasons says why the tree is not done. Empty means that it passed.
	Reasons []Reason `json:"reasons,omitempty"`
}

// A Comparison sets the results against the baseline's.
type Comparison struct {
	Tree string `json:"tree,omitempty"`
	// Unmeasured names the validators that report tests which could not be
	// compared, and Why says what stood in the way, if that is known.
	Unmeasured []string `json:"unmeasured,omitempty"`
	Why        string   `json:"why,omitempty"`
	// AlreadyFailing names the validators that failed the same way before.
	AlreadyFailing []string `json:"already_failing,omitempty"`
	Loss
	// Accepted records that the owner accepted the loss.
	Accepted bool `json:"accepted,omitempty"`
}

// A Reason is one thing that stands between a tree and done.
type Reason struct {
	Kind Kind `json:"kind"`
	// Text is one line that names the cause and the next step.
	Text string `json:"text"`
}

// A Kind classifies a [Reason].
type Kind string

// The kinds of reason.
const (
	NoValidators    Kind = "no-validators"
	ValidatorFailed Kind = "validator-failed"
	ZeroTests       Kind = "zero-tests"
	TreeChanged     Kind = "tree-changed"
	ForbiddenPath   Kind = "forbidden-path"
	TestsLost       Kind = "tests-lost"
)

// Compare sets the results against before, the baseline's. Deleted lists the
// test files that are gone since, which count as lost where the baseline's own
// results can't show what was in them, as when it did not build.
func (e *Evidence) Compare(before []Result, deleted []string) {
	c := &e.Baseline
	blind := false
	for i := range e.Results {
		now := &e.Results[i]
		was := find(before, now.Key)
		if !now.Passed() {
			if was != nil && SameFailure(was, now) {
				c.AlreadyFailing = append(c.AlreadyFailing, now.Name)
			}
			continue
		}
		if was != nil {
			loss := Lost(was, now)
			c.Vanished, c.Skipped = append(c.Vanished, loss.Vanished...), append(c.Skipped, loss.Skipped...)
		}
		if now.Tests != nil && (was == nil || !was.Passed()) {
			blind = true
			if was == nil || was.Tests == nil {
				c.Unmeasured = append(c.Unmeasured, now.Name)
			}
		}
	}
	if blind && len(c.Vanished) == 0 {
		for _, file := range deleted {
			c.Vanished = append(c.Vanished, "the tests in "+file)
		}
	}
}

// NeedsBaseline reports whether it is worth testing the baseline with a validator:
// it counts tests, it failed, or it may have stopped counting them through an edit.
func (e *Evidence) NeedsBaseline(v config.Validator) bool {
	r := find(e.Results, Key(v))
	if r == nil || r.TimedOut || r.Error != "" {
		return false
	}
	return r.Tests != nil || !r.Passed() || len(e.EditedTests)+len(e.EditedDefinitions) > 0
}

func find(results []Result, key string) *Result {
	if i := slices.IndexFunc(results, func(r Result) bool { return r.Key == key }); i >= 0 {
		return &results[i]
	}
	return nil
}

// Decide sets the reasons from the rest of the evidence.
func (e *Evidence) Decide() {
	e.Reasons = nil
	add := func(kind Kind, format string, args ...any) {
		e.Reasons = append(e.Reasons, Reason{kind, fmt.Sprintf(format, args...)})
	}
	if len(e.Results) == 0 {
		add(NoValidators, "no validators are configured, so nothing was tested; the owner adds them to %s and runs `agentrelay trust`", config.File)
	}
	for _, r := range e.Results {
		if slices.Contains(e.Baseline.AlreadyFailing, r.Name) {
			add(ValidatorFailed, "validator %q %s, as it did before this unit began", r.Name, r.Outcome())
		} else if !r.Passed() {
			add(ValidatorFailed, "validator %q %s", r.Name, r.Outcome())
		}
	}
	if tests := e.Tests(); tests != nil && tests.Ran() == 0 {
		add(ZeroTests, "zero tests ran (%s); a run that tests nothing proves nothing, so add a test, or have the owner name another validator in %s", tests, config.File)
	}
	if len(e.Moved) > 0 {
		add(TreeChanged, "the tree changed during validation: %s; run `agentrelay done` again, and add build output to .gitignore", List(e.Moved))
	}
	if len(e.Forbidden) > 0 {
		add(ForbiddenPath, "a forbidden path changed: %s; put it back as it was, or leave it to the owner", List(e.Forbidden))
	}
	if c := e.Baseline; !c.Accepted {
		if len(c.Vanished) > 0 {
			add(TestsLost, "tests vanished since the baseline: %s; bring them back, as only the owner can accept that", List(c.Vanished))
		}
		if len(c.Skipped) > 0 {
			add(TestsLost, "tests became skipped since the baseline: %s; run them again, as only the owner can accept that", List(c.Skipped))
		}
	}
}

// Passed reports whether the evidence proves its tree.
func (e *Evidence) Passed() bool { return !e.Reference && len(e.Results) > 0 && len(e.Reasons) == 0 }

// Only reports whether there are reasons, and all are of one kind.
func (e *Evidence) Only(kind Kind) bool {
	return len(e.Reasons) > 0 && !slices.ContainsFunc(e.Reasons, func(r Reason) bool { return r.Kind != kind })
}

// Preexisting reports whether all that is wrong was wrong at the baseline, so
// that sending the agent back would only loop.
func (e *Evidence) Preexisting() bool {
	return e.Only(ValidatorFailed) && len(e.Reasons) == len(e.Baseline.AlreadyFailing)
}

// Covers reports whether the evidence has a result for each of the validators.
func (e *Evidence) Covers(validators []config.Validator) bool {
	return !slices.ContainsFunc(validators, func(v config.Validator) bool { return find(e.Results, Key(v)) == nil })
}

// Tests adds up the counts of every validator. It is nil if none was measured.
func (e *Evidence) Tests() *Tests {
	var sum *Tests
	for _, r := range e.Results {
		if r.Tests == nil {
			continue
		}
		if sum == nil {
			sum = &Tests{}
		}
		sum.Passed, sum.Failed = sum.Passed+r.Tests.Passed, sum.Failed+r.Tests.Failed
		sum.Skipped, sum.Cached = sum.Skipped+r.Tests.Skipped, sum.Cached+r.Tests.Cached
	}
	return sum
}

// Brief returns the evidence without its bulk. See [Result.Brief].
func (e *Evidence) Brief() *Evidence {
	brief := *e
	brief.Results = make([]Result, len(e.Results))
	for i, r := range e.Results {
		brief.Results[i] = r.Brief()
	}
	return &brief
}

// Feedback is what an agent needs to put things right: the lines that matter
// from each failed validator, then each reason.
func (e *Evidence) Feedback() string {
	var lines []string
	for _, r := range e.Results {
		if r.Excerpt != "" {
			lines = append(lines, "$ "+strings.TrimSpace(r.Command), r.Excerpt, "")
		}
	}
	for _, reason := range e.Reasons {
		lines = append(lines, "not done: "+reason.Text)
	}
	return strings.Join(lines, "\n")
}

// List joins the first few names on one line, and counts the rest.
func List(names []string) string {
	const most = 8
	text := strings.Join(names[:min(len(names), most)], ", ")
	if len(names) > most {
		text += fmt.Sprintf(" and %d more", len(names)-most)
	}
	return strings.ReplaceAll(text, "\n", `\n`)
}
