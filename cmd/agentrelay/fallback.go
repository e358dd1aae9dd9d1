package main

import (
	"agentrelay/internal/daemon"
	"agentrelay/internal/state"
	"agentrelay/internal/wire"
)

// fallbackCmd is [shim.FallbackCommand].
type fallbackCmd struct {
	State state.Dir `arg:""`
}

func (c *fallbackCmd) Run(a *app) error {
	_, body, err := wire.ReadFrame(a.In)
	if err != nil {
		return err
	}
	request, err := wire.DecodeRequest(body)
	if err != nil {
		return err
	}
	verdict := daemon.Fallback(a.ctx, c.State, request)
	_, err = a.Out.Write(wire.AppendFrame(nil, wire.KindVerdict, verdict.Encode()))
	return err
}
