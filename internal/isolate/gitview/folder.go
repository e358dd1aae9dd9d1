package gitview

import (
	"errors"
	"iter"
	"path"
	"strings"

	"agentrelay/internal/realpath"
	"agentrelay/internal/repo"
)

// A folder is one git folder and its private twin.
type folder struct {
	view         *View
	host, inside side
	// mounted and children name the entries that this folder does not mirror.
	mounted  []string
	children map[string]*folder
	// foreign is set if the folder's tree is out of the sandbox's reach.
	foreign bool
	// born is set if the folder was made inside, as by "git submodule update".
	born bool
	// closing is set once no process is left inside.
	closing bool

	// synced holds each file's stamps when its sides were last reconciled, and
	// listed those of the folder itself when it was last looked at.
	synced map[string]pair
	listed pair
	// indexBase is a copy of the index, and configBase the text of each private
	// config, when the sides last agreed.
	indexBase  string
	configBase map[string][]byte
	// withheld holds the settings made inside that stay there.
	withheld []repo.Setting
	// added holds the keys of the URLs that came out, and so may change again.
	added []string
}

type pair struct{ host, inside stamp }

func (v *View) newFolder(host, inside side) *folder {
	return &folder{
		view: v, host: host, inside: inside,
		children: map[string]*folder{}, synced: map[string]pair{}, configBase: map[string][]byte{},
	}
}

// walk yields each of the folders, and then its descendants as they are by then.
func walk(folders ...*folder) iter.Seq[*folder] {
	return func(yield func(*folder) bool) {
		for queue := folders[:len(folders):len(folders)]; len(queue) > 0 && yield(queue[0]); queue = queue[1:] {
			for _, child := range queue[0].children {
				queue = append(queue, child)
			}
		}
	}
}

// wiped reports whether the private twin of a repository's folder is being deleted,
// as with the state folder. What is then missing there, git has not removed.
func (f *folder) wiped() bool {
	return f.synced["HEAD"].inside.exists() && !f.inside.stamp("HEAD").exists()
}

func (f *folder) close() { _, _ = f.host.Close(), f.inside.Close() } // nothing is written through either

// child pairs the git folder of a worktree or a submodule, which is on one side,
// with a new one on the other.
func (f *folder) child(name string, born bool) (*folder, error) {
	has, lacks := f.host, f.inside
	if born {
		has, lacks = lacks, has
	}
	old, err := has.OpenRoot(name)
	if err != nil {
		return nil, err
	}
	made, err := lacks.create(name)
	if err != nil {
		return nil, errors.Join(err, old.Close())
	}
	child := f.view.newFolder(side{old}, made)
	if child.born = born; born {
		child.host, child.inside = child.inside, child.host
	}
	// Seen from a linked worktree, the submodules of the main tree are foreign too.
	child.foreign, child.closing = f.foreign && strings.HasPrefix(name, "modules/"), f.closing
	f.children[name] = child
	return child, nil
}

// bury follows git in removing a worktree or a submodule, on either side. The
// sandbox can remove only what it made, and the other worktrees in its tree.
func (f *folder) bury() error {
	var errs []error
	for name, child := range f.children {
		removable := child.born || strings.HasPrefix(name, "worktrees/") && !child.foreign && child.host.Name() != f.view.repo.GitDir
		switch {
		case !f.host.holds(name, child.host):
			errs = append(errs, f.inside.RemoveAll(name))
		case removable && !f.inside.holds(name, child.inside):
			errs = append(errs, f.host.RemoveAll(name))
		default:
			continue
		}
		delete(f.children, name)
		for gone := range walk(child) {
			gone.close()
		}
	}
	return errors.Join(errs...)
}

// adopt follows the worktrees and submodules that git inside adds. A worktree
// outside the tree is in a throwaway folder, and stays private.
func (f *folder) adopt() error {
	names := f.inside.submodules("modules")
	for _, name := range f.inside.subfolders("worktrees") {
		if f.children[name] != nil {
			continue
		}
		if link, _ := f.inside.read(name + "/gitdir"); f.view.inTree(f.host.path(name), link) {
			names = append(names, name)
		}
	}
	for _, name := range names {
		if f.children[name] == nil && !f.host.stamp(name).exists() {
			if _, err := f.child(name, true); err != nil {
				return err
			}
		}
	}
	return nil
}

// inTree reports whether a path that git wrote, relative to dir, leads into the tree.
func (v *View) inTree(dir string, text []byte) bool {
	name := strings.TrimSpace(string(text))
	if !path.IsAbs(name) {
		name = dir + "/" + name
	}
	return len(text) > 0 && realpath.Exact.Within(realpath.Resolve(name), v.repo.Root)
}
