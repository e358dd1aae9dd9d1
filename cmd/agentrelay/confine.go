package main

import (
	"errors"
	"os"

	"agentrelay/internal/run"
	"agentrelay/internal/session"
	"agentrelay/internal/state"
	"agentrelay/internal/trust"
	"agentrelay/internal/ui"
)

// confineCmd runs a chore of the daemon's, such as a validator, as an agent would
// be run. It passes on its own environment, folder and streams, and exits as the
// chore did. Killing it ends the chore's whole tree.
type confineCmd struct {
	State   state.Dir `required:""`
	Tree    string    `required:""`
	Parent  string
	Command command `arg:"" passthrough:""`
}

func (c *confineCmd) Run(a *app) error {
	trusted, err := trust.Load(c.State)
	if err != nil {
		return err
	}
	record := run.New(c.Tree)
	record.Chore, record.Parent = true, c.Parent
	s, err := session.Open(a.ctx, trusted, record, c.Command.words())
	if err != nil {
		return err
	}
	status, err := s.Supervise(c.Command.words(), a.dir, append(os.Environ(), "PATH="+trusted.WorkPath))
	if err = errors.Join(err, s.Close(a.ctx, status)); err != nil {
		return err
	}
	return ui.Exit(status)
}
