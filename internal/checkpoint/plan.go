package checkpoint

import (
	"context"
	"maps"
	"slices"

	"agentrelay/internal/repo"
)

// A Reason says why a file is left out of a checkpoint.
type Reason string

// The reasons for leaving a file out.
const (
	Overlap    Reason = "its changes overlap the owner's"
	Copied     Reason = "it holds work of the owner's, moved or copied there"
	Undone     Reason = "the owner's changes to it are gone"
	WasIgnored Reason = "git ignored it when the unit began"
	Forbidden  Reason = "it is a forbid_path"
	Nested     Reason = "it belongs to a nested repository"
	TooLarge   Reason = "it is too large"
	Unreadable Reason = "it can't be read"

	disposable Reason = "it is a by-product"
)

// A Plan is what a checkpoint would hold.
type Plan struct {
	// Files names what the checkpoint changes, with what Commits changed.
	Files []string
	// LeftOut names the agent's changes that it does not hold, and Why explains each.
	LeftOut []string
	Why     map[string]Reason
	// Commits are the agent's own since Base, newest first.
	Commits []string
	Base    string
	// Tree is the tree to commit, and Tested the one that was scanned.
	Tree, Tested string

	scan *Scan
	// taken holds the changes to HEAD.
	taken repo.Entries
}

// Empty reports whether there is nothing to make a checkpoint of.
func (p *Plan) Empty() bool { return len(p.taken)+len(p.Commits) == 0 }

func (p *Plan) leaveOut(path repo.Path, why Reason) {
	delete(p.taken, path)
	p.Why[string(path)] = why
}

// Plan takes the agent's changes out of a scan. It changes nothing.
func (w *Workspace) Plan(ctx context.Context, s *Scan) (*Plan, error) {
	j, err := w.start()
	if err != nil {
		return nil, err
	}
	defer j.end()
	p := &Plan{Tested: s.Tree, Why: map[string]Reason{}, scan: s, taken: repo.Entries{}}
	for _, step := range []func(context.Context, *Plan) error{j.takeChanges, j.nameUndone, j.dropCopies, j.writeTree, j.addCommits} {
		if err := step(ctx, p); err != nil {
			return nil, err
		}
	}
	p.LeftOut = slices.Sorted(maps.Keys(p.Why))
	return p, nil
}

func (j *job) takeChanges(ctx context.Context, p *Plan) error {
	s := p.scan
	var shared []Owned
	for _, path := range s.agents() {
		version, changed := s.changed[path]
		item, _ := s.listing.Find(path)
		o, owned := s.baseline.find(path)
		switch {
		case s.outside[path] != "":
			p.leaveOut(path, s.outside[path])
		case !changed:
		case owned:
			shared = append(shared, o)
		case !item.Head.Exists() && s.baseline.ignored(path):
			p.leaveOut(path, WasIgnored)
		default:
			p.taken[path] = version
		}
	}
	shares, err := j.shares(ctx, s.listing, shared)
	if err != nil {
		return err
	}
	for path, share := range shares {
		if err := j.takeHunks(ctx, p, share, s.changed[path]); err != nil {
			return err
		}
	}
	return nil
}

// nameUndone names the files that the agent put back as they are in HEAD, unless
// the owner's changes went into a stash, from which the commit returns them.
func (j *job) nameUndone(ctx context.Context, p *Plan) error {
	s := p.scan
	undone, err := j.disturbed(ctx, s)
	undone = slices.DeleteFunc(undone, func(o Owned) bool {
		_, changed := s.changed[o.Path]
		return changed || s.outside[o.Path] != ""
	})
	if len(undone) == 0 {
		return err
	}
	stashed, err := j.stashedSince(ctx, s.baseline)
	for _, o := range undone {
		if !stashed[o.Path] || !o.known() {
			p.leaveOut(o.Path, Undone)
		}
	}
	return err
}

// takeHunks takes the agent's part of a file that both edited.
func (j *job) takeHunks(ctx context.Context, p *Plan, s share, version repo.Entry) error {
	agents, ok, err := j.strip(ctx, s, version)
	if ok && agents != s.head && !s.stale {
		ok, err = j.fitsStaging(ctx, s, agents)
	}
	if ok && agents != s.head && s.known() {
		ok, err = j.reversible(ctx, s, agents, version)
	}
	// If the owner has staged the agent's hunks with their own, stripping takes both.
	if !ok || agents == s.head && version == s.staged && version != s.work {
		p.leaveOut(s.Path, Overlap)
	} else if agents != s.head {
		p.taken[s.Path] = agents
	}
	return err
}

// dropCopies leaves out the files that would carry the owner's work in by another way.
func (j *job) dropCopies(ctx context.Context, p *Plan) error {
	paths := slices.Sorted(maps.Keys(p.taken))
	copies, err := j.copiesOfOwners(ctx, p.scan, paths)
	for _, path := range paths {
		if copies[path] {
			p.leaveOut(path, Copied)
		}
	}
	// A file can't take the place of a folder that stays, nor the other way round.
	var staying []repo.Path
	for _, item := range p.scan.listing.Items {
		o, _ := p.scan.baseline.find(item.Path)
		if _, taken := p.taken[item.Path]; !taken && item.Head.Exists() || o.Index.Exists() && o.Index != o.Head {
			staying = append(staying, item.Path)
		}
	}
	for _, path := range collisions(p.taken, staying) {
		p.leaveOut(path, Overlap)
	}
	return err
}

// collisions returns the files of entries that are above or below one of others.
func collisions(entries repo.Entries, others []repo.Path) (paths []repo.Path) {
	files, folders := repo.SetOf(others...), repo.PathSet{}
	for _, other := range others {
		maps.Copy(folders, repo.SetOf(other.Parents()...))
	}
	for path, entry := range entries {
		if entry.Exists() && (folders[path] || slices.ContainsFunc(path.Parents(), func(p repo.Path) bool { return files[p] })) {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}

func (j *job) writeTree(ctx context.Context, p *Plan) (err error) {
	if p.Tree = p.Tested; !maps.Equal(p.taken, p.scan.changed) {
		p.Tree, err = j.treeWith(ctx, p.scan.listing.Head, p.taken)
	}
	return err
}

// treeWith returns the tree of a commit with some files changed.
func (j *job) treeWith(ctx context.Context, commit string, entries repo.Entries) (string, error) {
	index := j.repo.IndexAt(j.name())
	if err := index.Read(ctx, commit); err != nil {
		return "", err
	}
	if err := index.Set(ctx, entries); err != nil {
		return "", err
	}
	return index.WriteTree(ctx)
}

func (j *job) addCommits(ctx context.Context, p *Plan) (err error) {
	if p.Commits, p.Base, err = j.commitsOf(ctx, p.scan); err != nil {
		return err
	}
	files := repo.SetOf(slices.Collect(maps.Keys(p.taken))...)
	if len(p.Commits) > 0 {
		changes, err := j.repo.Diff(ctx, p.Base, p.scan.listing.Head)
		if err != nil {
			return err
		}
		for _, change := range changes {
			files[change.Path] = true
		}
	}
	p.Files = repo.Strings(files.Sorted())
	return nil
}
