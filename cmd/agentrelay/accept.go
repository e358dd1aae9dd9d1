package main

import (
	"os"

	"agentrelay/internal/run"
	"agentrelay/internal/session"
	"agentrelay/internal/ui"
	"agentrelay/internal/unit"
)

type acceptCmd struct {
	Output jsonFlag `embed:""`
	Answer yesFlag  `embed:""`
	Branch string   `arg:"" optional:"" help:"The agent's branch, if several have checkpoints."`
}

func (*acceptCmd) Help() string {
	return `Each checkpoint keeps its tree and its evidence, and is signed if you sign your commits. The worktree is removed if nothing else is in it. On a terminal it asks first.

Example:
  agentrelay accept agent/claude`
}

func (c *acceptCmd) Run(a *app) error {
	w, trusted, err := a.installed()
	if err != nil {
		return err
	}
	if err := run.RequireOwner(w.State); err != nil {
		return err
	}
	tree, err := unit.In(trusted, w.Root)
	if err != nil {
		return err
	}
	accepted, err := tree.Accept(a.ctx, c.Branch, os.Environ(), func(plan *unit.Accepted) error {
		preview(session.Desk{Terminal: a.Terminal}, "to bring in from "+plan.Branch, plan.Move)
		if !a.Interactive() {
			return nil // it discards nothing
		}
		return c.Answer.confirm(a, "Go ahead?")
	})
	switch {
	case err != nil:
		return c.Output.answer(a, err)
	case c.Output.JSON:
		return a.JSON(accepted)
	case accepted.Signed:
		a.Print("Accepted and signed %s from %s.", ui.Count(len(accepted.Checkpoints), "checkpoint"), accepted.Branch)
	default:
		a.Print("Accepted %s from %s.", ui.Count(len(accepted.Checkpoints), "checkpoint"), accepted.Branch)
	}
	if accepted.Kept != "" {
		a.Print("Its worktree stays, as it holds more: %s", accepted.Kept)
	}
	return nil
}
