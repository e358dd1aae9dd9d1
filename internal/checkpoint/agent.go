package checkpoint

import (
	"context"
	"maps"
	"slices"

	"agentrelay/internal/repo"
)

// AgentCommit is told of a commit that the agent is about to make from the
// index in file, or from the worktree's own if that is "". It returns the paths
// in which the commit would sweep in the owner's work. If there are none, it
// notes in b that the commit is the agent's.
func (w *Workspace) AgentCommit(ctx context.Context, b *Baseline, file string) ([]string, error) {
	j, err := w.start()
	if err != nil {
		return nil, err
	}
	defer j.end()
	index := w.repo.OwnIndex("")
	if file != "" {
		index = w.repo.IndexAt(file)
	}
	s, err := w.survey(ctx, index, b, nil)
	if err != nil {
		return nil, err
	}
	swept, err := j.swept(ctx, s)
	if err != nil || len(swept) > 0 {
		return repo.Strings(swept), err
	}
	if !slices.Contains(b.CommittedOn, s.listing.Head) {
		b.CommittedOn = append(b.CommittedOn, s.listing.Head)
	}
	for _, item := range s.listing.Items {
		if _, owned := b.find(item.Path); owned && item.Index != item.Head && !slices.Contains(b.CommittedIn, item.Path) {
			b.CommittedIn = append(b.CommittedIn, item.Path)
		}
	}
	return nil, nil
}

func (j *job) swept(ctx context.Context, s *Scan) ([]repo.Path, error) {
	var staged []repo.Path
	var shared []Owned
	for _, item := range s.listing.Items {
		if item.Index == item.Head {
			continue
		}
		staged = append(staged, item.Path)
		if o, owned := s.baseline.find(item.Path); owned && (!o.Unindexed || !s.touched(o)) { // not a conflict that the agent resolved
			shared = append(shared, o)
		}
	}
	swept, err := j.copiesOfOwners(ctx, s, staged)
	if err != nil {
		return nil, err
	}
	for _, path := range staged {
		item, _ := s.listing.Find(path)
		swept[path] = swept[path] || !item.Head.Exists() && s.baseline.ignored(path)
	}
	shares, err := j.shares(ctx, s.listing, shared)
	if err != nil {
		return nil, err
	}
	for path, share := range shares {
		item, _ := s.listing.Find(path)
		agents, ok, err := j.strip(ctx, share, item.Index)
		if err != nil {
			return nil, err
		}
		swept[path] = swept[path] || !ok || agents != item.Index
	}
	maps.DeleteFunc(swept, func(_ repo.Path, is bool) bool { return !is })
	return swept.Sorted(), nil
}

// commitsOf returns the agent's own commits at the tip, newest first, and the
// commit below them. A commit that is not known to be the agent's is the owner's.
func (w *Workspace) commitsOf(ctx context.Context, s *Scan) (commits []string, base string, err error) {
	b, base := s.baseline, s.listing.Head
	if base == b.Head || base == "" || !b.Solo && len(b.CommittedOn) == 0 {
		return nil, base, nil
	}
	revisions := []string{"--first-parent", "--ignore-missing", base}
	if b.Head != "" {
		revisions = append(revisions, "^"+b.Head)
	}
	log, err := w.log(ctx, revisions...)
	for _, c := range log {
		if c.ours() || len(c.parents) > 1 || !b.Solo && !slices.Contains(b.CommittedOn, c.parent()) {
			break
		}
		if owners, err := w.holdsOwners(ctx, b, c); owners || err != nil {
			return commits, base, err
		}
		commits, base = append(commits, c.Commit), c.parent()
	}
	return commits, base, err
}

// holdsOwners reports whether c changes a file of the owner's that the agent was not
// seen to commit. Then the owner made it, after a commit of the agent's had failed.
func (w *Workspace) holdsOwners(ctx context.Context, b *Baseline, c commit) (bool, error) {
	if len(b.Owned) == 0 {
		return false, nil
	}
	changes, err := w.repo.Diff(ctx, c.parent(), c.Commit)
	return slices.ContainsFunc(changes, func(change repo.Change) bool {
		o, owned := b.find(change.Path)
		return owned && o.Head == change.From && !slices.Contains(b.CommittedIn, change.Path)
	}), err
}
