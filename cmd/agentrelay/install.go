package main

import (
	"os"
	"strings"

	"agentrelay/install"
	"agentrelay/internal/agent"
	"agentrelay/internal/config"
	"agentrelay/internal/trust"
)

type installCmd struct {
	Answer yesFlag  `embed:""`
	Agent  []string `placeholder:"NAME" help:"Also attach this agent's own hook for good, for editors and starts without run: claude, codex, gemini, opencode or copilot."`
}

func (*installCmd) Help() string {
	return `Your own git hooks keep running, and no tracked file changes. Run it again at any time to repair what is missing.

With --yes, a config that came with the repository is accepted, and a starter config keeps "unsupervised_push: ask".

Example:
  agentrelay install --agent claude`
}

func (c *installCmd) Run(a *app) error {
	var profiles []*agent.Profile
	for _, name := range c.Agent {
		profile, err := agent.Find(name)
		if err != nil {
			return err
		}
		profiles = append(profiles, profile)
	}
	s, err := a.setUp(c.Answer, !c.Answer.Yes && a.Interactive())
	switch {
	case err != nil:
		return err
	case s.first:
		a.Print("Installed AgentRelay in %s.", s.Main)
		describeInstall(a, s.trusted)
	case len(s.changes) > 0:
		a.Print("Brought up to date:\n  %s", strings.Join(s.changes, "\n  "))
	case profiles == nil:
		a.Print("AgentRelay is already installed in %s. Nothing changed.", s.Main)
	}
	for _, profile := range profiles {
		if err := installAgent(a, s, profile); err != nil {
			return err
		}
	}
	if !s.trusted.Edited() {
		a.Print("\nNext: agentrelay run -- %s", s.trusted.Config.Agent)
		return nil
	}
	if err := config.Check(s.Main); err != nil {
		return err
	}
	a.Print("%s has an edit that is not in force.\n\nNext: agentrelay trust", config.File)
	return nil
}

func installAgent(a *app, s setup, p *agent.Profile) error {
	changes, err := install.AddAgent(a.ctx, s.Workspace, s.trusted, p)
	switch {
	case err != nil:
		return err
	case len(changes) == 0:
		a.Print("%s already has the hook, in %s.", p.Title, p.HookFile)
	default:
		a.Print("%s now runs the hook, from %s, which is kept out of git.", p.Title, p.HookFile)
	}
	if p.Approval != "" {
		a.Print("To put it in force, %s.", p.Approval)
	}
	for _, obstacle := range p.Obstacles(agent.Owner{Env: os.Environ(), Dir: s.Main}) {
		a.Say("warning: the hook can't fire, because %s", obstacle)
	}
	return nil
}

func describeInstall(a *app, trusted *trust.Record) {
	a.Print("  config  %s", config.File)
	for _, validator := range trusted.Config.Validators {
		a.Print("  tests   %s", validator.Run)
	}
	if trusted.Config.Setup != "" {
		a.Print("  setup   %s", trusted.Config.Setup)
	}
	a.Print("  hooks   pre-push and pre-commit; your own keep running")
	a.Print("  shims   %s", trusted.State.Shims())
	for _, note := range firstNotes(trusted) {
		a.Print("Note: %s.", note)
	}
}
