package main

import (
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"

	"agentrelay/internal/daemon"
	"agentrelay/internal/state"
	"agentrelay/internal/ui"
)

// daemonCmd is [api.DaemonCommand].
type daemonCmd struct {
	State state.Dir `arg:""`
}

func (c *daemonCmd) Run(a *app) error {
	ctx, stop := signal.NotifyContext(a.ctx, syscall.SIGTERM, syscall.SIGINT)
	defer stop()
	// Stderr is the null device. Copying it closes the starter's pipe.
	ready := func() { _ = unix.Dup2(2, 1) }
	if err := daemon.Serve(ctx, c.State, ready); err != nil {
		fmt.Fprintln(os.Stdout, err)
		return ui.No
	}
	return nil
}
