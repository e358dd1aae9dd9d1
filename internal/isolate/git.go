package isolate

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"agentrelay/internal/isolate/settings"
	"agentrelay/internal/keeper"
	"agentrelay/internal/realpath"
)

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
			dirs = append(dirs, dotGit)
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
	for _, m := range v.git.Mounts() {
		v.add(m)
	}
	alternates, _ := os.ReadFile(v.repo.CommonDir + "/objects/info/alternates") // most have none
	for line := range strings.Lines(string(alternates)) {
		v.show(absolute(v.repo.CommonDir+"/objects", strings.TrimSpace(line)))
	}
	return v.addGitConfigs()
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
		file := files[i]
		text := readSettings(file)
		if !realpath.Exact.Within(file, v.repo.CommonDir) && filepath.IsAbs(file) {
			v.copySettings(file)
			if err := v.protect(file, false); err != nil {
				return err
			}
		}
		for _, included := range settings.GitPaths(text, "include", "path") {
			files = append(files, v.spec.gitPath(filepath.Dir(file), included))
		}
		for _, key := range [][2]string{{"core", "excludesfile"}, {"core", "attributesfile"}, {"commit", "template"}} {
			for _, path := range settings.GitPaths(text, key[0], key[1]) {
				v.show(v.spec.gitPath(v.spec.Run.Tree, path))
			}
		}
		for _, dir := range settings.GitPaths(text, "core", "hookspath") {
			if err := v.addHooks(v.spec.gitPath(v.spec.Run.Tree, dir)); err != nil {
				return err
			}
		}
	}
	return nil
}

// addHooks makes a folder of hooks readable, and no more than that.
func (v *view) addHooks(dir string) error {
	if dir == v.spec.Run.Tree {
		return nil // an empty core.hooksPath
	}
	v.show(dir)
	if filepath.Base(dir) != "_" || !v.writable(dir) {
		return v.protect(dir, true)
	}
	// Husky rewrites its "_" folder at each "npm install", so that gets a private
	// copy. The hooks themselves are in its parent.
	if err := v.protect(dir, true); err != nil {
		return err
	}
	if m := v.mounts[dir]; m.Dir {
		copied := v.spec.scratch("husky")
		if err := os.CopyFS(copied, os.DirFS(dir)); err != nil && !os.IsExist(err) {
			return fmt.Errorf("copying %s: %w", dir, err)
		}
		v.add(keeper.Mount{Kind: keeper.Writable, Path: dir, Source: copied, Dir: true})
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
	return absolute(dir, path)
}

func absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}
