package repo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// An Index is the worktree's own index, or a scratch one.
type Index struct {
	repo *Repo
	// file is empty for the worktree's own.
	file string
	// temp is where input for git is written.
	temp string
	// root, if set, is read and written in place of the worktree.
	root string
	// refresh lets a listing write the files' times to the index.
	refresh bool
}

// OwnIndex returns the worktree's index. Input for git goes through files in
// the folder temp.
func (r *Repo) OwnIndex(temp string) Index { return Index{repo: r, temp: temp} }

// IndexAt returns the index in file, which need not exist. Input for git goes
// through files beside it.
func (r *Repo) IndexAt(file string) Index {
	return Index{repo: r, file: file, temp: filepath.Dir(file)}
}

// CopyIndex returns a copy of the worktree's index, kept in file.
func (r *Repo) CopyIndex(file string) (Index, error) {
	index := r.IndexAt(file)
	from, err := os.Open(filepath.Join(r.GitDir, "index"))
	if errors.Is(err, fs.ErrNotExist) {
		return index, nil
	} else if err != nil {
		return index, err
	}
	defer from.Close()
	info, err := from.Stat()
	if err != nil {
		return index, err
	}
	to, err := os.Create(file)
	if err != nil {
		return index, err
	}
	_, err = io.Copy(to, from)
	// Git tells by the index's own time which entries are too recent to trust.
	return index, errors.Join(err, to.Close(), os.Chtimes(file, info.ModTime(), info.ModTime()))
}

// Over returns the same index with the folder root as its worktree.
func (x Index) Over(root string) Index {
	x.root = root
	return x
}

// Refreshing returns the same index, which [Index.List] then refreshes as "git
// status" does. That spares later listings from reading files that were only touched.
func (x Index) Refreshing() Index {
	x.refresh = true
	return x
}

// Output runs git with this index.
func (x Index) Output(ctx context.Context, args ...string) ([]byte, error) {
	return x.repo.Run(ctx, x.command(args))
}

func (x Index) command(args []string) Command {
	c := Command{Args: args}
	if x.file != "" {
		c.Args = append([]string{"-c", "core.splitIndex=false", "-c", "core.safecrlf=false"}, args...)
		c.Env = []string{"GIT_INDEX_FILE=" + x.file}
	}
	if x.refresh {
		c.Env = append(c.Env, "GIT_OPTIONAL_LOCKS=1")
	}
	if x.root != "" {
		c.Args = append([]string{"-c", "core.sparseCheckout=false"}, c.Args...)
		c.Env = append(c.Env, "GIT_WORK_TREE="+x.root, treeVariable+"="+x.repo.Root)
	}
	return c
}

// feed runs git on a list, unless it is empty. The list is a file and not a
// pipe, so that git never acts on half of it should this process be killed.
func (x Index) feed(ctx context.Context, list []string, args ...string) error {
	if len(list) == 0 {
		return nil
	}
	input, err := os.CreateTemp(x.temp, "input")
	if err != nil {
		return err
	}
	defer input.Close()
	if err := os.Remove(input.Name()); err != nil { // now nothing else can write to it
		return err
	}
	if _, err := input.WriteAt([]byte(strings.Join(list, "\x00")+"\x00"), 0); err != nil {
		return err
	}
	c := x.command(args)
	c.Stdin = input
	_, err = x.repo.Run(ctx, c)
	return err
}

// Set gives each path its version, or removes it.
func (x Index) Set(ctx context.Context, entries Entries) error {
	if len(entries) == 0 {
		return nil
	}
	config, err := x.repo.Config(ctx)
	if err != nil {
		return err
	}
	none := strings.Repeat("0", sha1Length)
	if config.Get("extensions.objectformat") == "sha256" {
		none = strings.Repeat("0", sha256Length)
	}
	var lines []string
	for path, e := range entries {
		if !e.Exists() {
			e = Entry{"0", none}
		}
		lines = append(lines, fmt.Sprintf("%s %s\t%s", e.Mode, e.ID, path))
	}
	slices.Sort(lines) // removals first, to make room
	return x.feed(ctx, lines, "update-index", "-z", "--index-info")
}

// Add makes each path what it is on disk, or removes it if it is gone.
func (x Index) Add(ctx context.Context, paths []Path) error {
	return x.feed(ctx, Strings(paths), "update-index", "--add", "--remove", "--replace", "-z", "--stdin")
}

// Mark sets a flag, such as --skip-worktree, on each path.
func (x Index) Mark(ctx context.Context, flag string, paths []Path) error {
	return x.feed(ctx, Strings(paths), "update-index", flag, "-z", "--stdin")
}

// Intend does "git add -N" to each path.
func (x Index) Intend(ctx context.Context, paths []Path) error {
	return x.feed(ctx, Strings(paths), "--literal-pathspecs", "add", "-N", "-f", "--pathspec-file-nul", "--pathspec-from-file=-")
}

// Checkout writes each path to disk, through the trusted filters.
func (x Index) Checkout(ctx context.Context, paths []Path) error {
	return x.feed(ctx, Strings(paths), "checkout-index", "-f", "-z", "--stdin")
}

// Read replaces the content of a scratch index with a commit or tree. "" is
// the empty tree.
func (x Index) Read(ctx context.Context, tree string) error {
	if tree == "" {
		tree = "--empty"
	}
	_, err := x.Output(ctx, "read-tree", "--no-sparse-checkout", tree)
	return err
}

// WriteTree returns the id of the tree that the index holds. A partial clone
// need not have all of its files.
func (x Index) WriteTree(ctx context.Context) (string, error) {
	return x.repo.RunLine(ctx, x.command([]string{"write-tree", "--missing-ok"}))
}

// Diff compares a commit with the index. "" is the unborn HEAD.
func (x Index) Diff(ctx context.Context, commit string) ([]Change, error) {
	tree, err := x.repo.TreeOf(ctx, commit)
	if err != nil {
		return nil, err
	}
	out, err := x.Output(ctx, "diff-index", "--cached", "--ita-invisible-in-index", "-z", "--no-renames", tree, "--")
	return parseDiff(out), err
}

// Entries returns every file of the index.
func (x Index) Entries(ctx context.Context) (Entries, error) {
	out, err := x.Output(ctx, "ls-files", "--stage", "-z")
	entries := Entries{}
	for _, record := range records(out) {
		about, path, _ := strings.Cut(record, "\t")
		if f := strings.Fields(about); len(f) == 3 {
			entries[Path(path)] = entryOf(f[0], f[1])
		}
	}
	return entries, err
}
