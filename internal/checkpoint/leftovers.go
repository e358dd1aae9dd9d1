package checkpoint

import (
	"context"
	"slices"

	"agentrelay/internal/repo"
	"agentrelay/internal/snapshot"
)

// Leftovers is the agent's uncommitted work at the end of a unit. It is stored
// as JSON, and given to the next [Workspace.Begin].
type Leftovers struct {
	Version int `json:"version"`
	// Files is what the agent left. One that has changed since is the owner's.
	Files []snapshot.File `json:"files,omitempty"`
	// Shared is what the owner had in those of Files that both edited.
	Shared []Owned `json:"shared,omitempty"`
}

// Leftovers notes what is the agent's now.
func (w *Workspace) Leftovers(ctx context.Context, b *Baseline) (*Leftovers, error) {
	s, err := w.survey(ctx, w.repo.OwnIndex(""), b, nil)
	if err != nil {
		return nil, err
	}
	paths := s.agents()
	copies, err := w.copiesOfOwners(ctx, s, paths)
	if err != nil {
		return nil, err
	}
	left := &Leftovers{Version: Version}
	for _, path := range paths {
		o, shared := b.find(path)
		if copies[path] || !shared && b.ignored(path) {
			continue
		}
		left.Files = append(left.Files, s.disk[path])
		if shared {
			left.Shared = append(left.Shared, o)
		}
	}
	return left, nil
}

// sums returns the stored content that the leftovers rest on.
func (l *Leftovers) sums(store *snapshot.Store) (sums []string) {
	if l == nil {
		return nil
	}
	for _, o := range l.Shared {
		sums = append(sums, slices.DeleteFunc([]string{o.Sum, o.Staged.Sum}, func(sum string) bool { return !store.Has(sum) })...)
	}
	return sums
}

// carryInto takes the leftovers out of what b says is the owner's.
func (l *Leftovers) carryInto(b *Baseline, store *snapshot.Store) {
	if l == nil || l.Version != Version {
		return
	}
	left, earlier := byPath(l.Files), Baseline{Owned: l.Shared}
	var shared []Owned
	agents := repo.PathSet{}
	for _, now := range b.Owned {
		if f, ok := left[now.Path]; !ok || !f.Same(now.File) {
			continue
		}
		o, isShared := earlier.find(now.Path)
		switch {
		case !isShared:
			agents[now.Path] = true
		case now.Head == o.Head && now.Index != o.Index: // the owner has staged it anew
		case store.Has(o.Sum) || !o.Stored:
			shared = append(shared, o)
		}
	}
	b.Owned = slices.DeleteFunc(b.Owned, func(o Owned) bool { return agents[o.Path] })
	b.own(shared)
}
