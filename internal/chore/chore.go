// Package chore runs a validator or a setup command as an agent would be run,
// since it executes the agent's code.
//
// The daemon's [Runner] starts the hidden command "agentrelay confine", which
// supervises the chore as a run of its own. The [Order] travels on its stdin, so
// that no secret shows in a process list, and no variable meant for the chore
// reaches a program on the host.
package chore

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"agentrelay/internal/exact"
	"agentrelay/internal/gate"
	"agentrelay/internal/state"
)

// Command is the hidden agentrelay command that carries out an [Order].
const Command = "confine"

// complaintFD is where that command says why it could not run the chore. A byte
// in the other direction lets the chore start.
const complaintFD = 3

// An Order says what to run.
type Order struct {
	State state.Dir `json:"state"`
	Tree  string    `json:"tree"`
	// Parent is the run that it serves, if any.
	Parent string   `json:"parent"`
	Argv   []string `json:"argv"`
	// Env, Secrets and Tools are as in [gate.Command].
	Env     []string `json:"env"`
	Secrets []string `json:"secrets"`
	Tools   string   `json:"tools"`

	// Await returns when the chore may start, or with an error if it never will.
	// [Serve] sets it.
	Await func() error `json:"-"`
}

// A Runner is the [gate.Runner] of a workspace.
type Runner struct {
	State state.Dir
	// Env is the trusted environment.
	Env []string
	// Parent is the run that its chores serve, if any.
	Parent string
}

// Run implements [gate.Runner].
func (r Runner) Run(ctx context.Context, c gate.Command) (int, error) {
	order, err := exact.Marshal(Order{State: r.State, Tree: c.Dir, Parent: r.Parent, Argv: c.Argv, Env: c.Env, Secrets: c.Secrets, Tools: c.Tools})
	if err != nil {
		return 0, err
	}
	complaints, theirs, err := socketPair()
	if err != nil {
		return 0, err
	}
	defer complaints.Close()

	cmd := exec.CommandContext(ctx, r.State.Program(), Command)
	cmd.Dir, cmd.Env = "/", r.Env
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = bytes.NewReader(order), c.Output, c.Output, []*os.File{theirs}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	// Closing the socket ends the chore's tree. So does the daemon's death.
	cmd.Cancel, cmd.WaitDelay = complaints.Close, 15*time.Second
	err = cmd.Start()
	_ = theirs.Close()
	if err != nil {
		return 0, err
	}
	over := make(chan struct{})
	defer close(over)
	go func() {
		select {
		case <-c.Ready:
			_, _ = complaints.Write([]byte{1}) // a command that has ended says why below
		case <-over:
		}
	}()
	complaint, _ := io.ReadAll(complaints)
	err = cmd.Wait()
	if _, exited := errors.AsType[*exec.ExitError](err); len(complaint) > 0 {
		return 0, errors.New(string(complaint))
	} else if err != nil && !exited {
		return 0, err
	}
	return cmd.ProcessState.ExitCode(), nil
}

// socketPair returns two ends, of which closing ours interrupts a read on it.
func socketPair() (ours, theirs *os.File, err error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, err
	}
	syscall.CloseOnExec(fds[0])
	syscall.CloseOnExec(fds[1])
	err = syscall.SetNonblock(fds[0], true)
	return os.NewFile(uintptr(fds[0]), "chore"), os.NewFile(uintptr(fds[1]), "chore"), err
}

// Serve is the other end of [Runner.Run]. It reads the order and hands it to
// run, whose context ends when the runner gives up or dies. It returns the
// status to exit with.
func Serve(ctx context.Context, run func(context.Context, Order) (int, error)) (int, error) {
	var order Order
	if data, err := io.ReadAll(os.Stdin); err != nil || exact.Unmarshal(data, &order) != nil || len(order.Argv) == 0 {
		return 0, fmt.Errorf("`agentrelay %s` is for the daemon's use; run the gate with `agentrelay done`", Command)
	}
	syscall.CloseOnExec(complaintFD)
	complaints := os.NewFile(complaintFD, "complaints")
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	ready := make(chan struct{})
	go func() {
		if _, err := complaints.Read(make([]byte, 1)); err == nil {
			close(ready)
			_, _ = io.Copy(io.Discard, complaints)
		}
		cancel()
	}()
	order.Await = func() error {
		select {
		case <-ready:
		case <-ctx.Done():
		}
		return ctx.Err()
	}
	order.Env = slices.DeleteFunc(order.Env, steersGuards)
	status, err := run(ctx, order)
	if err != nil {
		_, _ = complaints.WriteString(err.Error())
		status = 1
	}
	return status, nil
}

// steersGuards reports whether a variable would take a chore from under the shims.
func steersGuards(entry string) bool {
	name, _, _ := strings.Cut(entry, "=")
	return name == "PATH" || name == "BASH_ENV" || strings.HasPrefix(name, "AGENTRELAY_")
}

// Environ returns the chore's environment, before [Order.Env]: base without
// git's variables, and with search as its PATH.
func (o Order) Environ(base []string, search string) []string {
	env := slices.DeleteFunc(slices.Clone(base), func(entry string) bool {
		return strings.HasPrefix(entry, "GIT_") || strings.HasPrefix(entry, "PATH=")
	})
	return append(env, "PATH="+o.Tools+":"+search)
}
