package unit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"agentrelay/internal/checkpoint"
	"agentrelay/internal/gate"
	"agentrelay/internal/words"
)

// A Claim asks for the gate.
type Claim struct {
	// Message is the checkpoint's; the default is the unit's name.
	Message string `json:"message,omitempty"`

	// The rest is the owner's alone to say.

	// Confirmed lists the files that the owner has agreed to commit. Any other
	// change is taken to be theirs.
	Confirmed []string `json:"confirmed,omitempty"`
	// AcceptLoss accepts whichever tests vanished or became skipped.
	AcceptLoss bool `json:"accept_loss,omitempty"`
	// AcceptEvidence accepts the loss in the evidence with this id. If the tree is
	// still the one tested, the validators do not run again.
	AcceptEvidence string `json:"accept_evidence,omitempty"`
}

// An Outcome is the result of [Tree.Done].
type Outcome struct {
	// State is the gate's answer.
	State State `json:"state"`
	Unit  *Unit `json:"unit"`
	// Evidence lacks the whole output and the names of passing tests.
	Evidence *gate.Evidence `json:"evidence"`
	// Checkpoint is nil if nothing was committed. If the gate passed, Note says why.
	Checkpoint *Checkpoint `json:"checkpoint"`
	Note       string      `json:"note,omitempty"`
}

// Done runs the gate on the tree as it is, and checkpoints if it passes. With no
// unit open it makes one for this attempt alone, in which only the last unit's
// leftovers are the agent's.
func (t *Tree) Done(ctx context.Context, c Claim) (*Outcome, error) {
	unlock, err := t.exclusive(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if err := t.work.InProgress(); err != nil {
		return nil, err
	}
	if err := t.followOwner(ctx); err != nil {
		return nil, err
	}
	a := &attempt{Tree: t, Claim: c}
	defer a.end()
	if err := a.run(ctx); err != nil {
		return nil, err
	}
	// Once the gate has answered, a caller who hangs up leaves nothing half done.
	ctx = context.WithoutCancel(ctx)
	if err := t.update(ctx, func(s *slot) error { return a.conclude(ctx, s) }); err != nil {
		return nil, err
	}
	return &a.outcome, nil
}

// Rehearse runs the gate on the tree as it is, as no part of a unit, and commits
// nothing. The results are kept for the next unit to be compared with.
func (t *Tree) Rehearse(ctx context.Context) (*gate.Evidence, error) {
	unlock, err := t.exclusive(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	a := &attempt{Tree: t}
	defer a.end()
	if err := a.run(ctx); err != nil {
		return nil, err
	}
	e := a.found
	e.Reference, e.Baseline.AlreadyFailing = true, nil
	e.Decide()
	return e.Brief(), t.update(ctx, func(s *slot) error {
		s.Artefacts = t.remember(s.Artefacts, e.Artefacts)
		return t.evidence.Save(e)
	})
}

// An attempt is one call of [Tree.Done].
type attempt struct {
	*Tree
	Claim
	baseline, reference *checkpoint.Baseline
	// passing holds the unit made for this attempt alone. It is never stored as
	// open, or a crash would make the owner's next edits the agent's.
	passing *slot
	scan    *checkpoint.Scan
	found   *gate.Evidence
	outcome Outcome
}

// run finds the baseline and the evidence, and stores nothing of the latter.
func (a *attempt) run(ctx context.Context) error {
	if err := a.update(ctx, func(s *slot) error { return a.prepare(ctx, s) }); err != nil {
		return err
	}
	return a.judge(ctx)
}

func (a *attempt) end() {
	if a.passing != nil {
		a.release(a.baseline)
	}
}

func (a *attempt) prepare(ctx context.Context, s *slot) error {
	if s.Unit == nil {
		a.passing = &slot{Leftovers: s.Leftovers, Unproven: s.Unproven}
		name := a.subject()
		if s.Leftovers != nil {
			name = s.LastName
		}
		if err := a.open(ctx, a.passing, name); err != nil {
			return err
		}
		a.baseline, a.reference = a.passing.Baseline, a.passing.reference()
		return errUnchanged
	}
	if a.baseline, a.reference = s.Baseline, s.reference(); a.Confirmed == nil {
		return errUnchanged
	}
	changed, err := a.work.Changed(ctx, s.Baseline)
	if err != nil {
		return err
	}
	err = a.work.HandOver(ctx, s.Baseline, without(changed, a.Confirmed))
	s.Attended, a.reference = false, s.reference()
	return err
}

func (a *attempt) subject() string {
	subject, _, _ := strings.Cut(strings.TrimSpace(a.Message), "\n")
	return subject
}

// conclude stores the evidence, commits if it passed, and brings the unit up to date.
func (a *attempt) conclude(ctx context.Context, s *slot) error {
	if a.passing != nil {
		s.Unit, s.Baseline = a.passing.Unit, a.passing.Baseline
	}
	u, e := s.Unit, a.found
	var err error
	if e.Passed() && !s.Attended {
		err = a.commit(ctx, s)
	} else {
		err = a.evidence.Save(e)
	}
	if err != nil {
		return err
	}

	u.Attempts = append(u.Attempts, Attempt{Time: e.Time, Evidence: e.ID, Tree: e.Tree, Passed: e.Passed()})
	u.State, u.Reasons = stateOf(e), nil
	for _, reason := range e.Reasons {
		u.Reasons = append(u.Reasons, reason.Text)
	}
	u.EditedTests = union(u.EditedTests, e.EditedTests, e.EditedDefinitions)
	s.Artefacts = a.remember(s.Artefacts, e.Artefacts)
	a.outcome.State, a.outcome.Unit, a.outcome.Evidence = u.State, u, e.Brief()

	switch {
	case e.Passed() && s.Attended:
		a.outcome.Note = "the checkpoint waits for the owner, who confirms its files when this run ends"
	case e.Passed() && u.Run == "":
		return a.close(s)
	case e.Passed():
		old := s.Baseline
		if a.rebase(ctx, s) != nil {
			return a.close(s)
		}
		a.release(old)
	case u.Run == "":
		// No run will end this unit, so note now what is the agent's.
		var p pending
		if p, err = a.pending(ctx, s.Baseline); err == nil {
			u.Pending, err = p.all(), a.noteLeftovers(ctx, s, p)
		}
		if err == nil && a.passing != nil {
			err = a.close(s)
		}
	}
	return err
}

func stateOf(e *gate.Evidence) State {
	switch {
	case e.Passed():
		return Done
	case e.Only(gate.NoValidators):
		return Unverified
	}
	return Failed
}

// commit makes the checkpoint. The evidence that it cites is on disk before the branch moves.
func (a *attempt) commit(ctx context.Context, s *slot) error {
	u, e := s.Unit, a.found
	plan, err := a.work.Plan(ctx, a.scan)
	if err != nil {
		return errors.Join(err, a.evidence.Save(e))
	}
	e.Committed = plan.Tree
	leftOut := without(plan.LeftOut, e.Artefacts)
	e.LeftOut = a.explain(s.Baseline, plan, leftOut)
	s.Leftovers, s.Unproven = nil, span{}
	u.Pending, u.LeftOut = nil, union(u.LeftOut, leftOut)
	u.OwnersTouched = union(u.OwnersTouched, owned(s.Baseline, slices.Concat(leftOut, plan.Files)))
	if plan.Empty() {
		if a.outcome.Note = "the agent changed nothing that could be committed"; a.passing != nil {
			a.outcome.Note = noUnit(s.Baseline.OwnerPaths())
		}
		return errors.Join(a.evidence.Save(e), a.work.Return(ctx, s.Baseline))
	}
	e.Identify()
	made, err := a.work.Commit(ctx, plan, checkpoint.Message{
		Text: cmp.Or(a.Redactor.String(strings.TrimSpace(a.Message)), a.Redactor.Clip(u.Name, 100), u.ID), Unit: u.ID, Evidence: e.ID,
		Trailers: []string{"AgentRelay-Tests: " + e.Tests().String()}, Record: func() error { return a.evidence.Save(e) },
	})
	if err != nil {
		e.Committed = ""
		return errors.Join(err, a.evidence.Save(e))
	}
	a.outcome.Checkpoint = &Checkpoint{Commit: made.Commit, Evidence: e.ID, Files: plan.Files}
	u.Checkpoints = append(u.Checkpoints, *a.outcome.Checkpoint)
	return nil
}

// explain says of each file why it is left out, and how to get back one that is gone.
func (t *Tree) explain(b *checkpoint.Baseline, plan *checkpoint.Plan, leftOut []string) (lines []string) {
	savedIn := sync.OnceValue(func() map[string]string { return t.work.SavedIn(b) })
	for _, path := range leftOut {
		why := string(plan.Why[path])
		if plan.Why[path] == checkpoint.Undone && savedIn()[path] != "" {
			why += "; `" + words.Join([]string{"agentrelay", "restore", savedIn()[path], path}) + "` brings them back"
		}
		lines = append(lines, fmt.Sprintf("%s (%s)", path, why))
	}
	return lines
}

// noUnit explains why a gate outside any unit committed none of these files.
func noUnit(uncommitted []string) string {
	if len(uncommitted) == 0 {
		return "no unit was open, and nothing is uncommitted"
	}
	return "no unit was open, so these count as the owner's and were not committed: " + gate.List(uncommitted) +
		". The owner can commit them with git; next time, run `agentrelay begin` before the work"
}

// without returns the entries of list that are not among others.
func without(list, others []string) []string {
	sorted := slices.Sorted(slices.Values(others))
	return slices.DeleteFunc(slices.Clone(list), func(s string) bool {
		_, found := slices.BinarySearch(sorted, s)
		return found
	})
}
