package unit

import (
	"context"
	"strings"

	"agentrelay/internal/checkpoint"
	"agentrelay/internal/worktree"
)

// Accepted is the result of [Tree.Accept].
type Accepted struct {
	*checkpoint.Move
	Branch string `json:"branch"`
	// Kept is the branch's worktree, if it still holds work or an agent, and so stays.
	Kept string `json:"kept,omitempty"`
}

// Accept brings the checkpoints of an agent's branch onto the tree's own, once
// confirm has agreed to the preview, and removes the worktree if that leaves
// nothing in it. With no name it takes the only branch that has any. Signing
// gets env, the owner's environment, so this is not for the daemon.
func (t *Tree) Accept(ctx context.Context, name string, env []string, confirm func(*Accepted) error) (*Accepted, error) {
	unlock, err := t.atRest(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	t.git.Env = env
	trees := worktree.List(ctx, t.trusted)
	a, err := t.planAccept(ctx, name, trees)
	if err != nil {
		return nil, err
	}
	for _, c := range t.verify(a.Checkpoints) {
		if !c.Verified {
			return nil, refusef("commit %.8s on %s looks like a checkpoint, but no evidence backs it; look it over, and use `git merge` if you want it", c.Commit, a.Branch)
		}
	}
	if err := confirm(a); err != nil {
		return nil, err
	}
	if err := t.work.Apply(ctx, a.Move); err != nil {
		return nil, err
	}
	merged, err := t.git.Line(ctx, "merge-base", "HEAD", "refs/heads/"+a.Branch)
	for _, w := range trees {
		if w.Branch == a.Branch && (err != nil || t.inUse(w.Root) || !worktree.Retire(ctx, t.trusted, w, merged)) {
			a.Kept = w.Root
		}
	}
	return a, nil
}

func (t *Tree) planAccept(ctx context.Context, name string, trees []worktree.Worktree) (*Accepted, error) {
	if worktree.Ours(t.trusted, t.Root) {
		return nil, refusef("this is an agent's worktree; run `agentrelay accept` in your own, %s", t.trusted.Main)
	}
	branches := []string{name}
	if name == "" {
		branches = nil
	}
	for _, w := range trees {
		if w.Branch == worktree.BranchPrefix+name {
			branches = []string{w.Branch}
		} else if name == "" {
			branches = append(branches, w.Branch)
		}
	}
	var ready []*Accepted
	var err error = Refusal("no agent's worktree has checkpoints to accept; `agentrelay run --worktree` makes one")
	for _, branch := range branches {
		var move *checkpoint.Move
		if move, err = t.work.PlanAccept(ctx, branch); err == nil {
			ready = append(ready, &Accepted{Move: move, Branch: branch})
		}
	}
	switch {
	case len(ready) == 1:
		return ready[0], nil
	case len(branches) > 1:
		return nil, refusef("name the branch to accept: %s", strings.Join(branches, ", "))
	}
	return nil, err
}
