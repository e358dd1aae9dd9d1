package main

import (
	"agentrelay/internal/api"
	"agentrelay/internal/ui"
)

type stopCmd struct{}

func (*stopCmd) Help() string {
	return `The guards stay installed, and the next command starts a new daemon.

Example:
  agentrelay stop`
}

func (*stopCmd) Run(a *app) error {
	w, err := a.workspace()
	if err != nil {
		return err
	}
	stopped, wasRunning, err := api.Shutdown(a.ctx, w.State)
	switch {
	case err != nil:
		return err
	case !wasRunning:
		a.Print("The daemon was not running.")
	case stopped.Runs > 0:
		a.Print("Stopped the daemon and %s.", ui.Count(stopped.Runs, "run"))
	default:
		a.Print("Stopped the daemon.")
	}
	return nil
}
