package main

import (
	"errors"
	"path/filepath"
	"strings"

	"agentrelay/internal/api"
	"agentrelay/internal/gate"
	"agentrelay/internal/run"
	"agentrelay/internal/trust"
	"agentrelay/internal/ui"
	"agentrelay/internal/unit"
	"agentrelay/internal/workspace"
)

type restoreCmd struct {
	Output jsonFlag `embed:""`
	Yes    bool     `short:"y" hidden:"" help:"Accepted for scripts: restore asks nothing."`
	Git    bool     `help:"Bring back the commits and branches that existed when a unit began, even if .git was deleted."`
	Words  []string `arg:"" optional:"" sep:"none" name:"id-and-paths" help:"A snapshot's number, then files or folders. The default is the latest snapshot that has them."`
}

func (*restoreCmd) Help() string {
	return `Any file that is in the way is saved first, in a new snapshot. No branch moves. Write a file whose name is a number as ./7.

Examples:
  agentrelay restore
  agentrelay restore src/login.go
  agentrelay restore 12 src`
}

func (c *restoreCmd) Run(a *app) error {
	dir, err := a.workingDir()
	if err != nil {
		return err
	}
	var r unit.Restoration
	for i, word := range c.Words {
		switch {
		case i == 0 && word != "" && strings.Trim(word, "0123456789") == "":
			r.ID = word
		case filepath.IsAbs(word):
			r.Paths = append(r.Paths, word)
		default:
			r.Paths = append(r.Paths, filepath.Join(dir, word))
		}
	}
	if c.Git {
		return c.Output.answer(a, c.recover(a, dir, r))
	}
	return c.Output.answer(a, c.restore(a, r))
}

func (c *restoreCmd) restore(a *app, r unit.Restoration) error {
	d, err := a.desk()
	if err != nil {
		return err
	}
	restored, err := api.Restore.Call(a.ctx, d.State, d.Dir, r, nil)
	switch {
	case err != nil:
		return err
	case c.Output.JSON:
		return a.JSON(restored)
	case len(restored.Files)+len(restored.Staged) == 0:
		a.Print("Nothing changed: snapshot %s matches the %s on disk.", restored.From, ui.Count(restored.Unchanged, "file"))
	case len(restored.Files) > 0:
		a.Print("Restored from snapshot %s: %s", restored.From, gate.List(restored.Files))
	}
	if len(restored.Staged) > 0 {
		a.Print("Staged again: %s", gate.List(restored.Staged))
	}
	if restored.Saved != "" {
		a.Print("What it overwrote is in snapshot %s.", restored.Saved)
	}
	for _, skipped := range restored.Skipped {
		a.Print("Not in the snapshot: %s (%s)", ui.Safe(string(skipped.Path)), skipped.Reason)
	}
	if len(restored.Skipped) > 0 && len(restored.Files)+len(restored.Staged)+restored.Unchanged == 0 {
		return ui.No
	}
	return nil
}

// recover needs no daemon, and no .git.
func (c *restoreCmd) recover(a *app, dir string, r unit.Restoration) error {
	if len(r.Paths) > 0 {
		return errors.New("--git takes a snapshot's number, and no paths")
	}
	w, err := workspace.FindInstalled(dir)
	if err != nil {
		return err
	}
	if err := run.RequireOwner(w.State); err != nil {
		return err
	}
	trusted, err := trust.Load(w.State)
	if err != nil {
		return err
	}
	tree, err := unit.In(trusted, w.Root)
	if err != nil {
		return err
	}
	recovered, err := tree.Recover(a.ctx, r.ID)
	switch {
	case err != nil:
		return err
	case c.Output.JSON:
		return a.JSON(recovered)
	case recovered.Rebuilt:
		a.Print("Rebuilt .git from snapshot %s, with %s. Add its remotes again, then run `agentrelay install` for the hooks.", recovered.From, ui.Count(recovered.Refs, "ref"))
	default:
		a.Print("Put the %s of snapshot %s under %s.", ui.Count(recovered.Refs, "ref"), recovered.From, recovered.Prefix)
	}
	return nil
}
