package unit

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"agentrelay/internal/checkpoint"
)

// pending is what has changed since a baseline.
type pending struct {
	uncommitted, committed []string
	head                   string
}

func (p pending) all() []string { return union(p.uncommitted, p.committed) }

func (t *Tree) pending(ctx context.Context, b *checkpoint.Baseline) (p pending, err error) {
	if p.uncommitted, err = t.work.Changed(ctx, b); err != nil || t.stillAt(b) {
		return p, err
	}
	if p.head, err = t.git.Resolve(ctx, "HEAD"); p.head == "" || p.head == b.Head {
		return p, err
	}
	changes, err := t.git.Diff(ctx, b.Head, p.head)
	for _, change := range changes {
		p.committed = append(p.committed, string(change.Path))
	}
	return p, err
}

// stillAt reports whether git's files plainly show HEAD where the baseline had
// it. Most runs commit nothing, and this spares them a start of git.
func (t *Tree) stillAt(b *checkpoint.Baseline) bool {
	holds := func(dir, name, want string) bool {
		path := filepath.Join(dir, name)
		if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() != int64(len(want)+1) {
			return false
		}
		text, _ := os.ReadFile(path)
		return strings.TrimSpace(string(text)) == want
	}
	ref := "refs/heads/" + strings.TrimPrefix(b.Branch, "refs/heads/")
	return holds(t.git.GitDir, "HEAD", "ref: "+ref) && holds(t.git.CommonDir, ref, b.Head)
}

// noteLeftovers records what is the agent's now, for the next unit.
func (t *Tree) noteLeftovers(ctx context.Context, s *slot, p pending) (err error) {
	b := s.Baseline
	if len(p.committed) > 0 && (b.Solo || len(b.CommittedOn) > 0) {
		s.Unproven = span{From: s.reference().Head, To: p.head}
	}
	s.Unit.OwnersTouched = union(s.Unit.OwnersTouched, owned(b, p.uncommitted))
	// The owner may have made some of an attended unit's changes, and has not said otherwise.
	if s.Leftovers = nil; len(p.uncommitted) > 0 && !s.Attended {
		s.Leftovers, err = t.work.Leftovers(ctx, b)
	}
	return err
}
