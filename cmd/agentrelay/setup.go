package main

import (
	"errors"

	"agentrelay/install"
	"agentrelay/internal/config"
	"agentrelay/internal/project"
	"agentrelay/internal/run"
	"agentrelay/internal/trust"
	"agentrelay/internal/workspace"
)

// setupCommands put AgentRelay into a workspace, check it and take it out.
type setupCommands struct {
	Install installCmd `cmd:"" help:"Install the shims, the git hooks and a starter config."`
}

type installCmd struct {
	Answer yesFlag `embed:""`
}

func (c *installCmd) Run(a *app) error {
	_, _, err := a.ready(c.Answer)
	return err
}

// ready is like [app.installed], but first installs whatever is missing.
func (a *app) ready(answer yesFlag) (*workspace.Workspace, *trust.Record, error) {
	w, trusted, err := a.installed()
	if w != nil {
		if err := run.RequireOwner(w.State); err != nil {
			return nil, nil, err
		}
	}
	if errors.Is(err, trust.ErrNotInstalled) {
		trusted, err = a.adopt(w, answer)
	}
	if err != nil {
		return nil, nil, err
	}
	_, err = install.Ensure(a.ctx, trusted)
	return w, trusted, err
}

// adopt puts a workspace's first config in force.
func (a *app) adopt(w *workspace.Workspace, answer yesFlag) (*trust.Record, error) {
	text, err := config.Read(w.Main)
	if err != nil {
		return nil, err
	}
	if text == nil {
		text = install.Starter(project.Detect(w.Main), config.UnsupervisedAsk)
		err = install.WriteStarter(w, text)
	} else {
		err = answer.confirm(a, string(text)+"\nPut this repository's config in force?")
	}
	if err != nil {
		return nil, err
	}
	trusted, err := trust.Capture(a.ctx, w, text)
	if err != nil {
		return nil, err
	}
	return trusted, trusted.Save()
}
