package report

import (
	"fmt"
	"slices"

	"agentrelay/internal/gate"
	"agentrelay/internal/night"
	"agentrelay/internal/unit"
)

// How much test output a report keeps.
const (
	keptGates = 6
	oneOutput = 16 << 10
	allOutput = 2 << 20
)

// addUnits adds a unit for each task, then one for each stored unit that is no task's.
func (b *builder) addUnits() {
	r := b.report
	rest := slices.Clone(r.units)
	if r.night != nil {
		for _, task := range r.night.Tasks {
			var records []*unit.Unit
			rest = slices.DeleteFunc(rest, func(u *unit.Unit) bool {
				own := slices.Contains(task.Units, u.ID)
				if own {
					records = append(records, u)
				}
				return own
			})
			b.addUnit(ofTask(task), records, task)
		}
	}
	for _, record := range rest {
		if r.night == nil || !record.Idle() {
			b.addUnit(ofRecord(record), []*unit.Unit{record}, nil)
		}
	}
	b.addDiffs()
	for _, u := range r.Units {
		u.Facts = b.unitFacts(u)
	}
}

func ofTask(t *night.Task) *Unit {
	u := &Unit{
		Name: t.Title, State: unit.Unverified, Reasons: t.Reasons(), Began: t.Began, Ended: t.Ended, Attempts: t.Attempts(),
		Usage: t.Usage(), Waits: t.Waits, Claim: t.Claim, turns: t.Turns,
	}
	switch t.State {
	case night.Done:
		u.State = unit.Done
	case night.Failed:
		u.State = unit.Failed
	case night.Waiting:
		u.Progress = NotStarted
	case night.Working:
		u.Progress = UnderWay
	}
	return u
}

func ofRecord(record *unit.Unit) *Unit {
	u := &Unit{
		Name: record.Name, State: record.State, Reasons: record.Reasons, Began: record.Began, Ended: record.Ended,
		Attempts: len(record.Attempts), idle: record.Idle(),
	}
	if record.Open() && len(record.Attempts) == 0 {
		u.Progress = UnderWay
	}
	return u
}

// addUnit completes u from its records, and from its task if it has one.
func (b *builder) addUnit(u *Unit, records []*unit.Unit, task *night.Task) {
	u.Number, u.Checkpoints, u.Diffs, u.Gates = len(b.report.Units)+1, []Checkpoint{}, []*Diff{}, []Gate{}
	var attempts []unit.Attempt
	for _, record := range records {
		attempts, u.tree = append(attempts, record.Attempts...), record.Tree
		u.EditedTests, u.OwnersTouched = merge(u.EditedTests, record.EditedTests), merge(u.OwnersTouched, record.OwnersTouched)
		u.LeftOut, u.Unsaved, u.Uncommitted = merge(u.LeftOut, record.LeftOut), merge(u.Unsaved, record.Unsaved), record.Pending
		for _, c := range record.Checkpoints {
			b.addCheckpoint(u, record, c)
		}
	}
	last := b.addGates(u, attempts)
	settle(u, last)
	u.TakeBack = b.takeBack(u.Checkpoints)
	switch {
	case task != nil && task.ParkedCommit != "":
		u.Parked, u.Uncommitted = task.Parked, nil
		u.parkedFrom = task.Start
		for _, c := range u.Checkpoints {
			if c.Standing == Stands {
				u.parkedFrom = c.Commit
			}
		}
		b.compare(comparison{unit: u, of: "parked", from: u.parkedFrom, to: task.ParkedCommit})
	case len(u.Uncommitted) > 0 && last != nil && !last.Passed() && last.Baseline.Tree != "":
		b.compare(comparison{unit: u, of: "as last tested", from: last.Baseline.Tree, to: last.Tree, only: u.Uncommitted})
	}
	if last != nil {
		u.last = last.Brief()
	}
	b.report.Units = append(b.report.Units, u)
}

func merge(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// settle gives a unit's state its basis. No record makes a unit done without the
// evidence: last is that of its last attempt, or nil.
func settle(u *Unit, last *gate.Evidence) {
	u.Basis = Recorded
	unproven := slices.ContainsFunc(u.Checkpoints, func(c Checkpoint) bool { return !c.proven })
	switch {
	case u.State == unit.Done && (unproven || len(u.Checkpoints) == 0 && (last == nil || !last.Passed())):
		u.State, u.Reasons = unit.Unverified, []string{"it is on record as done, but the evidence for that is missing or does not bear it out"}
	case u.State == unit.Done, u.State == unit.Failed && last != nil && !last.Passed():
		u.Basis = Verified
	}
}

// addGates adds the latest attempts, and returns the evidence of the last, or nil.
func (b *builder) addGates(u *Unit, attempts []unit.Attempt) (last *gate.Evidence) {
	for _, attempt := range attempts[max(0, len(attempts)-keptGates):] {
		if last = b.evidence(attempt.Evidence); last == nil {
			continue
		}
		g := Gate{Evidence: last.ID, Time: last.Time, Passed: last.Passed(), Results: []gate.Result{}}
		for _, reason := range last.Reasons {
			g.Reasons = append(g.Reasons, reason.Text)
		}
		for _, whole := range last.Results {
			const least = 256
			result := whole.Brief()
			result.Output = abridge(whole.Output, max(least, min(oneOutput, b.outputRoom)))
			b.outputRoom -= len(result.Output)
			g.Results = append(g.Results, result)
		}
		if u.Gates = append(u.Gates, g); last.Baseline.Accepted {
			u.LostTests = merge(u.LostTests, slices.Concat(last.Baseline.Vanished, last.Baseline.Skipped))
		}
	}
	return last
}

// evidence returns stored evidence, or nil if it can't be read.
func (b *builder) evidence(id string) *gate.Evidence {
	e, err := gate.Store(b.Trusted.State.Evidence()).Load(id)
	if err != nil {
		b.miss(fmt.Errorf("evidence %s: %w", id, err))
	}
	return e
}
