package main

import (
	"strings"

	"agentrelay/internal/api"
	"agentrelay/internal/gate"
	"agentrelay/internal/redact"
	"agentrelay/internal/unit"
)

type beginCmd struct {
	Output jsonFlag `embed:""`
	Name   []string `arg:"" optional:"" sep:"none" help:"What the unit is for. It becomes the checkpoint's message."`
}

func (*beginCmd) Help() string {
	return `All that is uncommitted now is yours, and no checkpoint will hold it. What changes from here to "agentrelay done" is the agent's. "agentrelay run" does both for you.

Example:
  agentrelay begin "Fix the login form"`
}

func (c *beginCmd) Run(a *app) error {
	d, err := a.desk()
	if err != nil {
		return err
	}
	begun, err := api.Begin.Call(a.ctx, d.State, d.Dir, unit.Opening{Name: redact.Own(strings.Join(c.Name, " "))}, nil)
	switch {
	case err != nil:
		return c.Output.answer(a, err)
	case c.Output.JSON:
		return a.JSON(begun)
	case begun.Resumed:
		a.Print("%q is still open, and keeps its baseline. End it with `agentrelay done`.", begun.Unit.Name)
	default:
		a.Print("Began %q. End it with `agentrelay done`.", begun.Unit.Name)
	}
	if len(begun.Owners) > 0 {
		a.Print("Yours, and kept out of its checkpoint: %s", gate.List(begun.Owners))
	}
	if len(begun.Unit.Unsaved) > 0 {
		a.Print("Too large to snapshot: %s", gate.List(begun.Unit.Unsaved))
	}
	return nil
}
