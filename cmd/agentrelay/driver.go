package main

import (
	"agentrelay/internal/session"
	"agentrelay/internal/state"
	"agentrelay/internal/trust"
	"agentrelay/internal/ui"
)

// driverCmd is [trust.DriverCommand].
type driverCmd struct {
	State state.Dir `arg:""`
	Text  command   `arg:"" passthrough:""`
}

func (c *driverCmd) Run(a *app) error {
	trusted, err := trust.Load(c.State)
	if err != nil {
		return err
	}
	dir, err := a.workingDir()
	if err != nil {
		return err
	}
	status, err := session.Driver(a.ctx, trusted, dir, c.Text[0], c.Text[1:])
	if err != nil {
		return err
	} else if status != 0 {
		a.Say("this git driver runs code from the workspace, so it ran confined; list what else it needs in isolation.readable")
	}
	return ui.Exit(status)
}
