package main

import (
	"errors"
	"fmt"
	"time"

	"agentrelay/internal/api"
	"agentrelay/internal/run"
	"agentrelay/internal/ui"
)

type allowCmd struct {
	Push allowPushCmd `cmd:"" help:"Let your next push through without a question."`
	Host allowHostCmd `cmd:"" help:"Open a host without changing the config."`
}

func (*allowCmd) Help() string {
	return `It needs a terminal, which an agent's commands don't have.

Example:
  agentrelay allow push`
}

// A span is the value of --for. It is 0 only if the flag is not given.
type span time.Duration

func (s *span) UnmarshalText(text []byte) error {
	length, err := time.ParseDuration(string(text))
	if err != nil || length <= 0 {
		return errors.New("give a time above zero in s, m or h, such as 30m or 48h")
	}
	*s = span(length)
	return nil
}

type allowPushCmd struct {
	For span `placeholder:"TIME" help:"Let every push through for this long, such as 30m or 8h."`
}

func (*allowPushCmd) Help() string {
	return `For a push that has no terminal to ask on, such as an editor's. It never applies to a supervised agent.

Example:
  agentrelay allow push --for 1h`
}

func (c *allowPushCmd) Run(a *app) error { return allow(a, api.AllowPush, time.Duration(c.For)) }

type allowHostCmd struct {
	Name string `arg:"" help:"A host, *.domain or host:port, as in network.allow."`
	For  span   `placeholder:"TIME" help:"How long, such as 30m. The default is until the runs in progress end, or an hour if there are none."`
}

func (*allowHostCmd) Help() string {
	return `It takes effect at once, also in a run in progress.

Example:
  agentrelay allow host docs.example.com --for 30m`
}

func (c *allowHostCmd) Run(a *app) error {
	return allow(a, api.AllowHost, api.HostRequest{Entry: c.Name, For: time.Duration(c.For)})
}

// allow asks the daemon for leave, if the caller is unsupervised and has a terminal.
func allow[Request any, Leave fmt.Stringer](a *app, method api.Method[Request, Leave], request Request) error {
	w, _, err := a.installed()
	if w != nil {
		// A confined process can't read the record, and should hear why.
		if err := run.RequireOwner(w.State); err != nil {
			return err
		}
	}
	if err != nil {
		return err
	}
	if !a.Interactive() {
		a.Say("refused: only the owner may allow this, and there is no terminal here. Run it from your own terminal.")
		return ui.No
	}
	leave, err := method.Call(a.ctx, w.State, request, nil)
	if err == nil {
		a.Print("Allowed %s.", leave)
	}
	return err
}
