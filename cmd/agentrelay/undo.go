package main

import (
	"errors"

	"agentrelay/internal/api"
	"agentrelay/internal/checkpoint"
	"agentrelay/internal/session"
	"agentrelay/internal/ui"
	"agentrelay/internal/unit"
	"agentrelay/internal/words"
)

type undoCmd struct {
	Output jsonFlag `embed:""`
	Answer yesFlag  `embed:""`
	Redo   bool     `xor:"way" help:"Put back the checkpoint that was last undone."`
	Revert bool     `xor:"way" help:"Take it back with a new commit, on top of your own later ones."`
	Commit string   `arg:"" optional:"" help:"The checkpoint, on this branch or in an agent's worktree. The default is this branch's latest."`
}

func (*undoCmd) Help() string {
	return `Shows what would change, asks, and takes a snapshot first. Your own work stays, staged or not: it refuses rather than discard anything.

Examples:
  agentrelay undo
  agentrelay undo 3f2a91c0
  agentrelay undo --redo`
}

func (c *undoCmd) Run(a *app) error { return c.Output.answer(a, c.undo(a)) }

func (c *undoCmd) undo(a *app) error {
	d, err := a.desk()
	if err != nil {
		return err
	}
	redo := "agentrelay undo --redo"
	if c.Commit != "" {
		tree, holder, err := c.locate(a)
		if err != nil {
			return err
		} else if holder != tree {
			d.Dir, redo = holder, "agentrelay -C "+words.Quote(holder)+" undo --redo"
		}
	}
	r := unit.Reversal{Commit: c.Commit, Redo: c.Redo, Revert: c.Revert, Agreed: c.Answer.Yes}
	move, err := api.Undo.Call(a.ctx, d.State, d.Dir, r, nil)
	if err != nil {
		return err
	}
	heading, done := "to take back", "Undone. `"+redo+"` puts it back."
	if c.Redo {
		heading, done = "to put back", "Put back."
	}
	if preview(d, heading, move); !move.Applied {
		if err := c.Answer.confirm(a, "Go ahead?"); err != nil {
			return err
		}
		r.Seen = move
		if move, err = api.Undo.Call(a.ctx, d.State, d.Dir, r, nil); err != nil {
			return err
		}
	}
	if c.Output.JSON {
		return a.JSON(move)
	}
	a.Print("%s", done)
	return nil
}

// locate returns the root of the present tree, and of the one that holds the named checkpoint.
func (c *undoCmd) locate(a *app) (root, holder string, err error) {
	if c.Redo {
		return "", "", errors.New("--redo takes no checkpoint: it puts back the one that was last undone")
	}
	w, trusted, err := a.installed()
	if err != nil {
		return "", "", err
	}
	tree, err := unit.In(trusted, w.Root)
	if err != nil {
		return "", "", err
	}
	return w.Root, tree.Holder(a.ctx, c.Commit), nil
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
