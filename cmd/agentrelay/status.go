package main

import (
	"strings"

	"agentrelay/internal/status"
)

type statusCmd struct {
	Output jsonFlag `embed:""`
}

func (*statusCmd) Help() string {
	return `It starts the daemon if need be. "agentrelay doctor" goes further, and tries every hook.

Example:
  agentrelay status --json`
}

func (c *statusCmd) Run(a *app) error {
	w, trusted, err := a.installed()
	if err != nil {
		return err
	}
	s := status.Take(a.ctx, w, trusted)
	if c.Output.JSON {
		return a.JSON(s)
	}
	a.Print("%s", strings.Join(s.Lines(), "\n"))
	return nil
}
