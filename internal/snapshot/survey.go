package snapshot

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentrelay/internal/repo"
)

// A budget is how much a walk may take in before it gives up.
type budget struct {
	files int
	bytes int64
}

var (
	// outright is what is saved without asking git what is committed or ignored.
	outright = budget{files: 300, bytes: 16 << 20}
	// perIgnored is for one ignored folder, and allIgnored for all of them.
	perIgnored = budget{files: 2000, bytes: 128 << 20}
	allIgnored = budget{files: 5000, bytes: 256 << 20}
)

// generated names the folders that a package manager or a build fills. While
// untracked, they are saved only if they are small.
var generated = []string{"node_modules", ".venv", "venv", "__pycache__", ".tox", ".gradle", ".next", "target"}

// relative returns those of paths that are in the tree, none within another.
func (t *Tree) relative(paths []string) []repo.Path {
	wanted := repo.PathSet{}
	for _, path := range paths {
		if !filepath.IsAbs(path) {
			path = filepath.Join(t.Repo.Root, path)
		}
		rel, err := filepath.Rel(t.Repo.Root, path)
		if err == nil && filepath.IsLocal(rel) && !repo.Path(rel).Within(".git") {
			wanted[repo.Path(rel)] = true
		}
	}
	return slices.DeleteFunc(wanted.Sorted(), func(path repo.Path) bool {
		return path != "." && wanted.Covers(repo.Path(filepath.Dir(string(path))))
	})
}

// survey decides what to save of roots. A few files are all saved. Of many,
// the committed ones are left to the repository, and big ignored folders named.
func (t *Tree) survey(ctx context.Context, roots []repo.Path, staged bool) (c Content, err error) {
	left := outright
	var few bool
	if c.Paths, few = t.walk(roots, &left, &c); few && (!staged || t.nothingStaged(ctx)) {
		return c, nil
	}
	listing, err := t.Repo.OwnIndex("").List(ctx)
	if err != nil {
		return c, err
	}
	if !few {
		c = t.surveyMany(roots, listing)
	}
	wanted := repo.SetOf(roots...)
	c.Staged = repo.Entries{}
	for _, item := range listing.Items {
		if staged && wanted.Covers(item.Path) && item.OnlyStaged() {
			c.Staged[item.Path] = item.Index
		}
	}
	return c, nil
}

// nothingStaged reports whether the index is known to equal HEAD. Unlike a listing,
// it does not look at every file on disk.
func (t *Tree) nothingStaged(ctx context.Context) bool {
	_, err := t.Repo.Output(ctx, "diff-index", "--cached", "--quiet", "HEAD", "--")
	return err == nil
}

func (t *Tree) surveyMany(roots []repo.Path, listing *repo.Listing) (c Content) {
	wanted, ignored := repo.SetOf(roots...), repo.SetOf(listing.Ignored...)
	bulk := repo.PathSet{}
	for _, path := range slices.Concat(listing.Ignored, listing.Nested) {
		if wanted.Covers(path) {
			bulk[path] = true
		}
	}
	nested := repo.SetOf(listing.Nested...)
	for _, root := range roots {
		if ignored.Covers(root) || nested.Covers(root) {
			bulk[root] = true
		} else if listing.Head != "" {
			c.Head, c.committed = listing.Head, append(c.committed, root)
		}
	}
	for _, item := range listing.Items {
		folder, isGenerated := generatedFolder(item.Path)
		switch {
		case !wanted.Covers(item.Path):
		case isGenerated && wanted.Covers(folder) && !item.Head.Exists() && !item.Index.Exists():
			bulk[folder] = true
		default:
			c.Paths = append(c.Paths, item.Path)
		}
	}
	t.surveyBulk(&c, bulk.Sorted())
	c.Paths = repo.SetOf(c.Paths...).Sorted()
	return c
}

func generatedFolder(path repo.Path) (repo.Path, bool) {
	for _, folder := range append(path.Parents(), path) {
		if slices.Contains(generated, filepath.Base(string(folder))) {
			return folder, true
		}
	}
	return "", false
}

// surveyBulk takes each folder whole, or names it.
func (t *Tree) surveyBulk(c *Content, roots []repo.Path) {
	all := allIgnored
	for _, root := range roots {
		allowed, reason := perIgnored, TooLarge
		if _, ok := generatedFolder(root); ok {
			allowed, reason = outright, Bulk
		}
		allowed = budget{min(allowed.files, all.files), min(allowed.bytes, all.bytes)}
		left := allowed
		if paths, ok := t.walk([]repo.Path{root}, &left, c); ok {
			c.Paths = append(c.Paths, paths...)
			all = budget{all.files - allowed.files + left.files, all.bytes - allowed.bytes + left.bytes}
		} else {
			c.skipped = append(c.skipped, Skipped{root, reason})
		}
	}
}

// walk lists the files below roots, unless they exceed the budget. A file too
// large to save costs no bytes. Folders that can't be read are named in c.
func (t *Tree) walk(roots []repo.Path, left *budget, c *Content) (paths []repo.Path, ok bool) {
	within := func() bool { return left.files >= 0 && left.bytes >= 0 }
	for _, root := range roots {
		_ = filepath.WalkDir(filepath.Join(t.Repo.Root, string(root)), func(file string, entry fs.DirEntry, err error) error {
			path := repo.Path(strings.TrimPrefix(file, t.Repo.Root+"/"))
			switch {
			case !within():
				return fs.SkipAll
			case os.IsPermission(err):
				c.skipped = append(c.skipped, Skipped{path, Unreadable})
			case err != nil:
			case path == ".git" && entry.IsDir():
				return fs.SkipDir
			case path != ".git" && !entry.IsDir():
				paths = append(paths, path)
				left.files--
				if info, err := entry.Info(); err == nil && info.Size() <= t.Store.Limits.File {
					left.bytes -= info.Size()
				}
			}
			return nil //nolint:nilerr // what is gone needs no saving
		})
	}
	return paths, within()
}
