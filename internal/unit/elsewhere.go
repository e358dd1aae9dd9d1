package unit

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"agentrelay/internal/checkpoint"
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

func (t *Tree) editsSince(ctx context.Context, b *checkpoint.Baseline, tree string) (found edits, err error) {
	if found.base, err = t.work.BaselineTree(ctx, b); err != nil || found.base == tree {
		return found, err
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
		out, err := t.git.Run(ctx, repo.Command{
			Args: []string{"commit-tree", "-m", "Baseline", tree},
			Env:  []string{"GIT_AUTHOR_NAME=AgentRelay", "GIT_AUTHOR_EMAIL=", "GIT_COMMITTER_NAME=AgentRelay", "GIT_COMMITTER_EMAIL="},
		})
		if err != nil {
			return err
		}
		commit = strings.TrimSpace(string(out))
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
	s, err := t.load()
	if err == nil && s.Unit != nil {
		var since edits
		if since, err = t.editsSince(ctx, s.reference(), tree); err == nil {
			err = t.compare(ctx, e, since)
		}
	}
	if err != nil {
		return nil, err
	}
	e.Decide()
	return e, t.evidence.Save(e)
}
