package unit

import (
	"context"
	"slices"
	"sync"

	"agentrelay/internal/checkpoint"
	"agentrelay/internal/policy"
	"agentrelay/internal/trust"
)

// WorkIn says whose work is whose in the tree at root. It reads nothing until it
// is asked. With no open unit, or an unreadable one, all is the owner's.
func WorkIn(trusted *trust.Record, root string) policy.Work {
	return work{sync.OnceValue(func() *checkpoint.Baseline {
		s, err := (&Tree{Root: root, trusted: trusted}).load()
		if err != nil {
			return nil
		}
		return s.Baseline
	})}
}

type work struct {
	baseline func() *checkpoint.Baseline
}

func (w work) Owners(_ context.Context, paths []string) ([]string, error) {
	if b := w.baseline(); b != nil {
		return owned(b, paths), nil
	}
	return paths, nil
}

func (w work) MadeStash(commit string) bool {
	b := w.baseline()
	return b != nil && !slices.Contains(b.Stashes, commit)
}

func (w work) MadeBranch(ref string) bool {
	b := w.baseline()
	return b != nil && !slices.Contains(b.Refs, ref)
}

func (w work) MadeWorktree(path string) bool {
	b := w.baseline()
	return b != nil && !slices.Contains(b.Worktrees, path)
}

// AgentCommit is told of a commit that the agent is about to make from an index
// file. It returns the paths in which that would sweep in the owner's work. If
// there are none, the commit becomes part of the open unit.
func (t *Tree) AgentCommit(ctx context.Context, index string) (swept []string, err error) {
	if s, err := t.load(); err != nil || s.Unit == nil {
		return nil, err
	}
	err = t.update(ctx, func(s *slot) error {
		if s.Unit == nil {
			return errUnchanged
		}
		swept, err = t.work.AgentCommit(ctx, s.Baseline, index)
		return err
	})
	return swept, err
}
