package main

import (
	"errors"
	"time"

	"agentrelay/internal/api"
)

type allowHostCmd struct {
	Name string         `arg:"" help:"A host, *.domain or host:port, as in network.allow."`
	For  *time.Duration `placeholder:"TIME" help:"How long, such as 30m. The default is until the runs in progress end, or an hour if there are none."`
}

func (*allowHostCmd) Help() string {
	return `It takes effect at once, and leaves the config as it is.

Example:
  agentrelay allow host docs.example.com --for 30m`
}

func (c *allowHostCmd) Run(a *app) error {
	request := api.HostRequest{Entry: c.Name}
	if c.For != nil {
		if request.For = *c.For; request.For <= 0 {
			return errors.New("--for takes a time above zero, such as 30m")
		}
	}
	dir, err := a.ownerAtTerminal()
	if err != nil {
		return err
	}
	leave, err := api.AllowHost.Call(a.ctx, dir, request, nil)
	if err == nil {
		a.Print("Allowed %s.", leave)
	}
	return err
}
