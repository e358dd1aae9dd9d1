package gitview

import (
	"errors"
	"io/fs"
	"os"
	"slices"

	"agentrelay/internal/keeper"
	"agentrelay/internal/realpath"
	"agentrelay/internal/workspace"
)

var (
	// dataFolders hold nothing that git runs or obeys.
	dataFolders = []string{"objects", "refs", "logs", "info", "reftable", "lfs", "rr-cache"}
	// readOnlyFolders hold the owner's hooks and ours.
	readOnlyFolders = []string{"hooks", "agentrelay"}
)

// open mounts what f shares, and fills it. A linked worktree's folder shares nothing.
func (v *View) open(f *folder, shares bool) error {
	if shares {
		if err := v.share(f); err != nil {
			return err
		}
		if err := v.openWorktrees(f); err != nil {
			return err
		}
	}
	for _, name := range f.host.submodules("modules") {
		if err := v.openChild(f, name, true); err != nil {
			return err
		}
	}
	return f.sync()
}

func (v *View) openChild(parent *folder, name string, shares bool) error {
	child, err := parent.child(name, false)
	if err != nil {
		return err
	}
	return v.open(child, shares)
}

// share mounts the folders that both sides use. One that does not exist yet is mirrored.
func (v *View) share(f *folder) error {
	for _, name := range slices.Concat(dataFolders, readOnlyFolders) {
		source, kind := f.host.path(name), keeper.Writable
		if f.host.Name() == v.repo.CommonDir {
			source = realpath.Resolve(source) // no agent can have planted a symlink here
		}
		if slices.Contains(readOnlyFolders, name) {
			kind = keeper.ReadOnly
		}
		if !isFolder(source) || name == "logs" && holdsPasswords(source) {
			continue
		}
		if err := v.mount(f, kind, name, source); err != nil {
			return err
		}
	}
	// The crash logs of git-lfs quote its URLs and its environment.
	if logs := f.host.path("lfs/logs"); isFolder(logs) && realpath.Resolve(logs) == logs {
		v.mounts = append(v.mounts, keeper.Mount{Kind: keeper.Temp, Path: logs, Dir: true})
	}
	return v.fixAlternates(f)
}

func isFolder(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}

// fixAlternates keeps the sandbox from changing objects/info/alternates, which
// names other folders that the next run would be shown.
func (v *View) fixAlternates(f *folder) error {
	info := f.host.path("objects/info")
	if realpath.Resolve(info) != info {
		return nil
	}
	if err := os.MkdirAll(info, 0o777); err != nil {
		return err
	}
	alternates, _ := f.host.read("objects/info/alternates") // most have none
	v.mounts = append(v.mounts, keeper.Mount{Kind: keeper.Temp, Path: info, Dir: true})
	if len(alternates) > 0 {
		v.mounts = append(v.mounts, keeper.Mount{Kind: keeper.File, Path: info + "/alternates", Text: string(alternates)})
	}
	return nil
}

func (v *View) mount(f *folder, kind keeper.Kind, name, source string) error {
	f.mounted = append(f.mounted, name)
	v.mounts = append(v.mounts, keeper.Mount{Kind: kind, Path: f.host.path(name), Source: source, Dir: true})
	return f.inside.MkdirAll(name, 0o777)
}

// openWorktrees mirrors the worktrees in the tree. Of the others, git gets only
// enough to know their branches, and can't prune them.
func (v *View) openWorktrees(f *folder) error {
	var reachable []string
	for _, tree := range workspace.Linked(f.host.Name()) {
		if tree.GitDir == v.repo.GitDir || realpath.Exact.Within(tree.Root, v.repo.Root) {
			reachable = append(reachable, tree.GitDir)
		}
	}
	for _, name := range f.host.subfolders("worktrees") {
		var err error
		if slices.Contains(reachable, f.host.path(name)) {
			err = v.openChild(f, name, false)
		} else {
			err = v.showWorktree(f, name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (v *View) showWorktree(parent *folder, name string) error {
	child, err := parent.child(name, false)
	if errors.Is(err, fs.ErrNotExist) {
		return nil // another run has just removed it
	} else if err != nil {
		return err
	}
	child.foreign, child.mounted = true, []string{"logs", "refs"}
	v.mounts = append(v.mounts, keeper.Mount{Kind: keeper.ReadOnly, Path: child.host.Name(), Source: child.inside.Name(), Dir: true})
	return child.sync()
}
