package main

import (
	"agentrelay/internal/doctor"
	"agentrelay/internal/ui"
)

type doctorCmd struct {
	Output jsonFlag `embed:""`
}

func (*doctorCmd) Help() string {
	return `Fires each git hook and shim with a harmless command. It repairs nothing, and exits 1 if something needs attention.

Example:
  agentrelay doctor`
}

func (c *doctorCmd) Run(a *app) error {
	w, err := a.workspace()
	if err != nil {
		return err
	}
	report := doctor.Examine(a.ctx, w)
	if c.Output.JSON {
		err = a.JSON(report)
	} else {
		for _, finding := range report.Findings {
			printFinding(a, finding)
		}
	}
	if err == nil && !report.OK {
		return ui.No
	}
	return err
}

func printFinding(a *app, f doctor.Finding) {
	if f.OK {
		a.Print("ok    %-16s %s", f.Name, ui.Safe(f.Detail))
	} else {
		a.Print("FAIL  %-16s %s\n      %-16s fix: %s", f.Name, ui.Safe(f.Detail), "", f.Fix)
	}
}
