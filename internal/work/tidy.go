package work

import (
	"context"
	"os"
	"slices"

	"agentrelay/internal/night"
	"agentrelay/internal/repo"
	"agentrelay/internal/unit"
	"agentrelay/internal/worktree"
)

// tidy removes the worktrees that runs of any list left when they were killed before
// their first task, and the files of old nights.
func (l *loop) tidy(ctx context.Context, nights []*night.Night) {
	for _, n := range nights {
		if !n.Unready {
			continue
		}
		unlock := func() {}
		if !l.ofThisList(n) {
			if unlock, _ = lockList(l.Trusted.State, n.From, n.File); unlock == nil {
				continue // it is being readied now
			}
		}
		if l.usedSince(ctx, n) {
			l.Say("the worktree %s was left by a run that was killed, and stays since it has been worked in", n.Tree)
		} else {
			l.discardTree(ctx, n)
		}
		n.Unready = false
		_ = n.Save(l.Trusted.State) // or it is looked at again
		unlock()
	}
	night.Prune(l.Trusted.State, nights, now())
}

// usedSince reports whether a night's unready tree has had a unit since, or has
// edits to tracked files.
func (l *loop) usedSince(ctx context.Context, n *night.Night) bool {
	units, _ := unit.List(l.Trusted.State) // the report tells of a damaged one
	if slices.ContainsFunc(units, func(u *unit.Unit) bool { return u.Tree == n.Tree && u.Began.After(n.Latest().Began) }) {
		return true
	}
	git, err := l.Trusted.Repo(n.Tree)
	if err == nil {
		_, err = git.Output(ctx, "diff", "--quiet", "--diff-filter=AM", "HEAD", "--")
	}
	return repo.Status(err) == 1
}

// discardTree removes a night's unready tree, however far git got with it. Its
// branch goes too, unless that holds earlier work.
func (l *loop) discardTree(ctx context.Context, n *night.Night) {
	if !worktree.Ours(l.Trusted, n.Tree) {
		return
	}
	if err := os.RemoveAll(n.Tree); err != nil {
		l.Say("the worktree %s stays: %v", n.Tree, err)
		return
	}
	// Git may have no record of either yet.
	_, _ = l.owners.Output(ctx, "worktree", "remove", "--force", "--force", n.Tree)
	_, _ = l.owners.Output(ctx, "branch", "--quiet", "--delete", n.Branch) // git refuses if it is not merged
}

// retire removes the night's worktree and branch if they hold nothing that the owner lacks.
func (l *loop) retire(ctx context.Context) {
	if head, err := l.owners.Line(ctx, "rev-parse", "--verify", "HEAD"); err == nil {
		worktree.Retire(ctx, l.Trusted, worktree.Worktree{Root: l.night.Tree, Branch: l.night.Branch}, head)
	}
}
