package main

import (
	"strings"

	"agentrelay/internal/config"
	"agentrelay/internal/trust"
)

type installCmd struct {
	Answer yesFlag `embed:""`
}

func (*installCmd) Help() string {
	return `Your own git hooks keep running, and no tracked file changes. Run it again at any time to repair what is missing.

With --yes, a config that came with the repository is accepted, and a starter config keeps 'unsupervised_push: ask'.

Example:
  agentrelay install`
}

func (c *installCmd) Run(a *app) error {
	s, err := a.setUp(c.Answer, !c.Answer.Yes && a.Interactive())
	switch {
	case err != nil:
		return err
	case s.first:
		a.Print("Installed AgentRelay in %s.", s.Main)
		describeInstall(a, s.trusted)
	case len(s.changes) > 0:
		a.Print("Brought up to date:\n  %s", strings.Join(s.changes, "\n  "))
	default:
		a.Print("AgentRelay is already installed in %s. Nothing changed.", s.Main)
	}
	if !s.trusted.Edited() {
		a.Print("\nNext: agentrelay run -- %s", s.trusted.Config.Agent)
		return nil
	}
	text, err := config.Read(s.Main)
	if err == nil {
		_, err = config.Parse(text)
	}
	if err == nil {
		a.Print("%s has an edit that is not in force.\n\nNext: agentrelay trust", config.File)
	}
	return err
}

func describeInstall(a *app, trusted *trust.Record) {
	a.Print("  config  %s", config.File)
	for _, validator := range trusted.Config.Validators {
		a.Print("  tests   %s", validator.Run)
	}
	if len(trusted.Config.Validators) == 0 {
		a.Print("  tests   none: name your test command in the config, then run `agentrelay trust`")
	}
	if trusted.Config.Setup != "" {
		a.Print("  setup   %s", trusted.Config.Setup)
	}
	a.Print("  hooks   pre-push and pre-commit; your own keep running")
	a.Print("  shims   %s", trusted.State.Shims())
	if trusted.Config.Guards.UnsupervisedPush == config.UnsupervisedAsk {
		a.Print("Your own pushes now ask first. Before one from an editor, run `agentrelay allow push`.")
	}
}
