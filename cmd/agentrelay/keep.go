package main

import (
	"agentrelay/internal/supervise"
	"agentrelay/internal/ui"
)

// keepCmd is [supervise.KeepCommand].
type keepCmd struct {
	Command command `arg:"" passthrough:""`
}

func (c *keepCmd) Run(a *app) error {
	status, err := supervise.Keep(c.Command.words())
	if err != nil {
		a.Say("%v", err)
	}
	return ui.Exit(status)
}
