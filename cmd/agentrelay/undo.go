package main

import (
	"agentrelay/internal/api"
	"agentrelay/internal/checkpoint"
	"agentrelay/internal/session"
	"agentrelay/internal/ui"
	"agentrelay/internal/unit"
)

type undoCmd struct {
	Output jsonFlag `embed:""`
	Answer yesFlag  `embed:""`
	Redo   bool     `xor:"way" help:"Put back the checkpoint that was last undone."`
	Revert bool     `xor:"way" help:"Take it back with a new commit, on top of your own later ones."`
}

func (*undoCmd) Help() string {
	return `Shows what would change, asks, and takes a snapshot first. Your own work stays, staged or not: it refuses rather than discard anything.

Examples:
  agentrelay undo
  agentrelay undo --redo`
}

func (c *undoCmd) Run(a *app) error { return c.Output.answer(a, c.undo(a)) }

func (c *undoCmd) undo(a *app) error {
	d, err := a.desk()
	if err != nil {
		return err
	}
	r := unit.Reversal{Redo: c.Redo, Revert: c.Revert}
	if r.Seen, err = api.Undo.Call(a.ctx, d.State, d.Dir, r, nil); err != nil {
		return err
	}
	heading, done := "to take back", "Undone. `agentrelay undo --redo` puts it back."
	if c.Redo {
		heading, done = "to put back", "Put back."
	}
	preview(d, heading, r.Seen)
	if err := c.Answer.confirm(a, "Go ahead?"); err != nil {
		return err
	}
	move, err := api.Undo.Call(a.ctx, d.State, d.Dir, r, nil)
	if err != nil {
		return err
	} else if c.Output.JSON {
		return a.JSON(move)
	}
	a.Print("%s", done)
	return nil
}

// preview shows a move of the branch before it is made.
func preview(d session.Desk, heading string, m *checkpoint.Move) {
	var titles []string
	for _, c := range m.Checkpoints {
		titles = append(titles, c.Commit[:8]+" "+ui.Brief(c.Subject))
	}
	d.List(heading, titles)
	d.List("files that change", m.Files)
	d.List("your uncommitted changes stay in", m.Shared)
	if m.Revert || m.Merge {
		d.Say("this takes a new commit")
	}
}
