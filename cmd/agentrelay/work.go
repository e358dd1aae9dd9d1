package main

import (
	"errors"
	"time"

	"agentrelay/internal/config"
	"agentrelay/internal/realpath"
	"agentrelay/internal/relocate"
	"agentrelay/internal/tasks"
	"agentrelay/internal/trust"
	"agentrelay/internal/work"
)

type workCmd struct {
	Answer    yesFlag       `embed:""`
	InPlace   bool          `help:"Work in this tree and on this branch, not in a new worktree."`
	Detach    bool          `help:"Go on in the background once the checks have passed."`
	Isolation config.Mode   `placeholder:"MODE" help:"auto, native, docker or off, in place of the config's isolation.mode."`
	Retry     bool          `xor:"again" help:"Read the list again, and take up every task that is not done."`
	Restart   bool          `xor:"again" help:"Read the list again, and do every task anew."`
	Silence   time.Duration `default:"30m" placeholder:"TIME" help:"Stop an agent that shows no progress for this long (30m; 0 is never)."`
	Tasks     string        `arg:"" help:"A Markdown checklist."`
	Agent     command       `arg:"" optional:"" passthrough:"partial" help:"The agent's command, after --. The default is the config's."`
}

func (*workCmd) Help() string {
	return `Gives each unchecked item to the agent, runs the gate, and commits what passes. A task that stays failed is parked on a branch of its own. After any interruption, the same command carries on. It exits 1 if anything needs your attention.

Examples:
  agentrelay work tasks.md
  agentrelay work --detach tasks.md -- codex -m gpt-5`
}

func (c *workCmd) Run(a *app) (err error) {
	o := work.Options{
		File: c.Tasks, Agent: c.Agent.words(), Isolation: c.Isolation, InPlace: c.InPlace, Retry: c.Retry, Restart: c.Restart, Silence: c.Silence,
		Ask: func(question string) error { return c.Answer.confirm(a, question) },
	}
	if c.Detach {
		if o.Ready, err = work.Detach(a.Terminal); o.Ready == nil || err != nil {
			return err
		}
	}
	if o.Dir, err = a.workingDir(); err != nil {
		return err
	}
	// A mistyped list installs nothing. Once installed, a night may carry on without its list.
	if w, _, err := a.installed(); errors.Is(err, trust.ErrNotInstalled) && relocate.Former(w) == nil {
		if _, err := tasks.Read(realpath.Abs(o.Dir, c.Tasks)); err != nil {
			return err
		}
	}
	w, trusted, err := a.ready(c.Answer)
	if err != nil {
		return err
	}
	o.Trusted, o.From = trusted, w.Root
	return work.Run(a.ctx, a.Terminal, o)
}
