package unit

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"agentrelay/internal/config"
	"agentrelay/internal/gate"
)

// judge tests the tree, and decides.
func (a *attempt) judge(ctx context.Context) (err error) {
	if seen, err := a.evidence.Load(a.AcceptEvidence); err == nil && seen.Covers(a.trusted.Config.Validators) {
		if a.scan, err = a.work.Scan(ctx, a.baseline); err != nil {
			return err
		}
		if seen.Tree == a.scan.Tree {
			a.found, seen.ID, seen.Time = seen, "", time.Now().UTC()
			seen.Baseline.Accepted, seen.Forbidden = true, a.scan.Secrets
			seen.Decide()
			return nil
		}
	}
	e := &gate.Evidence{Time: time.Now().UTC()}
	since, err := a.test(ctx, e)
	if err != nil {
		return err
	}
	if err := a.noteMoves(ctx, e); err != nil {
		return err
	}
	if err := a.compare(ctx, e, since); err != nil {
		return err
	}
	a.found, e.Baseline.Accepted = e, a.AcceptLoss && e.Baseline.Any()
	e.Decide()
	return nil
}

// test scans the tree and runs the validators. The first one's sandbox is made
// during the scan, and it starts as soon as the scan has read the files.
func (a *attempt) test(ctx context.Context, e *gate.Evidence) (since edits, err error) {
	group, ctx := errgroup.WithContext(ctx)
	read := make(chan struct{})
	g := a.gate(a.Progress)
	g.Await = func() error {
		select {
		case <-read:
		case <-ctx.Done():
		}
		return ctx.Err()
	}
	group.Go(func() (err error) {
		e.Results, err = g.Validate(ctx, a.Root, a.trusted.Config.Validators)
		return err
	})
	group.Go(func() (err error) {
		var base string
		var meanwhile errgroup.Group
		a.scan, err = a.work.ScanThen(ctx, a.baseline, func() {
			close(read)
			meanwhile.Go(func() (err error) {
				base, err = a.work.BaselineTree(ctx, a.reference)
				return err
			})
		})
		if err = cmp.Or(err, meanwhile.Wait()); err == nil {
			since, err = a.editsSince(ctx, base, a.scan.Tree)
		}
		return err
	})
	err = group.Wait()
	return since, err
}

// noteMoves looks at the tree again, and records what changed while it was
// tested. If that is only by-products, a.scan becomes the tree without them.
func (a *attempt) noteMoves(ctx context.Context, e *gate.Evidence) error {
	before := a.scan
	after, err := a.work.Rescan(ctx, before)
	if err != nil {
		return err
	}
	moved := after.Since(before)
	if e.Artefacts, err = a.artefacts(ctx, before.Tree, moved); err != nil {
		return err
	}
	if len(e.Artefacts) > 0 {
		a.dispose(e.Artefacts)
		if after, err = a.work.Scan(ctx, a.baseline); err != nil {
			return err
		}
		moved = union(moved, after.Since(before))
	}
	if e.Moved = without(moved, e.Artefacts); len(e.Moved) == 0 {
		a.scan = after
	}
	e.Tree, e.Unhashed, e.Forbidden = a.scan.Tree, a.scan.Outside, union(before.Secrets, after.Secrets)
	return nil
}

// edits is how a tree's tests differ from a baseline's.
type edits struct {
	base                        string
	tests, definitions, deleted []string
}

// compare sets the evidence against the baseline: what was edited, which tests
// are lost, and which failures are old.
func (t *Tree) compare(ctx context.Context, e *gate.Evidence, since edits) error {
	base := since.base
	if e.Baseline.Tree = base; base == e.Tree {
		e.Compare(e.Results, nil)
		return nil
	}
	e.EditedTests, e.EditedDefinitions = without(since.tests, e.Artefacts), without(since.definitions, e.Artefacts)
	before, missing := t.evidence.Results(base, t.trusted.Config.Validators)
	if missing = slices.DeleteFunc(missing, func(v config.Validator) bool { return !e.NeedsBaseline(v) }); len(missing) > 0 {
		t.note("testing the baseline, to compare")
		more, err := t.testBaseline(ctx, base, missing)
		if ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			e.Baseline.Why = t.Redactor.Clip(err.Error(), 500)
		}
		before = append(before, more...)
	}
	e.Compare(before, since.deleted)
	return nil
}

// editsSince compares two trees.
func (t *Tree) editsSince(ctx context.Context, base, tree string) (found edits, err error) {
	if found.base = base; base == tree {
		return found, nil
	}
	out, err := t.git.Output(ctx, "diff-tree", "-r", "-z", "--name-status", "--find-renames", found.base, tree)
	if err != nil {
		return found, err
	}
	for fields := strings.Split(string(out), "\x00"); len(fields) > 2; fields = fields[2:] {
		status, path := fields[0][0], fields[1]
		if status != 'A' && gate.IsTest(path) {
			found.tests = append(found.tests, path)
		}
		if status == 'D' && gate.IsTestFile(path) {
			found.deleted = append(found.deleted, path)
		}
		touched := []string{path}
		if status == 'R' {
			touched, fields = append(touched, fields[2]), fields[1:]
		}
		for _, path := range touched {
			if gate.DefinesTests(path, t.trusted.Config.Validators) {
				found.definitions = append(found.definitions, path)
			}
		}
	}
	return found, nil
}
