package main

import (
	"os"
	"path/filepath"
	"strings"

	"agentrelay/install"
	"agentrelay/internal/api"
	"agentrelay/internal/config"
)

type uninstallCmd struct {
	Yes bool `short:"y" hidden:"" help:"Accepted for scripts: uninstall asks nothing."`
}

func (*uninstallCmd) Help() string {
	return `Ends every run and the daemon, and removes the shims, the git hooks, its entries in the agents' settings and a starter config that you have not edited. The journal, snapshots and checkpoints stay.

Example:
  agentrelay uninstall`
}

func (*uninstallCmd) Run(a *app) error {
	w, err := a.workspace()
	if err != nil {
		return err
	}
	if _, _, err := api.Shutdown(a.ctx, w.State); err != nil {
		return err
	}
	changes, err := install.Remove(a.ctx, w)
	switch {
	case err != nil:
		return err
	case len(changes) == 0:
		a.Print("AgentRelay is not installed in %s.", w.Main)
		return nil
	}
	a.Print("Uninstalled AgentRelay from %s:\n  %s", w.Main, strings.Join(changes, "\n  "))
	if _, err := os.Lstat(filepath.Join(w.Main, config.File)); err == nil {
		a.Print("Your %s stays.", config.File)
	}
	if _, err := os.Stat(string(w.State)); err == nil {
		a.Print("The history (journal, snapshots, agents' worktrees) stays in %s.", w.State)
	}
	return nil
}
