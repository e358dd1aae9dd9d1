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
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"agentrelay/internal/exact"
	"agentrelay/internal/gate"
	"agentrelay/internal/state"
)

// Command is the hidden agentrelay command that carries out an [Order].
const Command = "confine"

// socketFD is where that command is told, by one byte, that the chore may start, and
// where it sends its [answer].
const socketFD = 3

// An answer says how a chore ended, or why it could not run.
type answer struct {
	Status int    `json:"status"`
	Error  string `json:"error,omitempty"`
}

// patience is how long the command may take to leave, once it should.
const patience = 15 * time.Second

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
	// Ended lets the runner go on, once nothing of the chore is left. Only its first
	// call counts. [Serve] sets both.
	Await func() error                `json:"-"`
	Ended func(status int, err error) `json:"-"`
}

// A Runner is the [gate.Runner] of a workspace.
type Runner struct {
	State state.Dir
	// Env is the trusted environment.
	Env []string
	// Parent is the run that its chores serve, if any.
	Parent string
	// Tidying counts the commands that have yet to exit. They do so after their chore.
	Tidying *sync.WaitGroup
}

// Run implements [gate.Runner].
func (r Runner) Run(ctx context.Context, c gate.Command) (int, error) {
	order, err := exact.Marshal(Order{State: r.State, Tree: c.Dir, Parent: r.Parent, Argv: c.Argv, Env: c.Env, Secrets: c.Secrets, Tools: c.Tools})
	if err != nil {
		return 0, err
	}
	socket, theirs, err := socketPair()
	if err != nil {
		return 0, err
	}
	defer socket.Close()
	output, writer, err := os.Pipe()
	if err != nil {
		return 0, errors.Join(err, theirs.Close())
	}
	defer output.Close()

	cmd := exec.CommandContext(ctx, r.State.Program(), Command)
	cmd.Dir, cmd.Env = "/", r.Env
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = bytes.NewReader(order), writer, writer, []*os.File{theirs}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	// Closing the socket ends the chore's tree. So does the daemon's death.
	cmd.Cancel, cmd.WaitDelay = socket.Close, patience
	err = cmd.Start()
	_, _ = theirs.Close(), writer.Close()
	if err != nil {
		return 0, err
	}
	var copying sync.WaitGroup
	copying.Go(func() { _, _ = io.Copy(c.Output, output) })
	defer func() {
		_ = output.SetReadDeadline(time.Now().Add(patience)) // a pipe can have one
		copying.Wait()
	}()

	a, err := converse(socket, c.Ready)
	if err != nil { // it was told to give up, or it crashed
		return 0, fmt.Errorf("its supervisor ended early: %w", cmp.Or(cmd.Wait(), err))
	}
	r.Tidying.Go(func() { _ = cmd.Wait() }) // the daemon clears up after one that fails
	if a.Error != "" {
		return 0, errors.New(a.Error)
	}
	return a.Status, nil
}

// converse lets the chore start once it is ready, and waits for the answer.
func converse(socket *os.File, ready <-chan struct{}) (a answer, err error) {
	over := make(chan struct{})
	defer close(over)
	go func() {
		select {
		case <-ready:
			_, _ = socket.Write([]byte{1}) // a command that has ended says why below
		case <-over:
		}
	}()
	err = json.NewDecoder(socket).Decode(&a)
	return a, err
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
	syscall.CloseOnExec(socketFD)
	socket := os.NewFile(socketFD, "runner")
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	ready := make(chan struct{})
	go func() {
		if _, err := socket.Read(make([]byte, 1)); err == nil {
			close(ready)
			_, _ = io.Copy(io.Discard, socket)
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
	var once sync.Once
	order.Ended = func(status int, err error) { once.Do(func() { reply(socket, status, err) }) }
	order.Env = slices.DeleteFunc(order.Env, steersGuards)
	status, err := run(ctx, order)
	order.Ended(status, err)
	return status, nil
}

// reply ends the output and sends the answer. A runner that has gone needs neither.
func reply(socket *os.File, status int, err error) {
	if null, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0); err == nil {
		_, _, _ = unix.Dup2(int(null.Fd()), syscall.Stdout), unix.Dup2(int(null.Fd()), syscall.Stderr), null.Close()
	}
	a := answer{Status: status}
	if err != nil {
		a.Error = err.Error()
	}
	_ = json.NewEncoder(socket).Encode(a)
}

// steersGuards reports whether a variable would take a chore from under the shims.
func steersGuards(entry string) bool {
	name, _, _ := strings.Cut(entry, "=")
	return name == "PATH" || name == "BASH_ENV" || strings.HasPrefix(name, "AGENTRELAY_")
}

// Environ returns a chore's environment, before [Order.Env]: base without
// git's variables, and with search as its PATH.
func Environ(base []string, search string) []string {
	env := slices.DeleteFunc(slices.Clone(base), func(entry string) bool {
		return strings.HasPrefix(entry, "GIT_") || strings.HasPrefix(entry, "PATH=")
	})
	return append(env, "PATH="+search)
}
