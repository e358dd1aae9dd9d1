package main

import (
	"errors"
	"time"

	"agentrelay/internal/api"
	"agentrelay/internal/run"
	"agentrelay/internal/state"
	"agentrelay/internal/ui"
)

type allowCmd struct {
	Push allowPushCmd `cmd:"" help:"Let your next push through without a question."`
	Host allowHostCmd `cmd:"" help:"Open a host without changing the config."`
}

type allowPushCmd struct {
	For *time.Duration `placeholder:"TIME" help:"Let every push through for this long, such as 30m or 8h."`
}

func (*allowPushCmd) Help() string {
	return `For a push that has no terminal to ask on, such as an editor's. It never applies to a supervised agent.

Example:
  agentrelay allow push --for 1h`
}

func (c *allowPushCmd) Run(a *app) error {
	var span time.Duration
	if c.For != nil {
		if span = *c.For; span <= 0 {
			return errors.New("--for takes a time above zero, such as 30m")
		}
	}
	dir, err := a.ownerAtTerminal()
	if err != nil {
		return err
	}
	leave, err := api.AllowPush.Call(a.ctx, dir, span, nil)
	if err == nil {
		a.Print("Allowed %s.", leave)
	}
	return err
}

// ownerAtTerminal returns the workspace's state folder, if the caller is unsupervised
// and has a terminal. An agent's tool calls have none.
func (a *app) ownerAtTerminal() (state.Dir, error) {
	w, _, err := a.installed()
	if w != nil {
		if err := run.RequireOwner(w.State); err != nil {
			return "", err
		}
	}
	if err != nil {
		return "", err
	}
	if !a.Interactive() {
		a.Say("refused: only the owner may allow this, and there is no terminal here. Run it from your own terminal.")
		return "", ui.No
	}
	return w.State, nil
}
