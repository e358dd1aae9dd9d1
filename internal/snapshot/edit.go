package snapshot

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"

	"agentrelay/internal/repo"
)

// An Edit makes a path into File. If that does not exist, the path is deleted.
type Edit struct {
	File
	Content func() ([]byte, error)
}

// Edit returns the edit that brings back a stored file.
func (s *Store) Edit(f File) Edit {
	return Edit{f, func() ([]byte, error) { return s.Content(f.Sum) }}
}

// CheckOut returns the edits that write paths as git would from index. The
// files wait in the new folder dir.
func (t *Tree) CheckOut(ctx context.Context, index repo.Index, paths []repo.Path, dir string) ([]Edit, error) {
	if err := os.Mkdir(dir, 0o700); err != nil {
		return nil, err
	}
	if err := index.Over(dir).Checkout(ctx, paths); err != nil {
		return nil, err
	}
	there := &Tree{Store: t.Store, Repo: &repo.Repo{Root: dir}, Forbidden: func(string) bool { return false }}
	files, err := there.Look(ctx, Unseen(paths))
	var edits []Edit
	for _, f := range files {
		edits = append(edits, Edit{f, func() ([]byte, error) { return ReadFile(dir, f) }})
	}
	return edits, err
}

// SaveBefore saves content and all that the edits would destroy, and fails if
// any of the latter can't be saved. It returns the id of the snapshot, if there
// was anything to save.
func (t *Tree) SaveBefore(ctx context.Context, content Content, edits []Edit) (id string, err error) {
	var doomed []repo.Path
	for _, edit := range edits {
		doomed = append(doomed, t.InTheWay(edit.Path)...)
		if edit.Stored { // pruning must not take it before it is written
			content.Keep = append(content.Keep, edit.Sum)
		}
	}
	content.Paths = repo.SetOf(slices.Concat(content.Paths, doomed)...).Sorted()
	if len(content.Paths)+len(content.Staged) == 0 {
		return "", nil
	}
	snap, err := t.Write(ctx, content)
	if err != nil {
		return "", err
	}
	lost := repo.SetOf(doomed...)
	for _, skipped := range snap.Skipped {
		if lost[skipped.Path] {
			return "", fmt.Errorf("%s would be overwritten and can't be saved (%s); move it away first", skipped.Path, skipped.Reason)
		}
	}
	return snap.ID, nil
}

// InTheWay returns the files that writing a file at path would destroy: that
// file, one where it needs a folder, or those in a folder of its name.
func (t *Tree) InTheWay(path repo.Path) []repo.Path {
	for _, parent := range path.Parents() {
		info, err := os.Lstat(filepath.Join(t.Repo.Root, string(parent)))
		if err != nil {
			return nil
		} else if !info.IsDir() {
			return []repo.Path{parent}
		}
	}
	paths, _ := t.walk([]repo.Path{path}, &budget{math.MaxInt, math.MaxInt64}, &Content{})
	return paths
}

// Apply makes the edits below the folder dir, replacing whatever is in their
// way. It follows no symlink, and each file changes in one step.
func Apply(dir string, edits []Edit) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	edits = slices.Clone(edits)
	slices.SortStableFunc(edits, func(a, b Edit) int { return cmp.Compare(a.Mode, b.Mode) }) // deletions first
	for _, edit := range edits {
		if err := edit.apply(root); err != nil {
			return fmt.Errorf("writing %s: %w", edit.Path, err)
		}
	}
	return nil
}

func (e Edit) apply(root *os.Root) error {
	name := string(e.Path)
	for _, parent := range e.Path.Parents() {
		if info, err := root.Lstat(string(parent)); err == nil && info.IsDir() {
			continue
		} else if !e.Exists() {
			return nil
		}
		if err := errors.Join(root.RemoveAll(string(parent)), root.Mkdir(string(parent), 0o777)); err != nil {
			return err
		}
	}
	info, err := root.Lstat(name)
	isFolder := err == nil && info.IsDir()
	if !e.Exists() {
		if isFolder {
			return nil
		}
		return root.RemoveAll(name)
	}
	temp := path.Join(path.Dir(name), ".agentrelay-"+rand.Text())
	err = e.create(root, temp)
	if err == nil && isFolder {
		err = root.RemoveAll(name)
	}
	if err == nil {
		err = root.Rename(temp, name)
	}
	if err != nil {
		_ = root.Remove(temp) // it may not have been made
	}
	return err
}

func (e Edit) create(root *os.Root, name string) error {
	data, err := e.Content()
	if err != nil {
		return err
	}
	if e.Mode == repo.Symlink {
		return root.Symlink(string(data), name)
	}
	perm := cmp.Or(e.Perm, 0o644)
	if executable := e.Mode == repo.Executable; executable != (perm&0o100 != 0) {
		if perm &^= 0o111; executable {
			perm |= perm & 0o444 >> 2 // whoever may read it
		}
	}
	return errors.Join(root.WriteFile(name, data, perm), root.Chmod(name, perm))
}
