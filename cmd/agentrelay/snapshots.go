package main

import (
	"fmt"

	"agentrelay/internal/api"
	"agentrelay/internal/snapshot"
	"agentrelay/internal/ui"
)

type snapshotsCmd struct {
	Output jsonFlag `embed:""`
}

func (*snapshotsCmd) Help() string {
	return `A snapshot is taken when a unit begins, and before any command that would delete or discard files. Secrets and very large files are not saved. The newest is first. "agentrelay restore" brings one back.

Example:
  agentrelay snapshots`
}

func (c *snapshotsCmd) Run(a *app) error {
	return printList(a, c.Output, api.Snapshots, "There are no snapshots of this tree.", func(s snapshot.Summary) string {
		files, unsaved := ui.Count(s.Count, "file"), ""
		if s.Count+s.Unsaved == 0 {
			files = "no edits"
		}
		if s.Unsaved > 0 {
			unsaved = fmt.Sprintf("  (%d not saved)", s.Unsaved)
		}
		return fmt.Sprintf("%4s  %s  %-9s  %s%s", s.ID, s.Time.Local().Format(timeLayout), files, ui.Brief(s.Reason), unsaved)
	})
}
