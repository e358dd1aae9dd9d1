package snapshot

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"agentrelay/internal/repo"
)

// Look returns what is at each path now, and stores nothing. An element needs
// only its Path; if it comes from an earlier look, an untouched file is not
// read again.
func (t *Tree) Look(ctx context.Context, earlier []File) ([]File, error) {
	return t.look(ctx, earlier, nil)
}

// Unseen turns paths into the argument of [Tree.Look].
func Unseen(paths []repo.Path) []File {
	files := make([]File, len(paths))
	for i, p := range paths {
		files[i].Path = p
	}
	return files
}

// A reader reads files of a tree without following a symlink, so that an agent
// can't have it read anything else.
type reader struct {
	*Tree
	root *os.Root
	// room is what may still be stored. It is nil when nothing is to be.
	room *atomic.Int64
	// folders remembers which paths are real folders all the way down.
	folders sync.Map
}

func (t *Tree) look(ctx context.Context, earlier []File, room *atomic.Int64) ([]File, error) {
	if len(earlier) == 0 {
		return nil, nil
	}
	root, err := os.OpenRoot(t.Repo.Root)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	r := &reader{Tree: t, root: root, room: room}
	files := make([]File, len(earlier))
	var next atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	for range min(len(files), runtime.GOMAXPROCS(0), 4) {
		group.Go(func() (err error) {
			for i := next.Add(1) - 1; i < int64(len(files)) && err == nil; i = next.Add(1) - 1 {
				if files[i], err = r.file(ctx, earlier[i]); err == nil {
					err = ctx.Err()
				}
			}
			return err
		})
	}
	return files, group.Wait()
}

func (r *reader) isFolder(dir string) bool {
	if dir == "." {
		return true
	}
	if known, ok := r.folders.Load(dir); ok {
		return known.(bool)
	}
	info, err := os.Lstat(filepath.Join(r.Repo.Root, dir))
	is := err == nil && info.IsDir() && r.isFolder(path.Dir(dir))
	r.folders.Store(dir, is)
	return is
}

// settled is how old a change must be before a further one is sure to alter the
// file's times, on the coarsest file system.
const settled = 2 * time.Second

func (r *reader) file(ctx context.Context, earlier File) (File, error) {
	name := string(earlier.Path)
	f := File{Path: earlier.Path}
	var st unix.Stat_t
	if !r.isFolder(path.Dir(name)) || unix.Lstat(filepath.Join(r.Repo.Root, name), &st) != nil {
		return f, nil //nolint:nilerr // nothing is there
	}
	switch st.Mode & unix.S_IFMT {
	case unix.S_IFDIR:
		return r.repository(ctx, f), nil
	case unix.S_IFLNK:
		f.Mode = repo.Symlink
	case unix.S_IFREG:
		f.Mode, f.Perm = repo.Regular, fs.FileMode(st.Mode).Perm()
		if f.Perm&0o100 != 0 {
			f.Mode = repo.Executable
		}
	default: // a socket or pipe has no content
		return f, nil
	}
	f.Size = st.Size
	stat := fmt.Sprintf("%d %d %d %d", st.Ino, st.Size, st.Mtim.Nano(), st.Ctim.Nano())
	if stat == earlier.Stat && r.room == nil {
		return earlier, nil
	}
	if time.Since(time.Unix(st.Ctim.Unix())) > settled {
		f.Stat = stat
	}
	if f.Size > r.Store.Limits.File {
		f.Skip, f.Sum = TooLarge, stat
		return f, nil
	}
	data, err := r.content(f)
	if err != nil {
		f.Skip, f.Sum = Unreadable, stat
		return f, nil //nolint:nilerr // the file is named as skipped
	}
	return r.digest(f, data)
}

func (r *reader) digest(f File, data []byte) (_ File, err error) {
	switch {
	case r.Forbidden(string(f.Path)):
		key, err := r.Store.key()
		mac := hmac.New(sha256.New, key)
		mac.Write(data)
		f.Skip, f.Sum, f.Size, f.Stat = Secret, fmt.Sprintf("hmac:%x", mac.Sum(nil)), 0, ""
		return f, err
	case r.room == nil:
		f.Sum = Sum(data)
	case r.room.Add(-f.Size) < 0:
		r.room.Add(f.Size)
		f.Sum, f.Skip = Sum(data), NoRoom
	default:
		f.Stored = true
		f.Sum, err = r.Store.put(plumbing.BlobObject, data)
	}
	return f, err
}

// repository describes a folder, which counts only if it is a nested repository.
func (r *reader) repository(ctx context.Context, f File) File {
	if nested, ok := r.Repo.Nested(string(f.Path)); ok {
		f.Mode = repo.Gitlink
		f.Sum, _ = nested.Line(ctx, "rev-parse", "--quiet", "--verify", "HEAD") // none before its first commit
	}
	return f
}

func (r *reader) content(f File) ([]byte, error) {
	if f.Mode == repo.Symlink {
		target, err := r.root.Readlink(string(f.Path))
		return []byte(target), err
	}
	file, err := r.root.OpenFile(string(f.Path), os.O_RDONLY|unix.O_NONBLOCK|unix.O_NOFOLLOW, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data := make([]byte, f.Size)
	n, err := io.ReadFull(file, data)
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		err = nil // it has just shrunk
	}
	return data[:n], err
}

// ReadFile returns the content of f, or where it points, below the folder dir.
func ReadFile(dir string, f File) ([]byte, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return (&reader{root: root}).content(f)
}
