package unit

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"agentrelay/hooks"
	"agentrelay/internal/gate"
	"agentrelay/internal/repo"
)

// VerifyPushes returns a [Refusal] unless each push adds commits to a branch in
// push_branches, with no forbid_path in them, and with passing evidence for the
// exact tree of its tip. Where there is no evidence, it runs the gate on that
// tree in a clean worktree.
func (t *Tree) VerifyPushes(ctx context.Context, push hooks.GitPush) error {
	for _, p := range push.Updates {
		if err := t.checkRef(ctx, p); err != nil {
			return err
		}
		if err := t.checkContent(ctx, push.Remote, p); err != nil {
			return err
		}
	}
	for _, p := range push.Updates {
		if err := t.checkEvidence(ctx, p.New); err != nil {
			return err
		}
	}
	return nil
}

func (t *Tree) checkRef(ctx context.Context, p hooks.RefUpdate) error {
	patterns := t.trusted.Config.Guards.PushBranches
	branch, isBranch := strings.CutPrefix(p.Ref, "refs/heads/")
	switch {
	case !isBranch || !slices.ContainsFunc(patterns, func(pattern string) bool { return matchBranch(pattern, branch) }):
		return refusef("%s is not a branch in push_branches (%s)", branch, strings.Join(patterns, ", "))
	case p.New == "":
		return refusef("this push would delete %s", branch)
	case p.Old == "":
		return nil
	}
	// Git also fails for a commit that it does not have, which is no ancestor either.
	if _, err := t.git.Output(ctx, "merge-base", "--is-ancestor", "--end-of-options", p.Old, p.New); repo.Status(err) < 0 {
		return err
	} else if err != nil {
		return refusef("this push would drop commits from %s", branch)
	}
	return nil
}

// matchBranch matches as git's refspecs do, where a final * also crosses slashes.
func matchBranch(pattern, branch string) bool {
	return doublestar.MatchUnvalidated(pattern, branch) || strings.HasSuffix(pattern, "*") && doublestar.MatchUnvalidated(pattern+"/**", branch)
}

// checkContent looks at every commit that is new to the remote: a secret that a
// later commit deletes is sent all the same.
func (t *Tree) checkContent(ctx context.Context, remote string, p hooks.RefUpdate) error {
	revisions := []string{"rev-list", p.New, "--not", "--remotes=" + remote + "/*"}
	if p.Old != "" {
		revisions = append(revisions, p.Old)
	}
	commits, err := t.git.Line(ctx, append(revisions, "--")...)
	if err != nil || commits == "" {
		return err
	}
	files, err := t.git.Run(ctx, repo.Command{
		Args:  []string{"diff-tree", "--stdin", "-z", "-r", "-c", "--root", "--no-commit-id", "--no-renames", "--name-only", "--diff-filter=d"},
		Stdin: strings.NewReader(commits + "\n"),
	})
	for file := range strings.SplitSeq(string(files), "\x00") {
		if file != "" && t.forbidden(file) {
			return refusef("the commits to push hold %s, a forbidden path", file)
		}
	}
	return err
}

func (t *Tree) checkEvidence(ctx context.Context, tip string) error {
	tree, err := t.git.Line(ctx, "rev-parse", "--verify", "--end-of-options", tip+"^{tree}")
	if err != nil {
		return err
	}
	for e := range t.evidence.Of(tree) {
		if e.Reference || !e.Covers(t.trusted.Config.Validators) {
			continue
		}
		if e.Passed() {
			return nil
		}
		// Testing again might clear a flaky failure, but would only forget a loss.
		if e.Only(gate.TestsLost) {
			return unproven(tip, e)
		}
		break
	}
	e, err := t.testCommit(ctx, tip, tree)
	if err != nil || e.Passed() {
		return err
	}
	return unproven(tip, e)
}

func unproven(tip string, e *gate.Evidence) error {
	return Refusal(fmt.Sprintf("commit %.12s did not pass the gate: %s", tip, e.Reasons[0].Text))
}
