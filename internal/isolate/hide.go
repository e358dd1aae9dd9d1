package isolate

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentrelay/internal/keeper"
	"agentrelay/internal/realpath"
	"agentrelay/internal/repo"
)

// reserveSecretFolders makes each folder of the tree that forbid_path spells out and
// that is missing, for the search to find. The sandbox then can't create it, and
// can't read what the owner puts there during the run.
func (v *view) reserveSecretFolders() error {
	guards := v.spec.Trusted.Config.Guards
	for _, pattern := range guards.ForbidPath {
		name, isFolder := strings.CutSuffix(pattern, "/")
		path := filepath.Join(v.spec.Run.Tree, name)
		_, isSecret := v.secrets.Match(path, true)
		excepted := slices.ContainsFunc(guards.AllowPath, func(allowed string) bool { return strings.Contains(allowed, filepath.Base(name)+"/") })
		if !isFolder || !isSecret || excepted || strings.ContainsAny(name, `*?[\!#~`) || !v.inTree(path) {
			continue
		}
		if parent, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil && parent == filepath.Dir(path) {
			if _, err := v.placeholders.hold(path, true, true); err != nil {
				return err
			}
		}
	}
	return nil
}

// hideSecrets makes each secret read as empty, and each socket a plain file.
func (v *view) hideSecrets(ctx context.Context, found *findings) error {
	for _, path := range found.sockets {
		if isSocket(path) {
			v.cover(path, false, nil)
		}
	}
	tracked, err := v.tracked(ctx, found)
	if err != nil {
		return err
	}
	ownState := v.spec.folders(v.spec.Profile.State)
	for _, s := range found.secrets {
		ownLogin := s.Store && slices.ContainsFunc(ownState, func(dir string) bool {
			return realpath.Exact.Within(s.path, realpath.Resolve(dir))
		})
		if !ownLogin && (!s.BuiltIn || !v.committed(ctx, s.path, tracked[s.path])) {
			v.hide(s, tracked)
		}
	}
	masks := map[*repo.Repo][]string{}
	for path, r := range tracked {
		if v.at(path).Kind == keeper.Cover {
			masks[r] = append(masks[r], strings.TrimPrefix(path, r.Root+"/"))
		}
	}
	for r, paths := range masks {
		v.git.Mask(r, paths)
	}
	return nil
}

// committed reports whether a file of the built-in list is the project's own, and so
// readable: it is tracked, by r. But a sandbox can get a hidden file into the index,
// so one that was ever hidden counts only once git holds its true content.
func (v *view) committed(ctx context.Context, path string, r *repo.Repo) bool {
	mark := fmt.Sprintf("%s/%.16x", v.spec.Trusted.State.Hidden(), sha256.Sum256([]byte(path)))
	_, err := os.Lstat(mark)
	if r == nil && err != nil && os.MkdirAll(filepath.Dir(mark), 0o700) == nil {
		_ = os.WriteFile(mark, nil, 0o600) // on a full disk, the sandbox fails to start
	}
	if r == nil || err != nil {
		return r != nil
	}
	rel := strings.TrimPrefix(path, r.Root+"/")
	staged, errStaged := r.Line(ctx, "rev-parse", "--verify", "--quiet", ":0:"+rel)
	actual, errActual := r.Line(ctx, "hash-object", "--no-filters", "--", rel)
	return errStaged == nil && errActual == nil && staged == actual && os.Remove(mark) == nil
}

// hide covers a secret, or where it is a symlink, its target.
func (v *view) hide(s secret, tracked map[string]*repo.Repo) {
	path := realpath.Resolve(s.path)
	info, err := os.Stat(path)
	if err != nil || !v.visible(path) {
		return
	}
	// A link, as from .env to .env.example, does not empty a part of the project or of the system.
	if _, isSecret := v.secrets.Match(path, info.IsDir()); !isSecret && (info.IsDir() || tracked[path] != nil || info.Mode()&0o111 != 0) {
		return
	}
	if isPlaceholder(info) && slices.Contains(v.placeholders.paths, path) {
		v.add(ignoredFolder(path))
		return
	}
	v.hidden = append(v.hidden, s.path)
	if !info.IsDir() {
		v.cover(path, false, nil)
		return
	}
	// A secret folder shows its names, empty, and what the config excepts.
	const maxNames = 1000
	var names, excepted []string
	_ = filepath.WalkDir(path, func(file string, entry fs.DirEntry, err error) error {
		if err != nil || file == path || !entry.IsDir() && !entry.Type().IsRegular() {
			return nil //nolint:nilerr // what can't be listed is not shown
		}
		name := file[len(path)+1:]
		if entry.IsDir() {
			name += "/"
		} else if _, isSecret := v.secrets.Match(s.path+"/"+name, false); !isSecret || entry.Name() == ".gitignore" {
			excepted = append(excepted, file)
		}
		if names = append(names, name); len(names) == maxNames {
			return fs.SkipAll
		}
		return nil
	})
	v.cover(path, true, names)
	for _, file := range excepted {
		v.add(keeper.Mount{Kind: keeper.ReadOnly, Path: file, Source: file})
	}
}

func (v *view) cover(path string, isDir bool, names []string) {
	if v.visible(path) {
		v.add(keeper.Mount{Kind: keeper.Cover, Path: path, Dir: isDir, Names: names})
	}
}

// tracked returns the repository of each tracked file that is, or is in, a secret.
func (v *view) tracked(ctx context.Context, found *findings) (map[string]*repo.Repo, error) {
	byRoot := map[string][]string{}
	for _, s := range found.secrets {
		for _, path := range slices.Compact([]string{s.path, realpath.Resolve(s.path)}) {
			root := v.spec.Run.Tree
			for _, nested := range found.repositories { // sorted, so the innermost is last
				if strings.HasPrefix(path, nested+"/") {
					root = nested
				}
			}
			if rel, ok := strings.CutPrefix(path, root+"/"); ok {
				byRoot[root] = append(byRoot[root], ":(literal)"+rel)
			}
		}
	}
	tracked := map[string]*repo.Repo{}
	for root, paths := range byRoot {
		r, ok := v.repo, true
		if root != r.Root {
			r, ok = r.Nested(strings.TrimPrefix(root, r.Root+"/"))
		}
		if !ok {
			continue
		}
		for chunk := range slices.Chunk(paths, 500) {
			out, err := r.Output(ctx, append([]string{"ls-files", "-z", "--"}, chunk...)...)
			if err != nil && r == v.repo {
				return nil, fmt.Errorf("asking git which secrets are tracked: %w", err)
			}
			for name := range strings.FieldsFuncSeq(string(out), func(c rune) bool { return c == 0 }) {
				tracked[root+"/"+name] = r
			}
		}
	}
	return tracked, nil
}
