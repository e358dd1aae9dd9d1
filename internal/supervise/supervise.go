// Package supervise runs one process tree under the guards.
//
// The command is started by a keeper, a second agentrelay process that adopts
// whatever the command leaves behind. The keeper ends the whole tree when the
// command ends, and also when its own parent dies, even by SIGKILL.
package supervise

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"

	"agentrelay/internal/run"
	"agentrelay/internal/shim"
	"agentrelay/internal/trust"
)

// A Process is a command to supervise. It inherits the standard streams.
type Process struct {
	Argv []string
	Dir  string
	// Env is its environment, before the guards are added.
	Env     []string
	Trusted *trust.Record
	Run     run.Record
}

// relayed are the signals that are meant for the command, not for its supervisors.
var relayed = []os.Signal{syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGUSR1, syscall.SIGUSR2}

// Wait runs the process and returns its exit status, as a shell would give it.
// When ctx ends, so does the process. Nothing of its tree is left afterwards.
func (p Process) Wait(ctx context.Context) (int, error) {
	control, keepers, err := socketPair()
	if err != nil {
		return 0, err
	}
	defer control.Close()
	signals := catch(relayed)
	defer signal.Stop(signals)

	dir := p.Trusted.State
	keeper := exec.Command(dir.Program(), append([]string{KeepCommand, "--"}, p.Argv...)...)
	keeper.Dir, keeper.ExtraFiles = p.Dir, []*os.File{keepers}
	keeper.Env = slices.Concat(p.Env, shim.Exports(dir, p.Env), []string{run.Var + "=" + dir.Run(p.Run.ID)})
	keeper.Stdin, keeper.Stdout, keeper.Stderr = os.Stdin, os.Stdout, os.Stderr
	err = keeper.Start()
	_ = keepers.Close()
	if err != nil {
		return 0, fmt.Errorf("starting %s: %w", p.Argv[0], err)
	}
	ended := make(chan error, 1)
	go func() { ended <- keeper.Wait() }()
	for stop := ctx.Done(); ; {
		select {
		case <-stop:
			stop = nil
			_ = control.Close()
		case sig := <-signals:
			if !fromTerminal(sig) {
				_, _ = control.Write([]byte{byte(sig.(syscall.Signal))}) // fails once the keeper is gone
			}
		case err := <-ended:
			if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
				return 0, err
			}
			return exitStatus(keeper.ProcessState.Sys().(syscall.WaitStatus)), nil
		}
	}
}

// catch delivers signals to a channel. Those that this process was told to
// ignore, as by nohup, stay ignored for its children too.
func catch(signals []os.Signal) chan os.Signal {
	caught := make(chan os.Signal, len(signals))
	signal.Notify(caught, slices.DeleteFunc(slices.Clone(signals), signal.Ignored)...)
	return caught
}

// fromTerminal reports whether sig probably came from the keyboard, and so has
// reached the command already.
func fromTerminal(sig os.Signal) bool {
	if sig != syscall.SIGINT && sig != syscall.SIGQUIT {
		return false
	}
	tty, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer tty.Close()
	foreground, err := unix.IoctlGetInt(int(tty.Fd()), unix.TIOCGPGRP)
	return err == nil && foreground == syscall.Getpgrp()
}

func exitStatus(status syscall.WaitStatus) int {
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}

func socketPair() (ours, theirs *os.File, err error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, fmt.Errorf("making the keeper's socket: %w", err)
	}
	syscall.CloseOnExec(fds[0])
	syscall.CloseOnExec(fds[1])
	return os.NewFile(uintptr(fds[0]), "control"), os.NewFile(uintptr(fds[1]), "control"), nil
}
