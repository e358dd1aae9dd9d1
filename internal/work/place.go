package work

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"agentrelay/internal/api"
	"agentrelay/internal/repo"
	"agentrelay/internal/session"
	"agentrelay/internal/unit"
	"agentrelay/internal/words"
	"agentrelay/internal/worktree"
)

// place gives the night its tree: the owner's, the one that holds the list's
// earlier work, or a new one. It reports whether it made one.
func (l *loop) place(ctx context.Context, p plan) (made bool, err error) {
	n := l.night
	if last := p.last; last != nil && last != n && !l.Restart && !last.InPlace && !n.InPlace {
		n.Tree, n.Dir, n.Branch = last.Tree, last.Dir, last.Branch
	}
	if n.InPlace {
		return false, l.placeHere(ctx)
	}
	if _, err := os.Stat(filepath.Join(n.Tree, ".git")); n.Tree != "" && err == nil {
		return false, nil
	}
	owners, err := l.Trusted.Repo(l.From)
	if err != nil {
		return false, err
	}
	// `accept` removes the branch too. If that is still there, only the folder was lost.
	if _, err := owners.Line(ctx, "rev-parse", "--quiet", "--verify", "refs/heads/"+n.Branch); n.Branch != "" && err == nil {
		if _, err := owners.Output(ctx, "worktree", "add", "--quiet", "--force", n.Tree, n.Branch); err != nil {
			return false, fmt.Errorf("bringing back the worktree of %s: %w; or start over with --restart", n.Branch, err)
		}
		return true, nil
	}
	annex, err := session.NewAnnex(ctx, l.Trusted, l.From, l.Dir, strings.TrimSuffix(filepath.Base(l.File), filepath.Ext(l.File)))
	if err != nil {
		return false, err
	}
	if n.Branch != "" {
		l.Say("the branch %s is gone, so the rest starts from your last commit; --restart would do every task anew", n.Branch)
	}
	n.Tree, n.Dir, n.Branch, n.Base = annex.Root, annex.Dir, annex.Branch, ""
	if edits, err := owners.Output(ctx, "status", "--porcelain", "--untracked-files=no", "--", ".", ":!.agentrelay"); err == nil && len(edits) > 0 {
		l.Say("the work starts from your last commit, without your uncommitted changes")
	}
	_, err = api.Forget.Call(ctx, l.Trusted.State, n.Tree, api.None{}, nil)
	return true, err
}

func (l *loop) placeHere(ctx context.Context) error {
	n := l.night
	git, err := l.Trusted.Repo(l.From)
	if err != nil {
		return err
	}
	open, _ := unit.ListOpen(l.Trusted.State) // a damaged one is reported when its tree is used
	for _, u := range open {
		if u.Tree == l.From && u.Run == "" && len(u.Attempts) == 0 {
			return fmt.Errorf("the unit %q is open here; finish it with `agentrelay done`, or leave out --in-place", u.Name)
		}
	}
	switch branch := worktree.Branch(ctx, git); {
	case branch == "":
		return errors.New("HEAD is detached, so checkpoints would be on no branch; switch to one, or leave out --in-place")
	case n.Branch == "":
		n.Tree, n.Dir, n.Branch = l.From, l.Dir, branch
	case n.Branch != branch:
		return fmt.Errorf("this list's night is under way on another branch; carry on after `git switch %s`, or start over with --restart", words.Quote(n.Branch))
	}
	return nil
}

// head returns the tip of the night's branch.
func (l *loop) head(ctx context.Context) (string, error) {
	git, err := l.Trusted.Repo(l.From)
	if err != nil {
		return "", err
	}
	commit, err := git.Line(ctx, "rev-parse", "--quiet", "--verify", "refs/heads/"+l.night.Branch)
	if repo.Status(err) == 1 {
		return "", fmt.Errorf("the branch %s has no commit; make the first one", l.night.Branch)
	}
	return commit, err
}

// retire removes the night's worktree and branch if they hold nothing that the owner lacks.
func (l *loop) retire(ctx context.Context) {
	owners, err := l.Trusted.Repo(l.From)
	if err != nil {
		return
	}
	if head, err := owners.Line(ctx, "rev-parse", "--verify", "HEAD"); err == nil {
		worktree.Retire(ctx, l.Trusted, worktree.Worktree{Root: l.night.Tree, Branch: l.night.Branch}, head)
	}
}

// discardTree removes a new worktree in which no agent has worked. Its branch goes
// too, unless that holds earlier work.
func (l *loop) discardTree(ctx context.Context) {
	owners, err := l.Trusted.Repo(l.From)
	if err == nil {
		_, err = owners.Output(ctx, "worktree", "remove", "--force", "--force", l.night.Tree)
	}
	if err != nil {
		l.Say("the worktree %s stays: %v", l.night.Tree, err)
		return
	}
	_, _ = owners.Output(ctx, "branch", "--quiet", "--delete", l.night.Branch) // git refuses if it is not merged
}
