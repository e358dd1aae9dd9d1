package main

import (
	"agentrelay/internal/chore"
	"agentrelay/internal/session"
	"agentrelay/internal/ui"
)

// confineCmd is [chore.Command].
type confineCmd struct{}

func (*confineCmd) Run(a *app) error {
	status, err := chore.Serve(a.ctx, session.Chore)
	if err != nil {
		return err
	}
	return ui.Exit(status)
}
