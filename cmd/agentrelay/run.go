package main

import (
	"errors"
	"os"

	"agentrelay/internal/config"
	"agentrelay/internal/isolate"
	"agentrelay/internal/run"
	"agentrelay/internal/session"
	"agentrelay/internal/supervise"
	"agentrelay/internal/ui"
)

type runCmd struct {
	Answer    yesFlag     `embed:""`
	Isolation config.Mode `placeholder:"MODE" help:"auto, native, docker or off, in place of the config's isolation.mode."`
	Agent     command     `arg:"" passthrough:"" help:"The agent's command and arguments, after --."`
}

func (*runCmd) Help() string {
	return `Installs what is missing, runs the program under the guards, and exits as it did.

Example:
  agentrelay run -- claude`
}

func (c *runCmd) Run(a *app) error {
	argv := c.Agent.words()
	if len(argv) == 0 {
		return errors.New("name the program to run, as in `agentrelay run -- claude`")
	}
	w, trusted, err := a.ready(c.Answer)
	if err != nil {
		return err
	}
	record, process := run.New(w.Root), supervise.Process{Argv: argv, Dir: a.dir, Env: os.Environ(), Starting: a.announce}
	record.Isolation = c.Isolation
	s, err := session.Open(a.ctx, trusted, record, argv)
	if err != nil {
		return err
	}
	status, err := s.Supervise(process)
	if closeErr := s.Close(a.ctx, status); closeErr != nil {
		a.Say("the end of this run is not in the journal: %v", closeErr)
	}
	if err != nil {
		return err
	}
	for _, line := range s.Summary() {
		a.Say("%s", line)
	}
	return ui.Exit(status)
}

// announce says what is in force, before the command starts.
func (a *app) announce(isolation isolate.Report) error {
	for _, line := range isolation.Opening() {
		a.Say("%s", line)
	}
	return nil
}
