package worktree

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"syscall"

	"agentrelay/internal/gate"
	"agentrelay/internal/repo"
)

// maxBorrowed is the size of the largest lone file that [Borrow] copies.
const maxBorrowed = 1 << 20

// Borrow readies the folder to without the network, from what git ignores in a
// tree: its installed packages, and small lone files such as generated code.
// Build folders are left, since a stale build would spoil the results, and so is
// what is forbidden. A file that can't be copied is passed over.
func Borrow(ctx context.Context, from *repo.Repo, to string, forbidden func(rel string) bool) error {
	ignored, err := from.Output(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	if err != nil {
		return err
	}
	source, err := os.OpenRoot(from.Root)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenRoot(to)
	if err != nil {
		return err
	}
	defer target.Close()
	for entry := range bytes.SplitSeq(bytes.TrimSuffix(ignored, []byte{0}), []byte{0}) {
		top := path.Clean(string(entry))
		info, err := source.Lstat(top)
		packages := gate.IsDependencies(path.Base(top)) || path.Base(top) == "vendor"
		if err != nil || !packages && (info.IsDir() || info.Size() > maxBorrowed) || target.MkdirAll(path.Dir(top), 0o755) != nil {
			continue
		}
		borrow := func(name string, d fs.DirEntry, err error) error {
			if err == nil && !forbidden(name) {
				_ = copyEntry(source, target, name, d, packages)
			}
			return ctx.Err()
		}
		if info.IsDir() {
			_ = fs.WalkDir(source.FS(), top, borrow)
		} else {
			_ = borrow(top, fs.FileInfoToDirEntry(info), nil)
		}
	}
	return ctx.Err()
}

// copyEntry copies one entry, overwriting nothing. With link, a file is shared
// where the file system allows: packages are many, and are replaced, not edited.
func copyEntry(source, target *os.Root, name string, d fs.DirEntry, link bool) error {
	switch {
	case d.IsDir():
		return target.Mkdir(name, 0o755)
	case d.Type() == fs.ModeSymlink:
		dest, err := source.Readlink(name)
		if err != nil {
			return err
		}
		return target.Symlink(dest, name)
	case !d.Type().IsRegular():
		return nil
	}
	in, err := source.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer in.Close()
	info, err := in.Stat()
	if err != nil {
		return err
	}
	if copied := filepath.Join(target.Name(), name); link && os.Link(filepath.Join(source.Name(), name), copied) == nil {
		// The agent may have swapped a folder on the way for a link out of the tree.
		if linked, err := target.Lstat(name); err != nil || !os.SameFile(info, linked) {
			return os.Remove(copied)
		}
		return nil
	}
	out, err := target.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	defer out.Close()
	_, err = io.Copy(out, in)
	return err
}
