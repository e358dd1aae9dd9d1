package main

import (
	"fmt"

	"agentrelay/internal/api"
	"agentrelay/internal/ui"
)

type snapshotsCmd struct {
	Output jsonFlag `embed:""`
}

func (*snapshotsCmd) Help() string {
	return `A snapshot is taken when a unit begins, and before any command that would delete or discard files. The newest is first. "agentrelay restore" brings one back.

Example:
  agentrelay snapshots`
}

func (c *snapshotsCmd) Run(a *app) error {
	d, err := a.desk()
	if err != nil {
		return err
	}
	list, err := api.Snapshots.Call(a.ctx, d.State, d.Dir, api.None{}, nil)
	switch {
	case err != nil:
		return err
	case c.Output.JSON:
		return a.JSON(list)
	case len(list) == 0:
		a.Print("There are no snapshots of this tree.")
	}
	for _, s := range list {
		unsaved := ""
		if s.Unsaved > 0 {
			unsaved = fmt.Sprintf("  (%d not saved)", s.Unsaved)
		}
		a.Print("%4s  %s  %-9s  %s%s", s.ID, s.Time.Local().Format(timeLayout), ui.Count(s.Count, "file"), ui.Brief(s.Reason), unsaved)
	}
	return nil
}
