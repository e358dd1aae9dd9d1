package repo

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"agentrelay/internal/memo"
)

// A Listing is everything uncommitted in a worktree.
type Listing struct {
	// Head is empty before the first commit, and Branch when HEAD is detached.
	Head, Branch string
	// Items is sorted by path.
	Items []Item
	// Ignored holds the files and whole folders that an ignore rule matches.
	Ignored []Path
	// Nested holds the folders of submodules and other nested repositories.
	Nested []Path
	// Stamp is the [Index.Stamp] of the index that was listed.
	Stamp string
}

// An Item is a path that may differ between HEAD, the index and the disk.
type Item struct {
	Path        Path
	Head, Index Entry
	// Unstaged is set if the disk may differ from the index.
	Unstaged bool
	// Intent marks "git add -N", and Conflict an unmerged path.
	Intent, Conflict bool
	// Hiding holds the update-index flags that keep git from looking at the disk.
	Hiding []string
	// Repository marks the folder of a nested repository. Inside marks a path
	// within one, whose entries are that repository's and so are left empty.
	Repository, Inside bool
}

// OnlyStaged reports whether the index has a version that is neither in HEAD nor on disk.
func (i Item) OnlyStaged() bool { return i.Unstaged && i.Index.IsBlob() && i.Index != i.Head }

// Find returns the item for path.
func (l *Listing) Find(path Path) (Item, bool) {
	i, ok := slices.BinarySearchFunc(l.Items, path, func(item Item, p Path) int { return cmp.Compare(item.Path, p) })
	if !ok {
		return Item{Path: path}, false
	}
	return l.Items[i], true
}

// List compares HEAD, the index and the disk. Unlike "git status" it also
// lists what assume-unchanged and skip-worktree hide, and what is uncommitted in
// nested repositories.
func (x Index) List(ctx context.Context) (*Listing, error) { return x.list(ctx, maxNesting) }

func (x Index) list(ctx context.Context, depth int) (*Listing, error) {
	if _, err := x.repo.Config(ctx); err != nil { // once, not once for each command below
		return nil, err
	}
	l := &Listing{Stamp: x.Stamp()}
	var special []Item
	var group errgroup.Group
	group.Go(func() (err error) {
		special, err = x.special(ctx, l.Stamp)
		return err
	})
	out, err := x.Output(ctx, "-c", "core.checkStat=default", "-c", "core.trustctime=true", "status", "--porcelain=v2", "-z",
		"--branch", "--no-ahead-behind", "--untracked-files=all", "--ignored=matching", "--no-renames")
	if err := cmp.Or(err, group.Wait()); err != nil {
		return nil, err
	}
	items := l.parse(out)
	l.addSpecial(x.repo.Root, items, special)
	for _, item := range items {
		l.Items = append(l.Items, item)
		if item.Repository && item.Index.Mode != Gitlink {
			l.Nested = append(l.Nested, item.Path)
		}
	}
	if err := l.addNested(ctx, x.repo, l.Nested, depth); err != nil {
		return nil, err
	}
	slices.SortStableFunc(l.Items, func(a, b Item) int { return cmp.Compare(a.Path, b.Path) })
	l.Items = slices.CompactFunc(l.Items, func(a, b Item) bool { return a.Path == b.Path })
	return l, nil
}

// addSpecial completes items with the entries from [Index.special].
func (l *Listing) addSpecial(root string, items map[Path]Item, special []Item) {
	for _, s := range special {
		item, listed := items[s.Path]
		if !listed {
			item = s
		}
		item.Hiding = s.Hiding
		if s.Index.Mode == Gitlink {
			l.Nested = append(l.Nested, s.Path)
		} else if _, err := os.Lstat(filepath.Join(root, string(s.Path))); err == nil || !slices.Contains(s.Hiding, skipWorktree) {
			item.Unstaged = true
		}
		if listed || item.Unstaged {
			items[s.Path] = item
		}
	}
}

func (l *Listing) parse(out []byte) map[Path]Item {
	items := map[Path]Item{}
	for _, record := range records(out) {
		switch kind, rest, _ := strings.Cut(record, " "); kind {
		case "#":
			if id, ok := strings.CutPrefix(rest, "branch.oid "); ok && id != "(initial)" {
				l.Head = id
			} else if name, ok := strings.CutPrefix(rest, "branch.head "); ok && name != "(detached)" {
				l.Branch = name
			}
		case "1": // XY sub mH mI mW hH hI path
			f := strings.SplitN(rest, " ", 8)
			items[Path(f[7])] = Item{
				Path: Path(f[7]), Head: entryOf(f[2], f[5]), Index: entryOf(f[3], f[6]),
				Unstaged: f[0][1] != '.', Intent: f[0][1] == 'A', Repository: Mode(f[4]) == Gitlink,
			}
		case "u": // XY sub m1 m2 m3 mW h1 h2 h3 path
			f := strings.SplitN(rest, " ", 10)
			ours := entryOf(f[3], f[7])
			items[Path(f[9])] = Item{Path: Path(f[9]), Head: ours, Index: ours, Unstaged: true, Conflict: true}
		case "?": // printed after the tracked paths, one of which it may repeat
			path, isFolder := strings.CutSuffix(rest, "/")
			item := items[Path(path)]
			item.Path, item.Unstaged, item.Repository = Path(path), true, isFolder
			items[item.Path] = item
		case "!":
			l.Ignored = append(l.Ignored, Path(strings.TrimSuffix(rest, "/")))
		}
	}
	return items
}

func (l *Listing) addNested(ctx context.Context, r *Repo, folders []Path, depth int) error {
	if depth == 0 {
		return nil
	}
	inner := make([]*Listing, len(folders))
	var group errgroup.Group
	group.SetLimit(4)
	for i, folder := range folders {
		if nested, ok := r.Nested(string(folder)); ok {
			group.Go(func() error {
				// A broken repository, such as a test fixture, must not stop the outer one's work.
				inner[i], _ = nested.OwnIndex("").list(ctx, depth-1)
				return ctx.Err()
			})
		}
	}
	err := group.Wait()
	for i, listing := range inner {
		if listing == nil {
			continue
		}
		for _, item := range listing.Items {
			l.Items = append(l.Items, Item{Path: folders[i] + "/" + item.Path, Unstaged: true, Inside: true, Repository: item.Repository})
		}
		for _, path := range listing.Ignored {
			l.Ignored = append(l.Ignored, folders[i]+"/"+path)
		}
	}
	return err
}

const skipWorktree = "--skip-worktree"

// specials holds the last result of [Index.special] for each git folder.
var specials memo.Map[string, stamped]

type stamped struct {
	stamp string
	items []Item
}

// special returns the entries that "git status" may pass over: nested
// repositories, and those with a flag that hides them.
func (x Index) special(ctx context.Context, stamp string) ([]Item, error) {
	if last, ok := specials.Load(x.repo.GitDir); ok && last.stamp == stamp {
		return last.items, nil
	}
	out, err := x.Output(ctx, "ls-files", "--stage", "-v", "-z")
	if err != nil {
		return nil, err
	}
	hiding := map[string][]string{"h": {"--assume-unchanged"}, "S": {skipWorktree}, "s": {"--assume-unchanged", skipWorktree}}
	var items []Item
	for record := range strings.SplitSeq(string(out), "\x00") { // tag mode id stage \t path
		if strings.HasPrefix(record, "H 1") && record[3] != '6' {
			continue
		}
		about, path, _ := strings.Cut(strings.Clone(record), "\t") // what is remembered must not hold on to the rest
		if f := strings.Fields(about); len(f) == 4 && f[3] == "0" {
			entry := entryOf(f[1], f[2])
			items = append(items, Item{Path: Path(path), Head: entry, Index: entry, Hiding: hiding[f[0]]})
		}
	}
	if x.Stamp() == stamp {
		specials.Store(x.repo.GitDir, stamped{stamp, items})
	}
	return items, nil
}

// Stamp changes whenever the index does. A copy has the stamp of its original.
func (x Index) Stamp() string {
	file, err := os.Open(cmp.Or(x.file, filepath.Join(x.repo.GitDir, "index")))
	if err != nil {
		return ""
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return ""
	}
	var checksum [20]byte
	_, _ = file.ReadAt(checksum[:], info.Size()-int64(len(checksum))) // git rejects a file too short for it
	return fmt.Sprintf("%d %d %x", info.Size(), info.ModTime().UnixNano(), checksum)
}
