package checkpoint

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"agentrelay/internal/repo"
	"agentrelay/internal/snapshot"
)

// A Scan is the worktree at one moment.
type Scan struct {
	// Tree is the id of the git tree of all that is on disk and not ignored.
	Tree string
	// Outside names what is on disk but not in Tree as it is: forbidden paths,
	// very large files, and what is uncommitted in nested repositories.
	Outside []string
	// Secrets names the forbidden paths that changed since the baseline.
	Secrets []string

	baseline *Baseline
	listing  *repo.Listing
	// disk holds every path that is listed or the owner's, or a secret.
	disk map[repo.Path]snapshot.File
	// outside says why a listed path is not in Tree, and changed has the version
	// in Tree of those that differ from HEAD.
	outside map[repo.Path]Reason
	changed repo.Entries
}

// survey lists the tree and looks at the files that matter, without hashing the tree.
func (w *Workspace) survey(ctx context.Context, index repo.Index, b *Baseline, earlier map[repo.Path]snapshot.File) (*Scan, error) {
	if b == nil {
		b = &Baseline{Version: Version}
	}
	if err := b.check(); err != nil {
		return nil, err
	}
	listing, err := index.List(ctx)
	if err != nil {
		return nil, err
	}
	s := &Scan{baseline: b, listing: listing, outside: map[repo.Path]Reason{}}
	known := byPath(b.Secrets)
	for _, o := range b.Owned {
		known[o.Path] = o.File
	}
	for path := range w.secretsIn(listing) {
		known[path] = cmp.Or(known[path], snapshot.File{Path: path})
	}
	for _, item := range listing.Items {
		if _, ok := known[item.Path]; !ok && w.isDisposable(item) {
			s.outside[item.Path] = disposable
		} else {
			known[item.Path] = cmp.Or(earlier[item.Path], known[item.Path], snapshot.File{Path: item.Path})
		}
	}
	files, err := w.files.Look(ctx, slices.Collect(maps.Values(known)))
	s.disk = byPath(files)
	return s, err
}

// touched reports whether a path of the owner's is no longer as it was.
func (s *Scan) touched(o Owned) bool { return !o.Same(s.disk[o.Path]) }

// agents returns the uncommitted paths that changed since the baseline.
func (s *Scan) agents() (paths []repo.Path) {
	for _, item := range s.listing.Items {
		o, owned := s.baseline.find(item.Path)
		f := s.disk[item.Path]
		asCommitted := item.Head == repo.Entry{Mode: f.Mode, ID: f.Sum} && item.Index == item.Head
		if owned && s.touched(o) || !owned && !asCommitted && s.outside[item.Path] != disposable {
			paths = append(paths, item.Path)
		}
	}
	return paths
}

// Changed lists the paths that the agent changed and has not committed, with
// those in which it undid the owner's work. It is quicker than a scan.
func (w *Workspace) Changed(ctx context.Context, b *Baseline) ([]string, error) {
	s, err := w.survey(ctx, w.repo.OwnIndex(""), b, nil)
	if err != nil {
		return nil, err
	}
	changed := repo.SetOf(s.agents()...)
	disturbed, err := w.disturbed(ctx, s)
	for _, o := range disturbed {
		changed[o.Path] = true
	}
	return repo.Strings(changed.Sorted()), err
}

// disturbed returns the owner's files that changed on disk, and not because a
// commit or a checkout changed them in HEAD.
func (w *Workspace) disturbed(ctx context.Context, s *Scan) (owned []Owned, err error) {
	heads := w.headsOf(s.listing)
	for _, o := range s.baseline.Owned {
		if !s.touched(o) {
			continue
		}
		head := o.Head
		if s.listing.Head != s.baseline.Head {
			if head, err = heads(ctx, o.Path); err != nil {
				return nil, err
			}
		}
		if head == o.Head {
			owned = append(owned, o)
		}
	}
	return owned, nil
}

// Scan hashes the worktree, leaving the index alone. b may be nil.
func (w *Workspace) Scan(ctx context.Context, b *Baseline) (*Scan, error) {
	return w.ScanThen(ctx, b, func() {})
}

// ScanThen is [Workspace.Scan], and calls read as soon as later changes to the
// files can no longer reach the result. If it fails, it may not have.
func (w *Workspace) ScanThen(ctx context.Context, b *Baseline, read func()) (*Scan, error) {
	return w.scan(ctx, &Scan{baseline: b}, read)
}

// Rescan is [Workspace.Scan], and quicker if nothing has changed since earlier.
func (w *Workspace) Rescan(ctx context.Context, earlier *Scan) (*Scan, error) {
	return w.scan(ctx, earlier, func() {})
}

func (w *Workspace) scan(ctx context.Context, earlier *Scan, read func()) (*Scan, error) {
	j, err := w.start()
	if err != nil {
		return nil, err
	}
	defer j.end()
	index, err := w.repo.CopyIndex(j.name())
	if err != nil {
		return nil, err
	}
	s, err := w.survey(ctx, index, earlier.baseline, earlier.disk)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(w.settled(s.listing), w.findOutside(ctx, s)); err != nil {
		return nil, err
	}
	if s.repeats(earlier) {
		s.Tree, s.changed = earlier.Tree, earlier.changed
		return s, w.findSecrets(ctx, s)
	}
	if err := s.addTo(ctx, index); err != nil {
		return nil, err
	}
	read()
	if s.Tree, err = index.WriteTree(ctx); err != nil {
		return nil, err
	}
	changes, err := w.repo.Diff(ctx, s.listing.Head, s.Tree)
	if err != nil {
		return nil, err
	}
	s.changed = repo.Entries{}
	for _, change := range changes {
		s.changed[change.Path] = change.To
	}
	return s, w.findSecrets(ctx, s)
}

func (s *Scan) repeats(earlier *Scan) bool {
	return earlier.listing != nil && s.listing.Head == earlier.listing.Head && s.listing.Stamp == earlier.listing.Stamp &&
		slices.EqualFunc(s.listing.Items, earlier.listing.Items, func(a, b repo.Item) bool { return a.Path == b.Path }) &&
		maps.Equal(s.outside, earlier.outside) && maps.EqualFunc(s.disk, earlier.disk, snapshot.File.Same)
}

// findOutside notes the listed paths that the tree must have as HEAD does.
func (w *Workspace) findOutside(ctx context.Context, s *Scan) error {
	for _, item := range s.listing.Items {
		f := s.disk[item.Path]
		o, _ := s.baseline.find(item.Path)
		switch {
		case s.outside[item.Path] == disposable:
			continue
		case w.forbidden(item.Path):
			s.outside[item.Path] = Forbidden
		case item.Inside || f.Mode == repo.Gitlink && (f.Sum == "" || item.Head.Mode != repo.Gitlink && !w.isSubmodule(ctx, item.Path)):
			s.outside[item.Path] = Nested
		case f.Skip == snapshot.Unreadable:
			s.outside[item.Path] = Unreadable
		case (f.Skip == snapshot.TooLarge || o.Skip == snapshot.NoRoom) && !item.Head.Exists() && !w.isFiltered(ctx, item.Path):
			s.outside[item.Path] = TooLarge
		default:
			continue
		}
		s.Outside = append(s.Outside, string(item.Path))
	}
	return ctx.Err()
}

func (w *Workspace) isSubmodule(ctx context.Context, path repo.Path) bool {
	_, err := w.repo.Output(ctx, "config", "--file", ".gitmodules", "--fixed-value", "--get-regexp", `^submodule\..*\.path$`, string(path))
	return err == nil
}

// isFiltered reports whether a filter such as LFS takes the file's content.
func (w *Workspace) isFiltered(ctx context.Context, path repo.Path) bool {
	out, err := w.repo.Output(ctx, "check-attr", "-z", "filter", "--", string(path))
	fields := strings.Split(string(out), "\x00")
	if err != nil || len(fields) < 3 {
		return false
	}
	trusted := repo.Config(w.repo.Trusted)
	return cmp.Or(trusted.Get("filter."+fields[2]+".process"), trusted.Get("filter."+fields[2]+".clean")) != ""
}

// addTo brings index, a copy of the one that was listed, up to date with the disk.
func (s *Scan) addTo(ctx context.Context, index repo.Index) error {
	reset := repo.Entries{}
	var present []repo.Path
	for _, item := range s.listing.Items {
		switch {
		case s.outside[item.Path] != "":
			if item.Index != item.Head || item.Intent {
				reset[item.Path] = item.Head
			}
			continue
		case !item.Unstaged:
			continue
		case !s.disk[item.Path].Exists():
			reset[item.Path] = repo.Entry{}
			continue
		case len(item.Hiding) > 0:
			reset[item.Path] = item.Index // a new entry has no flags
		}
		present = append(present, item.Path)
	}
	if err := index.Set(ctx, reset); err != nil {
		return err
	}
	return index.Add(ctx, present)
}

// findSecrets notes the forbidden paths that changed, on disk or in a commit.
func (w *Workspace) findSecrets(ctx context.Context, s *Scan) error {
	was, changed := byPath(s.baseline.Secrets), repo.PathSet{}
	for path, f := range s.disk {
		if before, known := was[path]; w.forbidden(path) && (!before.Same(f) || !known && s.outside[path] == Forbidden) {
			o, handed := s.baseline.find(path)
			changed[path] = !handed || s.touched(o)
		}
	}
	commits, base, err := w.commitsOf(ctx, s)
	if err == nil && len(commits) > 0 {
		var changes []repo.Change
		changes, err = w.repo.Diff(ctx, base, s.listing.Head)
		for _, change := range changes {
			changed[change.Path] = changed[change.Path] || w.forbidden(change.Path)
		}
	}
	maps.DeleteFunc(changed, func(_ repo.Path, is bool) bool { return !is })
	s.Secrets = repo.Strings(changed.Sorted())
	return err
}

// Since lists the paths that differ from an earlier scan. If a commit changed the
// tree in between, that is "HEAD".
func (s *Scan) Since(earlier *Scan) []string {
	moved := repo.PathSet{}
	for _, pair := range [][2]*Scan{{s, earlier}, {earlier, s}} {
		one, other := pair[0], pair[1]
		for path, entry := range one.changed {
			if was, ok := other.changed[path]; s.Tree != earlier.Tree && (!ok || was != entry) {
				moved[path] = true
			}
		}
		for path, why := range one.outside {
			if why != disposable && !one.disk[path].Same(other.disk[path]) {
				moved[path] = true
			}
		}
	}
	if s.Tree != earlier.Tree && s.listing.Head != earlier.listing.Head {
		moved["HEAD"] = true
	}
	return repo.Strings(moved.Sorted())
}
