package unit

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentrelay/internal/gate"
	"agentrelay/internal/repo"
)

// artefacts returns the by-products among the paths that changed while tree was
// tested. A file that the repository tracks is never one.
func (t *Tree) artefacts(ctx context.Context, tree string, moved []string) ([]string, error) {
	var candidates []string
	var query strings.Builder
	for _, path := range moved {
		if gate.IsArtefact(path, true) && !strings.Contains(path, "\n") {
			candidates = append(candidates, path)
			query.WriteString("HEAD:" + path + "\n" + tree + ":" + path + "\n")
		}
	}
	if len(candidates) == 0 {
		return nil, nil
	}
	out, err := t.git.Run(ctx, repo.Command{Args: []string{"cat-file", "--batch-check=present"}, Stdin: strings.NewReader(query.String())})
	if err != nil {
		return nil, err
	}
	answers := strings.Split(string(out), "\n")
	var artefacts []string
	for i, path := range candidates {
		if 2*i+1 < len(answers) && answers[2*i] != "present" && gate.IsArtefact(path, answers[2*i+1] != "present") {
			artefacts = append(artefacts, path)
		}
	}
	return artefacts, nil
}

// disposable reports whether a new file is nobody's work: a cache, an installed
// package, or a by-product that a validator has been seen to write here.
func (t *Tree) disposable(path string) bool {
	if gate.IsCache(path) || t.installed(gate.DependenciesOf(path)) {
		return true
	}
	if !gate.IsArtefact(path, true) {
		return false
	}
	t.dispose(nil)
	return t.byProducts[path]
}

// installed reports whether a folder that is named like one of packages is one, and
// the repository does not keep it. Source code may be in a folder called venv, and a
// test's data in one called node_modules.
func (t *Tree) installed(folder string) bool {
	is, known := t.packages[folder]
	if known || folder == "" {
		return is
	}
	has := func(name string) bool {
		_, err := os.Lstat(filepath.Join(t.Root, folder, name))
		return err == nil
	}
	if has("pyvenv.cfg") || filepath.Base(folder) == "node_modules" && (!gate.IsTest(folder) || has("../package.json")) {
		committed, _ := t.git.Resolve(context.Background(), "HEAD:"+folder) // the listing would have failed first
		is = committed == ""
	}
	t.packages[folder] = is
	return is
}

// dispose adds to the by-products on record, for the life of t.
func (t *Tree) dispose(paths []string) {
	if t.byProducts == nil {
		t.byProducts = map[string]bool{}
		if s, err := t.load(); err == nil {
			paths = slices.Concat(paths, s.Artefacts)
		}
	}
	for _, path := range paths {
		t.byProducts[path] = true
	}
}

// remember returns the by-products to keep on record: those that are still there.
// A lock file is not kept, as the agent may well want it from now on.
func (t *Tree) remember(old, fresh []string) []string {
	return slices.DeleteFunc(union(old, fresh), func(path string) bool {
		_, err := os.Lstat(filepath.Join(t.Root, path))
		return err != nil || !gate.IsArtefact(path, false)
	})
}
