package main

import (
	"strings"

	"agentrelay/internal/ui"
	"agentrelay/internal/unit"
)

type doneCmd struct {
	Output          jsonFlag `embed:""`
	Message         string   `short:"m" placeholder:"TEXT" help:"The checkpoint's message, in place of the unit's name."`
	AcceptLostTests bool     `help:"Accept that tests vanished or became skipped. Only the owner can."`
}

func (*doneCmd) Help() string {
	return `Runs the trusted validators, confined. If they pass, the agent's changes are committed, and yours stay as they were. Exits 1 if the unit is not done.

Example:
  agentrelay done -m "Fix the login form"`
}

func (c *doneCmd) Run(a *app) error {
	d, err := a.desk()
	if err != nil {
		return err
	}
	if a.OneStream() {
		d = d.Remembering()
	}
	outcome, err := d.Done(a.ctx, unit.Claim{Message: c.Message, AcceptLoss: c.AcceptLostTests}, !c.Output.JSON)
	if err != nil {
		return c.Output.answer(a, err)
	}
	if c.Output.JSON {
		err = a.JSON(outcome)
	} else {
		a.Print("%s", strings.Join(d.Summary(outcome), "\n"))
		if outcome.State == unit.Failed {
			a.Print("Nothing was committed. Put that right, then run `agentrelay done` again.")
		}
	}
	if err == nil && outcome.State != unit.Done {
		return ui.No
	}
	return err
}
