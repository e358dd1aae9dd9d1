package main

import (
	"errors"
	"os"

	"agentrelay/internal/check"
	"agentrelay/internal/ui"
	"agentrelay/internal/words"
)

type checkCmd struct {
	jsonFlag
	Stdin   bool    `help:"Read JSON lines {\"cmd\", \"cwd\"}, and write {\"verdict\", \"rule\", \"reason\"} for each."`
	Command command `arg:"" optional:"" passthrough:"" help:"The command after --, as shell text in one pair of quotes."`
}

func (*checkCmd) Help() string {
	return `It shows the actions found, the rule that refuses one, and the config line that would change that. The exit status is 0 for allow and 1 for deny; with --stdin it is 0.

Example:
  agentrelay check -- 'make build && git push'`
}

func (c *checkCmd) Run(a *app) error {
	argv := c.Command.words()
	if c.Stdin == (len(argv) > 0) {
		return errors.New("give either a command, as in `agentrelay check -- 'git push'`, or --stdin")
	}
	w, err := a.workspace()
	if err != nil {
		return err
	}
	dir, err := a.workingDir()
	if err != nil {
		return err
	}
	checker, err := check.New(a.ctx, w, dir, os.Environ())
	if err != nil {
		return err
	}
	if checker.Note != "" {
		a.Say("%s", checker.Note)
	}
	if c.Stdin {
		return checker.Stream(a.ctx, a.In, a.Terminal)
	}
	text := argv[0]
	if len(argv) > 1 {
		text = words.Join(argv)
	}
	explanation := checker.Explain(a.ctx, text)
	if c.JSON {
		err = a.JSON(explanation)
	} else {
		a.Print("%s", explanation)
	}
	if err == nil && explanation.Refused() {
		return ui.No
	}
	return err
}
