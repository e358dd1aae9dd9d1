package main

import (
	"agentrelay/internal/api"
	"agentrelay/internal/session"
	"agentrelay/internal/ui"
	"agentrelay/internal/unit"
)

// unitCommands gate, record and take back an agent's work.
type unitCommands struct {
	Begin       beginCmd       `cmd:"" help:"Start a unit of work."`
	Done        doneCmd        `cmd:"" help:"Run the gate, and checkpoint if it passes."`
	Checkpoints checkpointsCmd `cmd:"" help:"List this branch's checkpoints."`
	Undo        undoCmd        `cmd:"" help:"Take back the latest checkpoint."`
	Snapshots   snapshotsCmd   `cmd:"" help:"List what was saved before it could be lost."`
	Restore     restoreCmd     `cmd:"" help:"Bring files back from a snapshot."`
	Accept      acceptCmd      `cmd:"" help:"Bring a worktree's checkpoints onto your branch."`
}

// desk is where the -C folder's tree is dealt with.
func (a *app) desk() (session.Desk, error) {
	w, err := a.workspace()
	if err != nil {
		return session.Desk{}, err
	}
	return session.Desk{Terminal: a.Terminal, State: w.State, Dir: w.Root}, nil
}

// answer turns an error that is a no into exit status 1.
func (f jsonFlag) answer(a *app, err error) error {
	if !unit.Refused(err) {
		return err
	}
	if a.Say("%v", err); f.JSON {
		_ = a.JSON(struct {
			Refused string `json:"refused"`
		}{err.Error()})
	}
	return ui.No
}

// timeLayout is how listings show a time.
const timeLayout = "2006-01-02 15:04"

// printList asks the daemon for a list, and prints a line for each entry, or none.
func printList[T any](a *app, f jsonFlag, method api.TreeMethod[api.None, []T], none string, line func(T) string) error {
	d, err := a.desk()
	if err != nil {
		return err
	}
	list, err := method.Call(a.ctx, d.State, d.Dir, api.None{}, nil)
	switch {
	case err != nil:
		return err
	case f.JSON:
		return a.JSON(list)
	case len(list) == 0:
		a.Print("%s", none)
	}
	for _, entry := range list {
		a.Print("%s", line(entry))
	}
	return nil
}
