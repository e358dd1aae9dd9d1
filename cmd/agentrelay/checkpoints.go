package main

import (
	"fmt"

	"agentrelay/internal/api"
	"agentrelay/internal/ui"
	"agentrelay/internal/unit"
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
	return printList(a, c.Output, api.Checkpoints, "There are no checkpoints on this branch.", func(c unit.Listed) string {
		proof := c.Tests.String()
		if !c.Verified {
			proof = "no evidence on this machine"
		}
		if c.Undone {
			proof += ", undone"
		}
		return fmt.Sprintf("%.8s  %s  %s  (%s)", c.Commit, c.Time.Local().Format(timeLayout), ui.Brief(c.Subject), proof)
	})
}
