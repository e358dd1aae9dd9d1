package checkpoint

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"agentrelay/internal/repo"
	"agentrelay/internal/snapshot"
)

// A staging is a change to the worktree's own index.
type staging struct {
	// entries get that version, and whole get what is on disk. Git can note the
	// times of those, which spares the next status from reading them.
	entries repo.Entries
	whole   []repo.Path
	// intents become "git add -N".
	intents []repo.Path
	// was is what the index had.
	was []repo.Item
}

func (st *staging) set(item repo.Item, to repo.Entry, intent bool) {
	if item.Index == to && item.Intent == intent {
		return
	}
	st.entries[item.Path], st.was = to, append(st.was, item)
	if intent {
		st.intents = append(st.intents, item.Path)
	}
}

func (st *staging) reverse() *staging {
	back := &staging{entries: repo.Entries{}, was: st.was}
	for _, item := range st.was {
		if back.entries[item.Path] = item.Index; item.Intent {
			back.intents = append(back.intents, item.Path)
		}
	}
	return back
}

// stage makes the change, keeping each entry's flags.
func (j *job) stage(ctx context.Context, st *staging) error {
	index := j.repo.OwnIndex(j.temp)
	steps := []func() error{
		func() error { return index.Set(ctx, st.entries) },
		func() error { return index.Add(ctx, st.whole) },
		func() error { return index.Intend(ctx, st.intents) },
	}
	flagged := map[string][]repo.Path{}
	for _, item := range st.was {
		for _, flag := range item.Hiding {
			if st.entries[item.Path].Exists() {
				flagged[flag] = append(flagged[flag], item.Path)
			}
		}
	}
	for flag, paths := range flagged {
		steps = append(steps, func() error { return index.Mark(ctx, flag, paths) })
	}
	for _, step := range steps {
		if err := j.whenUnlocked(step); err != nil {
			return err
		}
	}
	return nil
}

// whenUnlocked tries again while another git, such as an editor's, has the index.
func (j *job) whenUnlocked(step func() error) error {
	for wait := 10 * time.Millisecond; wait < 2*time.Second; wait *= 2 {
		err := step()
		if failed, ok := errors.AsType[*repo.Error](err); !ok || !strings.Contains(failed.Stderr, "index.lock") {
			return err
		}
		time.Sleep(wait)
	}
	return decline("another git is using the index; try again, or if none is running, delete %s/index.lock", j.repo.GitDir)
}

// stagingFor returns the change that leaves staged what the owner had staged, on
// top of the planned commit. With no plan, the agent's own files stay as they are.
func (j *job) stagingFor(ctx context.Context, s *Scan, p *Plan) (*staging, error) {
	st := &staging{entries: repo.Entries{}}
	var taken repo.Entries
	if p != nil {
		taken = p.taken
		if err := j.stageAgents(ctx, st, s, p); err != nil {
			return nil, err
		}
	}
	disturbed := slices.DeleteFunc(slices.Clone(s.baseline.Owned), func(o Owned) bool {
		item, listed := s.listing.Find(o.Path)
		_, isTaken := taken[o.Path]
		asItWas := listed && item.Head == o.Head && item.Index == o.Index && item.Intent == o.Intent
		return o.Unindexed || !isTaken && (asItWas || !listed && o.Index == o.Head && !o.Intent)
	})
	shares, err := j.shares(ctx, s.listing, disturbed)
	if err != nil {
		return nil, err
	}
	for path, share := range shares {
		item, listed := s.listing.Find(path)
		if !listed {
			item.Head, item.Index = share.head, share.head
		}
		want, isTaken := taken[path]
		if !share.stale {
			if want = share.staged; isTaken {
				want, _, err = j.stack(ctx, share.head, share.staged, taken[path])
			}
		} else if !isTaken {
			continue
		}
		if err != nil {
			return nil, err
		}
		st.set(item, want, share.Intent && !want.Exists() && s.disk[path].Exists())
	}
	return st, j.saveDisplaced(ctx, s, st)
}

// stageAgents makes the index agree with the planned commit in the agent's own files.
func (j *job) stageAgents(ctx context.Context, st *staging, s *Scan, p *Plan) error {
	var scanned []snapshot.File
	for path := range p.taken {
		scanned = append(scanned, p.scan.disk[path])
	}
	files, err := j.files.Look(ctx, scanned)
	now := byPath(files)
	for _, item := range s.listing.Items {
		if _, owned := s.baseline.find(item.Path); owned || item.Inside {
			continue
		}
		version, taken := p.taken[item.Path]
		_, wasListed := p.scan.listing.Find(item.Path)
		switch {
		case taken && version.IsBlob() && item.Unstaged && len(item.Hiding) == 0 && now[item.Path].Same(p.scan.disk[item.Path]):
			st.whole, st.was = append(st.whole, item.Path), append(st.was, item)
		case taken:
			st.set(item, version, false)
		case wasListed:
			st.set(item, item.Head, false)
		}
	}
	for path, version := range p.taken { // changed back since the scan
		if item, listed := s.listing.Find(path); !listed && !s.baseline.Owns(string(path)) {
			item, _ = p.scan.listing.Find(path)
			st.set(repo.Item{Path: path, Index: item.Head}, version, false)
		}
	}
	return err
}

// saveDisplaced snapshots the versions that st replaces, and that are nowhere else.
func (j *job) saveDisplaced(ctx context.Context, s *Scan, st *staging) error {
	displaced := repo.Entries{}
	for _, item := range st.was {
		if o, _ := s.baseline.find(item.Path); item.OnlyStaged() && item.Index != o.Index {
			displaced[item.Path] = item.Index
		}
	}
	_, err := j.files.SaveBefore(ctx, snapshot.Content{Reason: "staged during a unit", Staged: displaced}, nil)
	return err
}

// Return gives the owner back their staging, and any work that went into a
// stash during the unit. [Workspace.Commit] does so too. While git has a merge or
// the like in progress it does nothing.
func (w *Workspace) Return(ctx context.Context, b *Baseline) error {
	if len(b.Owned) == 0 {
		return nil
	}
	j, err := w.start()
	if err != nil {
		return err
	}
	defer j.end()
	s, err := w.survey(ctx, w.repo.OwnIndex(""), b, nil)
	if err != nil || w.settled(s.listing) != nil {
		return err
	}
	st, err := j.stagingFor(ctx, s, nil)
	if err != nil {
		return err
	}
	if err := j.stage(ctx, st); err != nil {
		return err
	}
	return j.unstash(ctx, s)
}
