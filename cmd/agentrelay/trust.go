package main

import (
	"errors"

	"agentrelay/internal/config"
	"agentrelay/internal/run"
	"agentrelay/internal/trust"
)

type trustCmd struct {
	Answer yesFlag `embed:""`
}

func (*trustCmd) Help() string {
	return `Editing .agentrelay/config.yaml changes nothing until you accept it here. This also records your PATH, registries, remotes, and the git settings that run programs.

Example:
  agentrelay trust`
}

func (c *trustCmd) Run(a *app) error {
	w, err := a.workspace()
	if err != nil {
		return err
	}
	if err := run.RequireOwner(w.State); err != nil {
		return err
	}
	old, err := trust.Load(w.State)
	if errors.Is(err, trust.ErrNotInstalled) {
		return err
	} else if err != nil {
		old = &trust.Record{} // a damaged record is replaced
	}
	text, err := config.Read(w.Main)
	if err != nil {
		return err
	}
	fresh, err := trust.Capture(a.ctx, w, text)
	if err != nil {
		return err
	}
	changes := trust.Changes(old, fresh)
	if changes == "" {
		a.Print("The config in force is already this one.")
		return fresh.Save()
	}
	a.Print("%s", changes)
	if err := c.Answer.confirm(a, "Put this in force?"); err != nil {
		return err
	}
	if err := fresh.Save(); err != nil {
		return err
	}
	a.Print("It is now in force.")
	return nil
}
