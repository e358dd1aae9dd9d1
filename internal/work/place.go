package work

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"agentrelay/internal/api"
	"agentrelay/internal/night"
	"agentrelay/internal/repo"
	"agentrelay/internal/unit"
	"agentrelay/internal/words"
	"agentrelay/internal/worktree"
)

// place gives the night its tree: the owner's, the one that holds the list's
// earlier work, or one that it makes, and marks as [night.Night.Unready].
func (l *loop) place(ctx context.Context, last *night.Night) error {
	n := l.night
	if n.InPlace {
		return l.placeHere(ctx)
	}
	if last != nil && !l.Restart && !last.InPlace {
		n.Tree, n.Dir, n.Branch = last.Tree, last.Dir, last.Branch
	}
	if n.Branch == "" {
		return l.makeTree(ctx)
	}
	if _, err := os.Stat(filepath.Join(n.Tree, ".git")); err == nil {
		return nil
	}
	// `accept` removes the branch too. If that is still there, only the folder was lost.
	if _, err := l.head(ctx); err != nil {
		if last == n {
			l.Say("the branch %s is gone, so the rest starts from your last commit; --restart would do every task anew", n.Branch)
		}
		return l.makeTree(ctx)
	}
	n.Unready = true
	if err := l.save(); err != nil {
		return err
	}
	if _, err := l.owners.Output(ctx, "worktree", "add", "--quiet", "--force", n.Tree, n.Branch); err != nil {
		return fmt.Errorf("bringing back the worktree of %s: %w; or start over with --restart", n.Branch, err)
	}
	return nil
}

// makeTree makes a new worktree. It is on record first, so that one which a crash
// leaves behind is found.
func (l *loop) makeTree(ctx context.Context) error {
	n := l.night
	w, err := worktree.Reserve(ctx, l.Trusted, l.From, l.secrets.String(strings.TrimSuffix(filepath.Base(l.File), filepath.Ext(l.File))))
	if err != nil {
		return err
	}
	n.Tree, n.Dir, n.Branch, n.Base, n.Unready = w.Root, w.Root, w.Branch, w.Start, true
	if rel, err := filepath.Rel(l.From, l.Dir); err == nil && filepath.IsLocal(rel) {
		n.Dir = filepath.Join(w.Root, rel)
	}
	if err := l.save(); err != nil {
		return err
	}
	if err := worktree.Add(ctx, l.Trusted, l.From, w); err != nil {
		return err
	}
	if edits, err := l.owners.Output(ctx, "status", "--porcelain", "--untracked-files=no", "--", ".", ":!.agentrelay"); err == nil && len(edits) > 0 {
		l.Say("the work starts from your last commit, without your uncommitted changes")
	}
	_, err = api.Forget.Call(ctx, l.Trusted.State, n.Tree, api.None{}, nil)
	return err
}

func (l *loop) placeHere(ctx context.Context) error {
	n := l.night
	open, _ := unit.ListOpen(l.Trusted.State) // a damaged one is reported when its tree is used
	for _, u := range open {
		if u.Tree == l.From && u.Run == "" && len(u.Attempts) == 0 {
			return fmt.Errorf("the unit %q is open here; finish it with `agentrelay done`, or leave out --in-place", u.Name)
		}
	}
	switch branch := worktree.Branch(ctx, l.owners); {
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
	commit, err := l.owners.Line(ctx, "rev-parse", "--quiet", "--verify", "refs/heads/"+l.night.Branch)
	if repo.Status(err) == 1 {
		return "", fmt.Errorf("the branch %s has no commit; make the first one", l.night.Branch)
	}
	return commit, err
}

// dir is where the agent starts. The tree may lack that folder.
func (l *loop) dir() string {
	if info, err := os.Stat(l.night.Dir); err == nil && info.IsDir() {
		return l.night.Dir
	}
	return l.night.Tree
}
