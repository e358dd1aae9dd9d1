package main

import (
	"os"
	"strings"

	"agentrelay/internal/judge"
	"agentrelay/internal/ui"
)

type checkCmd struct {
	Command command `arg:"" passthrough:"" help:"The command, as one quoted string after --."`
}

func (c *checkCmd) Run(a *app) error {
	w, trusted, err := a.installed()
	if err != nil {
		return err
	}
	dir, err := a.workingDir()
	if err != nil {
		return err
	}
	request := judge.Request{Script: strings.Join(c.Command.words(), " "), Dir: dir, Env: os.Environ(), Tree: w.Root}
	if verdict := judge.New(trusted).Decide(a.ctx, request); verdict.Rule != "" {
		a.Print("%s", verdict.Message())
		return ui.No
	}
	a.Print("allow")
	return nil
}
