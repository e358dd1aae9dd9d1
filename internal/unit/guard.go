package unit

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"agentrelay/hooks"
	"agentrelay/internal/checkpoint"
	"agentrelay/internal/policy"
	"agentrelay/internal/repo"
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

// AgentCommit is told of a commit that the agent is about to make, with these
// files. It returns the paths in which that would sweep in the owner's work. If
// there are none, the commit becomes part of the open unit.
func (t *Tree) AgentCommit(ctx context.Context, files []hooks.StagedFile) (swept []string, err error) {
	if s, err := t.load(); err != nil || s.Unit == nil {
		return nil, err
	}
	dir, err := t.snapshots.Store.TempDir()
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	index := filepath.Join(dir, "index")
	if err := t.stage(ctx, index, files); err != nil {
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

// stage writes an index file that holds HEAD with files changed. The one that the
// commit itself uses may be a temporary file inside the agent's sandbox.
func (t *Tree) stage(ctx context.Context, file string, files []hooks.StagedFile) error {
	index, err := t.git.CopyIndex(file)
	if err != nil {
		return err
	}
	head, err := t.git.Resolve(ctx, "HEAD")
	if err != nil {
		return err
	}
	changes, err := index.Diff(ctx, head)
	if err != nil {
		return err
	}
	entries := repo.Entries{}
	for _, change := range changes {
		entries[change.Path] = change.From
	}
	for _, f := range files {
		if entries[repo.Path(f.Path)] = (repo.Entry{}); f.Blob != "" {
			entries[repo.Path(f.Path)] = repo.Entry{Mode: repo.Mode(f.Mode), ID: f.Blob}
		}
	}
	return index.Set(ctx, entries)
}
