package main

import (
	"agentrelay/internal/api"
	"agentrelay/internal/ui"
)

type checkpointsCmd struct {
	Output jsonFlag `embed:""`
}

func (*checkpointsCmd) Help() string {
	return `The newest is first. Each is checked against the stored evidence, since any commit can claim to be a checkpoint.

Example:
  agentrelay checkpoints`
}

func (c *checkpointsCmd) Run(a *app) error {
	d, err := a.desk()
	if err != nil {
		return err
	}
	list, err := api.Checkpoints.Call(a.ctx, d.State, d.Dir, api.None{}, nil)
	switch {
	case err != nil:
		return err
	case c.Output.JSON:
		return a.JSON(list)
	case len(list) == 0:
		a.Print("There are no checkpoints on this branch.")
	}
	for _, c := range list {
		proof := c.Tests.String()
		if !c.Verified {
			proof = "no evidence on this machine"
		}
		if c.Undone {
			proof += ", undone"
		}
		a.Print("%.8s  %s  %s  (%s)", c.Commit, c.Time.Local().Format(timeLayout), ui.Brief(c.Subject), proof)
	}
	return nil
}
