package rig

import (
	"agentrelay/internal/repo"
	"agentrelay/internal/workspace"
)

// Repo returns the runner for the machine's current worktree. It trusts the
// programs that git is set to run at this moment.
func (m *Machine) Repo() *repo.Repo {
	m.T.Helper()
	tree, err := workspace.Find(m.Dir)
	if err != nil {
		m.T.Fatal(err)
	}
	r := &repo.Repo{Git: m.Command("git").Path, Env: m.Env, Root: tree.Root, GitDir: tree.GitDir, CommonDir: tree.CommonDir}
	if r.Trusted, err = r.Programs(m.T.Context()); err != nil {
		m.T.Fatal(err)
	}
	return r
}
