package unit

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"agentrelay/internal/config"
	"agentrelay/internal/gate"
	"agentrelay/internal/repo"
	"agentrelay/internal/worktree"
)

// setupTimeout is how long the config's setup command may take.
const setupTimeout = 30 * time.Minute

// Setup readies the tree with the config's setup command, confined.
func (t *Tree) Setup(ctx context.Context) error { return t.setup(ctx, t.Root, t.Progress) }

func (t *Tree) setup(ctx context.Context, dir string, progress func(gate.Event)) error {
	if t.trusted.Config.Setup == "" {
		return nil
	}
	results, err := t.gate(progress).Validate(ctx, dir, []config.Validator{{Name: "setup", Run: t.trusted.Config.Setup, Timeout: setupTimeout}})
	if err != nil || results[0].Passed() {
		return err
	}
	return refusef("%s", strings.TrimSpace(fmt.Sprintf("the setup command `%s` %s\n%s", results[0].Command, results[0].Outcome(), results[0].Excerpt)))
}

// testBaseline runs validators on a copy of the baseline, and stores the results.
// The copy borrows the tree's installed packages; if that is not enough for a
// validator to get anywhere, setup gets a try.
func (t *Tree) testBaseline(ctx context.Context, tree string, validators []config.Validator) (results []gate.Result, err error) {
	err = t.checkOut(ctx, "", tree, func(spare *repo.Repo) error {
		if err := worktree.Borrow(ctx, t.git, spare.Root, t.forbidden); err != nil {
			return err
		}
		if results, err = t.gate(nil).Validate(ctx, spare.Root, validators); err != nil {
			return err
		}
		stuck := slices.ContainsFunc(results, func(r gate.Result) bool { return !r.Passed() && !r.TimedOut && r.Tests == nil })
		if stuck && t.trusted.Config.Setup != "" && t.setup(ctx, spare.Root, nil) == nil {
			results, err = t.gate(nil).Validate(ctx, spare.Root, validators)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return results, t.evidence.Save(&gate.Evidence{Time: time.Now().UTC(), Tree: tree, Reference: true, Results: results})
}

// checkOut calls use with a temporary worktree that holds tree, and whose HEAD is
// commit or, for "", a new commit of that tree.
func (t *Tree) checkOut(ctx context.Context, commit, tree string, use func(*repo.Repo) error) error {
	if commit == "" {
		var err error
		if commit, err = t.git.CommitTree(ctx, tree, "Baseline\n"); err != nil {
			return err
		}
	}
	spare, discard, err := worktree.Temporary(ctx, t.trusted, key(t.Root), commit)
	if err != nil {
		return err
	}
	defer discard()
	if _, err := spare.Output(ctx, "read-tree", "--reset", "-u", tree); err != nil {
		return err
	}
	return use(spare)
}

// testCommit runs the gate on a clean copy of a commit, and stores the evidence.
func (t *Tree) testCommit(ctx context.Context, commit, tree string) (*gate.Evidence, error) {
	unlock, err := t.exclusive(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	e := &gate.Evidence{Time: time.Now().UTC(), Tree: tree}
	err = t.checkOut(ctx, commit, tree, func(spare *repo.Repo) error {
		if t.trusted.Config.Setup == "" {
			err = worktree.Borrow(ctx, t.git, spare.Root, t.forbidden)
		}
		if err = errors.Join(err, t.setup(ctx, spare.Root, nil)); err != nil {
			return err
		}
		if e.Results, err = t.gate(nil).Validate(ctx, spare.Root, t.trusted.Config.Validators); err != nil {
			return err
		}
		moved, err := spare.Output(ctx, "diff", "--name-only", "-z", tree, "--")
		e.Moved = strings.FieldsFunc(string(moved), func(r rune) bool { return r == 0 })
		return err
	})
	if err != nil {
		return nil, err
	}
	if err := t.compareWithUnit(ctx, e); err != nil {
		return nil, err
	}
	e.Decide()
	return e, t.evidence.Save(e)
}

// compareWithUnit sets the evidence against the open unit's baseline, if there is one.
func (t *Tree) compareWithUnit(ctx context.Context, e *gate.Evidence) error {
	s, err := t.load()
	if err != nil || s.Unit == nil {
		return err
	}
	base, err := t.work.BaselineTree(ctx, s.reference())
	if err != nil {
		return err
	}
	since, err := t.editsSince(ctx, base, e.Tree)
	if err != nil {
		return err
	}
	return t.compare(ctx, e, since)
}
