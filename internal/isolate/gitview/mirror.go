package gitview

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"agentrelay/internal/realpath"
	"agentrelay/internal/repo"
)

var (
	// dataFolders hold nothing that git runs or obeys.
	dataFolders = []string{"objects", "refs", "logs", "info", "reftable", "lfs", "rr-cache"}
	// readOnlyFolders hold the owner's hooks and ours.
	readOnlyFolders = []string{"hooks", "agentrelay"}
	// transientFolders exist while a rebase or a cherry-pick is under way.
	transientFolders = []string{"rebase-merge", "rebase-apply", "sequencer"}
)

func transient(name string) bool {
	first, _, _ := strings.Cut(name, "/")
	return slices.Contains(transientFolders, first)
}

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
	// closing is set once no process is left inside; removed, once git removed it.
	closing, removed bool

	// synced holds each file's stamps when its sides last agreed, and listed
	// those of the folder itself when it was last looked at.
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
	f := &folder{
		view: v, host: host, inside: inside,
		children: map[string]*folder{}, synced: map[string]pair{}, configBase: map[string][]byte{},
	}
	v.folders = append(v.folders, f)
	return f
}

func (v *View) child(parent *folder, name string) (*folder, error) {
	var sides []side
	for _, s := range []side{parent.host, parent.inside} {
		if err := s.MkdirAll(name, 0o777); err != nil {
			return nil, err
		}
		root, err := s.OpenRoot(name)
		if err != nil {
			return nil, err
		}
		sides = append(sides, side{root})
	}
	child := v.newFolder(sides[0], sides[1])
	child.closing = parent.closing
	// Seen from a linked worktree, so are the submodules of the main tree.
	child.foreign = parent.foreign && strings.HasPrefix(name, "modules/")
	parent.children[name] = child
	return child, nil
}

// adopt follows the worktrees and submodules that git inside adds and removes.
// A worktree outside the tree is in a throwaway folder, and stays private.
func (v *View) adopt(f *folder) error {
	var errs []error
	for name, child := range f.children {
		if strings.HasPrefix(name, "worktrees/") && !f.inside.stamp(name).exists() && child.host.Name() != v.repo.GitDir {
			child.removed = true
			delete(f.children, name)
			errs = append(errs, f.host.RemoveAll(name))
		}
	}
	names := f.inside.submodules("modules")
	for _, name := range f.inside.subfolders("worktrees") {
		if link, _ := f.inside.read(name + "/gitdir"); v.inTree(f.host.path(name), link) {
			names = append(names, name)
		}
	}
	for _, name := range names {
		if f.children[name] == nil && !f.host.stamp(name).exists() {
			child, err := v.child(f, name)
			if err != nil {
				return err
			}
			child.born = true
		}
	}
	return errors.Join(errs...)
}

// inTree reports whether a path that git wrote, relative to dir, leads into the tree.
func (v *View) inTree(dir string, text []byte) bool {
	name := strings.TrimSpace(string(text))
	if !path.IsAbs(name) {
		name = dir + "/" + name
	}
	return len(text) > 0 && realpath.Exact.Within(realpath.Resolve(name), v.repo.Root)
}

// touched reports whether a file was added, removed or replaced on either side
// since the last call.
func (f *folder) touched() bool {
	was := f.listed
	f.listed = pair{f.host.stamp("."), f.inside.stamp(".")}
	return f.listed != was
}

// sync reconciles each file that has changed on either side.
func (f *folder) sync() error {
	host, inside := map[string]stamp{}, map[string]stamp{}
	f.list(f.host, ".", host)
	f.list(f.inside, ".", inside)
	names := slices.Concat(slices.Collect(maps.Keys(host)), slices.Collect(maps.Keys(inside)), slices.Collect(maps.Keys(f.synced)))
	// What a file refers to goes first: objects before refs, a shared index before the index.
	slices.SortFunc(names, func(a, b string) int { return strings.Compare(rank(a), rank(b)) })
	var errs []error
	for _, name := range slices.Compact(names) {
		if now := (pair{host[name], inside[name]}); now != f.synced[name] {
			errs = append(errs, f.reconcile(name, now))
		}
	}
	err := errors.Join(errs...)
	if err != nil {
		f.listed = pair{}
	}
	return err
}

func rank(name string) string {
	if strings.HasPrefix(name, "objects/") || strings.HasPrefix(name, "sharedindex.") {
		return "0" + name
	}
	return "1" + name
}

// list adds the stamps of the mirrored files beneath dir.
func (f *folder) list(s side, dir string, stamps map[string]stamp) {
	for _, entry := range s.entries(dir) {
		name := path.Join(dir, entry.Name())
		switch {
		case slices.Contains(f.mounted, name) || strings.HasSuffix(name, ".lock"):
		case entry.IsDir():
			if dir != "." || !f.foreign && (transient(name) || slices.Contains(dataFolders, name)) {
				f.list(s, name, stamps)
			}
		case entry.Type().IsRegular() && (dir != "." || f.mirrors(name)):
			if found := s.stamp(name); found.exists() {
				stamps[name] = found
			}
		}
	}
}

// mirrors reports whether a file at the top of the folder is mirrored.
func (f *folder) mirrors(name string) bool {
	switch name {
	case "HEAD", "config", "config.worktree", "packed-refs", "shallow", "commondir", "gitdir", "locked":
		return true
	case "COMMIT_EDITMSG":
		return false
	}
	return !f.foreign && (name == "index" || strings.HasPrefix(name, "sharedindex.") ||
		strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == "")
}

// reconcile makes the sides agree on one file. If both changed it, the owner's
// version wins, except in the index and the config, which are merged.
func (f *folder) reconcile(name string, now pair) error {
	hostChanged, insideChanged := now.host != f.synced[name].host, now.inside != f.synced[name].inside
	switch {
	case name == "config" || name == "config.worktree":
		return f.syncConfig(name, now)
	case name == "index" && insideChanged && now.inside.exists():
		return f.indexOut(now, hostChanged)
	case insideChanged && !hostChanged:
		if sent, err := f.sendOut(name, now); sent || err != nil {
			return err
		}
	}
	if f.closing {
		return nil
	}
	if name == "index" {
		return f.indexIn(now)
	}
	v, err := f.host.open(name)
	if err != nil {
		return err
	}
	defer v.close()
	inside, err := f.inside.replace(name, now.inside, v)
	if err == nil {
		f.agree(name, pair{v.stamp, inside})
	}
	return err
}

func (f *folder) agree(name string, stamps pair) {
	if f.synced[name] = stamps; stamps == (pair{}) {
		delete(f.synced, name)
	}
}

// sendOut copies a file to the host, and reports false if it may not go there.
func (f *folder) sendOut(name string, now pair) (bool, error) {
	v, err := f.inside.open(name)
	if err != nil {
		return false, err
	}
	defer v.close()
	out, base := v, path.Base(name)
	switch {
	case transient(name) && base == "strategy", name == "objects/info/alternates":
		// One names a program, the other a folder to read: neither has to leave.
		f.agree(name, pair{now.host, v.stamp})
		return true, nil
	case name == "HEAD" || name == "commondir" || name == "gitdir" || base == "git-rebase-todo" || base == "todo":
		text, err := v.text()
		if err != nil {
			return false, err
		}
		text, ok := f.vet(name, text)
		if !ok {
			return false, nil
		}
		out.ReadCloser = io.NopCloser(bytes.NewReader(text))
	}
	host, err := f.host.replace(name, now.host, out)
	if err == nil {
		f.agree(name, pair{host, v.stamp})
	}
	return true, err
}

// vet returns what may leave of a file that steers git.
func (f *folder) vet(name string, text []byte) ([]byte, bool) {
	line := strings.TrimSpace(string(text))
	linked := path.Base(path.Dir(f.host.Name())) == "worktrees" && f.host.Name() != f.view.repo.CommonDir
	switch name {
	case "HEAD":
		// Past a folder with no valid HEAD, git would take the tree itself for a repository.
		isHash := (len(line) == 40 || len(line) == 64) && strings.Trim(line, "0123456789abcdef") == ""
		return []byte(line + "\n"), !f.foreign && (isHash || strings.HasPrefix(line, "ref: refs/"))
	case "commondir":
		return []byte("../..\n"), linked && line == "../.."
	case "gitdir":
		return text, linked && f.host.Name() != f.view.repo.GitDir && f.view.inTree(f.host.Name(), text)
	}
	var steps []byte
	for step := range bytes.Lines(text) {
		if words := bytes.Fields(step); len(words) == 0 || string(words[0]) != "exec" && string(words[0]) != "x" {
			steps = append(steps, step...)
		}
	}
	return steps, true
}
