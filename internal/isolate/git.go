package isolate

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentrelay/internal/gitconfig"
	"agentrelay/internal/gitfiles"
	"agentrelay/internal/isolate/gitview"
	"agentrelay/internal/keeper"
	"agentrelay/internal/realpath"
)

// buildFolders hold repositories that a build clones, and removes at will.
var buildFolders = strings.Fields("_deps .build .terraform .tox .venv .cache")

// owners picks the nested repositories that may be the owner's. One that the agent
// made has nothing to protect, and a mount would keep its tests from removing it.
func (v *view) owners(roots []string) []string {
	for _, root := range roots {
		inBuild := slices.ContainsFunc(strings.Split(root[len(v.spec.Run.Tree):], "/"), func(name string) bool {
			return slices.Contains(buildFolders, name)
		})
		if !inBuild && (v.spec.agents == nil || slices.Contains(v.spec.agents.Repositories, root)) {
			v.nested = append(v.nested, root)
		}
	}
	return slices.Clone(v.nested)
}

// addGit puts a private folder over the repository's git folder and each nested
// one's, and protects all else that decides what git runs.
func (v *view) addGit(nested []string) error {
	dirs := []string{v.repo.CommonDir}
	for _, root := range append(nested, v.spec.Run.Tree) {
		dotGit := root + "/.git"
		info, err := os.Lstat(dotGit)
		switch {
		case err != nil || dotGit == v.repo.CommonDir || !v.writable(dotGit):
		case info.IsDir():
			if objects, err := os.Stat(dotGit + "/objects"); err == nil && objects.IsDir() {
				dirs = append(dirs, dotGit)
			}
		case info.Mode().IsRegular(): // names a git folder within one of the others
			v.add(keeper.Mount{Kind: keeper.Protect, Path: dotGit})
		default:
			if err := v.protect(dotGit, true); err != nil {
				return err
			}
		}
	}
	for _, dir := range dirs {
		if err := v.git.Add(dir); err != nil {
			return fmt.Errorf("preparing %s for the sandbox: %w", dir, err)
		}
	}
	v.add(v.git.Mounts()...)
	alternates, _ := os.ReadFile(v.repo.CommonDir + "/objects/info/alternates") // most have none
	for line := range strings.Lines(string(alternates)) {
		v.show(realpath.Abs(v.repo.CommonDir+"/objects", strings.TrimSpace(line)))
	}
	err := v.addGitConfigs()
	v.add(v.git.Mounts()...)
	return err
}

// addGitConfigs follows the owner's git config through all its files.
func (v *view) addGitConfigs() error {
	files := []string{
		cmp.Or(v.spec.getenv("GIT_CONFIG_SYSTEM"), "/etc/gitconfig"), v.spec.getenv("GIT_CONFIG_GLOBAL"),
		v.spec.path("~/.gitconfig"), v.spec.settingsPath("+/git/config"),
		v.repo.CommonDir + "/config", v.repo.GitDir + "/config.worktree",
	}
	const maxFiles = 100 // includes may go round
	for i := 0; i < len(files) && i < maxFiles; i++ {
		included, err := v.addGitConfig(files[i])
		if err != nil {
			return err
		}
		files = append(files, included...)
	}
	return nil
}

// addGitConfig adds one file and what it names, and returns the files that it includes.
func (v *view) addGitConfig(file string) (included []string, err error) {
	if !filepath.IsAbs(file) {
		return nil, nil
	}
	if entry, ok := v.gitEntry(file); ok {
		err = v.git.Show(entry)
	} else {
		v.copySettings(file)
		err = v.protect(file, false)
	}
	text, _ := os.ReadFile(file) // git, too, passes over one that is missing
	for _, setting := range gitfiles.Parse(string(text)) {
		section, _, name := gitconfig.Split(setting.Key)
		switch {
		case setting.Value == "":
		case name == "path" && (section == "include" || section == "includeif"):
			included = append(included, v.spec.gitPath(filepath.Dir(file), setting.Value))
		case slices.Contains([]string{"core.excludesfile", "core.attributesfile", "commit.template"}, setting.Key):
			v.show(v.spec.gitPath(v.spec.Run.Tree, setting.Value))
		case setting.Key == "core.hookspath":
			err = errors.Join(err, v.addHooks(v.spec.gitPath(v.spec.Run.Tree, setting.Value)))
		case setting.Key == gitview.OriginKey:
			v.addOrigin(gitview.LocalPath(setting.Value))
		}
	}
	return included, err
}

// gitEntry returns the entry at the top of the git folder that path is in, if any.
func (v *view) gitEntry(path string) (string, bool) {
	rel, ok := realpath.Exact.Rel(path, v.repo.CommonDir)
	entry, _, _ := strings.Cut(rel, "/")
	return entry, ok && entry != ""
}

// addOrigin lets git fetch from an origin on this machine, and see no more of it.
func (v *view) addOrigin(path string) {
	for _, dir := range []string{path + "/.git", path} {
		if _, err := os.Stat(dir + "/objects"); err == nil && path != "" {
			for _, name := range []string{"HEAD", "objects", "refs", "packed-refs", "reftable", "shallow"} {
				v.show(filepath.Join(dir, name))
			}
			v.copySettings(filepath.Join(dir, "config"))
			return
		}
	}
}

// addHooks makes a folder of hooks readable, and no more than that.
func (v *view) addHooks(dir string) error {
	if entry, ok := v.gitEntry(dir); ok {
		return v.git.Show(entry)
	}
	if dir == v.spec.Run.Tree {
		return nil // the agent's work can't be read-only
	}
	v.show(dir)
	if err := v.protect(dir, true); err != nil || filepath.Base(dir) != "_" || !v.inTree(dir) {
		return err
	}
	// Husky rewrites its "_" folder at each "npm install", so that gets a private
	// copy, which a new worktree takes from the main one. The hooks are in its parent.
	if v.mounts[dir].Dir {
		source, copied := dir, v.spec.scratch("husky")
		if entries, _ := os.ReadDir(dir); len(entries) == 0 {
			source = v.spec.Trusted.Main + strings.TrimPrefix(dir, v.spec.Run.Tree)
		}
		if err := os.CopyFS(copied, os.DirFS(source)); err != nil && !os.IsExist(err) && !os.IsNotExist(err) {
			return fmt.Errorf("copying %s: %w", source, err)
		}
		v.add(keeper.Mount{Kind: keeper.Writable, Path: dir, Source: copied, Dir: true})
		if err := os.MkdirAll(copied, 0o700); err != nil {
			return err
		}
	}
	if parent := filepath.Dir(dir); parent != v.spec.Run.Tree {
		return v.protect(parent, true)
	}
	return nil
}

// gitPath expands a path from git's config, which may be relative to dir.
func (s *Spec) gitPath(dir, path string) string {
	if strings.HasPrefix(path, "~/") {
		return s.path(path)
	}
	return realpath.Abs(dir, path)
}
