package gitview

import (
	"bytes"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"
)

// transientFolders exist while a rebase or a cherry-pick is under way.
var transientFolders = []string{"rebase-merge", "rebase-apply", "sequencer"}

func transient(name string) bool {
	first, _, _ := strings.Cut(name, "/")
	return slices.Contains(transientFolders, first)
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
			if dir != "." || f.mirrorsFolder(name) {
				f.list(s, name, stamps)
			}
		case entry.Type().IsRegular() && (dir != "." || f.mirrors(name)):
			if found := s.stamp(name); found.exists() {
				stamps[name] = found
			}
		}
	}
}

// mirrorsFolder reports whether a folder at the top, if not mounted, is mirrored.
func (f *folder) mirrorsFolder(name string) bool {
	if transient(name) {
		return !f.foreign
	}
	return slices.Contains(dataFolders, name)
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

// reconcile carries the change in one file to the side that lacks it. If both
// changed it, the owner's version wins, except in the index and the config, which
// are merged.
func (f *folder) reconcile(name string, now pair) error {
	hostChanged, insideChanged := now.host != f.synced[name].host, now.inside != f.synced[name].inside
	switch {
	case name == "config" || name == "config.worktree":
		return f.syncConfig(name, now)
	case name == "index" && insideChanged && now.inside.exists():
		return f.indexOut(now, hostChanged)
	case !hostChanged:
		return f.sendOut(name, now)
	case f.closing:
		return nil
	case name == "index":
		return f.indexIn(now)
	}
	return f.bringIn(name, now)
}

func (f *folder) agree(name string, stamps pair) {
	if f.synced[name] = stamps; stamps == (pair{}) {
		delete(f.synced, name)
	}
}

// bringIn copies a file from the host.
func (f *folder) bringIn(name string, now pair) error {
	v, err := f.host.open(name)
	if err != nil {
		return err
	}
	defer v.close()
	in := v
	if quotesURLs(name) {
		text, err := v.text()
		if err != nil {
			return err
		}
		in = v.with(withoutPasswords(text))
	}
	inside, err := f.inside.replace(name, now.inside, in)
	if err == nil {
		f.agree(name, pair{v.stamp, inside})
	}
	return err
}

// sendOut copies a file to the host. A change that may not leave stays inside: it
// may be one step of a git at work, such as a file that is still empty.
func (f *folder) sendOut(name string, now pair) error {
	v, err := f.inside.open(name)
	if err != nil {
		return err
	}
	defer v.close()
	out, leaves, err := f.outgoing(name, v)
	host := now.host
	if err == nil && leaves {
		host, err = f.host.replace(name, now.host, out)
	}
	if err == nil {
		f.agree(name, pair{host, v.stamp})
	}
	return err
}

// outgoing returns what the host gets of a private file, and false if nothing.
func (f *folder) outgoing(name string, v version) (version, bool, error) {
	switch base := path.Base(name); {
	case transient(name) && base == "strategy", name == "objects/info/alternates":
		return v, false, nil // one names a program, the other a folder to read
	case !v.exists() && (name == "index" || name == "packed-refs"):
		return v, false, nil // git only ever replaces these
	case quotesURLs(name):
		text, err := v.text()
		owners, hostErr := f.host.read(name)
		return v.with(withPasswords(text, owners)), true, errors.Join(err, hostErr)
	case name == "HEAD" || name == "commondir" || name == "gitdir" || transient(name) && (base == "git-rebase-todo" || base == "todo"):
		text, err := v.text()
		text, ok := f.vet(name, text)
		return v.with(text), ok, err
	}
	return v, true, nil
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
