package trust

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"agentrelay/internal/repo"
	"agentrelay/internal/workspace"
)

// DriverCommand is the hidden agentrelay command that runs a git filter or merge
// driver confined. It takes the state folder, the shell text, and its arguments.
const DriverCommand = "driver"

// AcceptGitPrograms records the git settings that run a program, as they are now.
func (r *Record) AcceptGitPrograms(ctx context.Context) error {
	git, err := r.Repo(r.Main)
	if err != nil {
		return err
	}
	r.GitPrograms, err = git.Programs(ctx)
	r.GitConfined = git.AgentsDrivers(r.GitPrograms)
	return err
}

// Unpinned returns the runner for any repository, such as a nested one.
func (r *Record) Unpinned(root, gitDir string) *repo.Repo {
	return &repo.Repo{
		Git: r.Git, Env: r.Env, Root: root, GitDir: gitDir,
		Trusted: r.GitPrograms, Confined: r.GitConfined, Confiner: []string{r.State.Program(), DriverCommand, string(r.State)},
	}
}

// Repo returns the runner for one of the repository's trees. Its git folders
// come from the record, whatever the tree's .git says now.
func (r *Record) Repo(tree string) (*repo.Repo, error) {
	runner := r.Unpinned(tree, "")
	runner.CommonDir = r.CommonDir
	for _, linked := range workspace.Linked(r.CommonDir) {
		if linked.Root == tree {
			runner.GitDir = linked.GitDir
			return runner, nil
		}
	}
	if tree != r.Main {
		return nil, fmt.Errorf("%s is not a worktree of %s; see `git worktree list`", tree, r.Main)
	}
	runner.GitDir = r.CommonDir
	return runner, nil
}

// TreeOf returns the root of the innermost of the repository's trees that holds
// dir, or the main tree if none does.
func (r *Record) TreeOf(dir string) string {
	for tree, ok := workspace.Enclosing(dir); ok; tree, ok = workspace.Enclosing(filepath.Dir(tree.Root)) {
		if tree.Root == r.Main || tree.Root == "/" {
			break
		}
		if strings.HasPrefix(tree.GitDir, r.CommonDir+"/worktrees/") {
			if _, err := r.Repo(tree.Root); err == nil {
				return tree.Root
			}
		}
	}
	return r.Main
}
