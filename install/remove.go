package install

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"agentrelay/internal/grant"
	"agentrelay/internal/realpath"
	"agentrelay/internal/repo"
	"agentrelay/internal/shim"
	"agentrelay/internal/state"
	"agentrelay/internal/workspace"
)

// Remove takes AgentRelay out of a repository, whose daemon must have stopped. It
// works on a damaged or moved installation too. What others changed meanwhile
// stays, and so does the history in the state folder.
func Remove(ctx context.Context, w *workspace.Workspace) (Changes, error) {
	f := folderIn(w.CommonDir)
	var steps []step
	// Git goes back to the owner's hooks first, so that they never stop running.
	for _, file := range append(worktreeConfigs(w.CommonDir), w.CommonDir+"/config") {
		if text, err := os.ReadFile(file); err == nil && includeLine().Match(text) {
			steps = append(steps, step{"point git back to your own hooks", func() error { return editConfig(file, withoutInclude) }})
		}
	}
	steps = slices.Concat(steps, handBack(f), removeAgents(w), removeStarter(ctx, w))
	if realpath.Exists(string(f)) {
		steps = append(steps, step{"remove the git hooks", func() error { return os.RemoveAll(string(f)) }})
	}
	steps = append(steps, removeState(w.State)...)
	var changes Changes
	if err := changes.apply(steps); err != nil {
		return changes, fmt.Errorf("uninstalling from %s: %w", w.Main, err)
	}
	return changes, nil
}

// handBack moves what other installers wrote into our folder to git's plain hooks
// folder, or beside it if that is a link to somewhere tracked or shared.
func handBack(f folder) []step {
	home := f.plainHooks()
	if !isPrivate(home) {
		home += ".kept"
	}
	var steps []step
	for _, dir := range []string{f.adopted(), f.moved(), f.hooks()} {
		for _, name := range names(dir) {
			if isForeign(dir + "/" + name) {
				steps = append(steps, adopt(dir+"/"+name, home))
			}
		}
	}
	return steps
}

// removeState removes what puts the guards in force, and leaves the history.
func removeState(dir state.Dir) []step {
	paths := append(grant.Files(dir), dir.Shims(), dir.Bin(), dir.Trust(), string(dir.Agent()), string(dir.Owner()))
	if !slices.ContainsFunc(paths, realpath.Exists) {
		return nil
	}
	return []step{{"remove the shims", func() error {
		var errs []error
		for _, path := range paths {
			errs = append(errs, os.RemoveAll(path))
		}
		return errors.Join(errs...)
	}}}
}

// removeStarter removes the starter config, unless the owner has made it theirs by
// editing it or adding it to git.
func removeStarter(ctx context.Context, w *workspace.Workspace) []step {
	starter, _, wasWritten := readSmall(folderIn(w.CommonDir).starter())
	if !wasWritten {
		return nil
	}
	file, ignore := starterPaths(w.Main)
	var steps []step
	if text, _, _ := readSmall(ignore); text == ignoreText && !mayBeTracked(ctx, w, ignore) {
		steps = append(steps, step{do: func() error { return os.Remove(ignore) }})
	}
	if text, _, _ := readSmall(file); text == starter && !mayBeTracked(ctx, w, file) {
		steps = append(steps, step{"remove the starter config", func() error { return os.Remove(file) }})
	}
	return append(steps, step{do: func() error {
		_ = os.Remove(filepath.Dir(file)) // fails, rightly, if anything is left in it
		return nil
	}})
}

// mayBeTracked reports whether git tracks file, or can't say.
func mayBeTracked(ctx context.Context, w *workspace.Workspace, file string) bool {
	git, _ := shim.Real("git", os.Getenv("PATH"))
	runner := repo.Repo{Git: git, Env: os.Environ(), Root: w.Main}
	listed, err := runner.Output(ctx, "--literal-pathspecs", "ls-files", "--", file)
	return err != nil || len(listed) > 0
}
