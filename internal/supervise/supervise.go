// Package supervise runs one process tree under the guards, the exec watch and
// isolation.
//
// Package isolate decides what the command sees, and package keeper starts it and
// ends its tree. This package stands on the owner's side of that: it relays the
// terminal and signals, and takes each exec to the daemon.
package supervise

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"

	"agentrelay/install"
	"agentrelay/internal/api"
	"agentrelay/internal/execwatch"
	"agentrelay/internal/isolate"
	"agentrelay/internal/keeper"
	"agentrelay/internal/realpath"
	"agentrelay/internal/run"
	"agentrelay/internal/shim"
	"agentrelay/internal/state"
	"agentrelay/internal/trust"
	"agentrelay/internal/ui"
)

// A Process is a command to supervise.
type Process struct {
	Argv []string
	Dir  string
	// Env is its environment, before the guards are added and secrets withheld.
	Env []string
	// Extra holds more NAME=VALUE entries. They are never withheld, and open nothing.
	Extra []string
	// WatchedEnv holds entries that are added only if the exec watch is in force.
	WatchedEnv []string
	Trusted    *trust.Record
	// Run is the run that it is part of. A run has one process at a time.
	Run run.Record

	// Stdin, Stdout and Stderr default to the caller's own.
	Stdin, Stdout, Stderr *os.File
	// Profile holds what the agent needs in a sandbox.
	Profile isolate.Profile
	// Spare, if set, saves a native sandbox some of its time to start.
	Spare *isolate.Spare
	// Starting, if set, hears what is in force before the command starts. If it
	// returns an error, the command does not.
	Starting func(isolate.Report) error

	// trial keeps it out of the journal.
	trial bool
}

// BeforeStart returns the process with a step that comes ahead of its Starting.
func (p Process) BeforeStart(step func(isolate.Report) error) Process {
	next := p.Starting
	p.Starting = func(report isolate.Report) error {
		if err := step(report); err != nil || next == nil {
			return err
		}
		return next(report)
	}
	return p
}

// An Outcome is how a process ended.
type Outcome struct {
	// Status is its exit status, as a shell would give it.
	Status    int
	Isolation isolate.Report
}

// Wait runs the process. When ctx ends, so does the process. Nothing of its tree
// is left afterwards.
func (p Process) Wait(ctx context.Context) (Outcome, error) {
	signals := keeper.Catch()
	defer signal.Stop(signals)
	spec, err := p.spec()
	if err != nil {
		return Outcome{}, err
	}
	box, err := isolate.Start(ctx, spec)
	if err != nil {
		return Outcome{}, err
	}
	terminal := newTerminal(box.Terminal, spec.Streams)
	var ending keeper.Ending
	if p.Starting != nil {
		err = p.Starting(box.Report)
	}
	if err == nil {
		ending, err = p.attend(ctx, box, terminal, signals)
	}
	box.Client.Close()
	terminal.close()
	box.Report.Discarded = ending.Discarded
	err = errors.Join(err, box.Close(context.WithoutCancel(ctx)))
	if box.Report.Blocked(false) != nil && !p.Run.Chore {
		p.tell(ctx, api.Confinement{Report: box.Report, Ended: true})
	}
	if ending.Breach != "" {
		err = errors.Join(err, fmt.Errorf("%s was replaced from outside, and %s isolation could not protect it again, so the run was ended; start it again",
			ui.Safe(ending.Breach), box.Report.Mode))
	}
	return Outcome{ending.Status, box.Report}, err
}

func (p Process) spec() (isolate.Spec, error) {
	dir := p.Trusted.State
	cwd, err := filepath.Abs(p.Dir)
	return isolate.Spec{
		Trusted: p.Trusted, Run: p.Run, Profile: p.Profile, Spare: p.Spare,
		Extra: p.Extra, WatchedEnv: p.WatchedEnv, Argv: p.Argv, Dir: realpath.Resolve(cwd),
		Env: slices.Concat(p.Env, shim.Exports(dir, p.Env),
			[]string{run.Var + "=" + dir.Run(p.Run.ID), state.HomeVar + "=" + filepath.Dir(string(dir))}),
		Streams: [3]*os.File{cmp.Or(p.Stdin, os.Stdin), cmp.Or(p.Stdout, os.Stdout), cmp.Or(p.Stderr, os.Stderr)},
		Create: func(ctx context.Context, c isolate.Container) error {
			missing, err := api.Contain.Call(ctx, dir, c, nil)
			if missing != "" {
				return isolate.NoEngine(missing)
			}
			return err
		},
	}, err
}

// attend runs the command, and sees to it until its tree has ended.
func (p Process) attend(ctx context.Context, box *isolate.Sandbox, terminal *terminal, signals <-chan os.Signal) (keeper.Ending, error) {
	defer context.AfterFunc(ctx, box.End)()
	done := make(chan struct{})
	defer close(done)
	go func() {
		const round = 100 * time.Millisecond
		var rounds <-chan time.Time
		if box.Isolated() {
			rounds = time.Tick(round)
		}
		for {
			select {
			case <-done:
				return
			case <-rounds:
				box.Tend()
			case sig := <-signals:
				// On the host, the keyboard's signals have reached the command already.
				if typed := fromKeyboard(sig); !typed || box.Isolated() {
					box.Signal(sig.(syscall.Signal), typed)
				}
			}
		}
	}()
	terminal.relay()
	dir := p.Trusted.State
	var telling sync.WaitGroup
	defer telling.Wait()
	return box.Run(keeper.Handler{
		Before: func(program string) { box.Catchup(readsGit(program)) },
		Judge:  execwatch.Guard(dir, p.Run.Door(dir), install.HooksDir(p.Trusted.CommonDir)),
		Watching: func(whyNot string) {
			box.Report.Unwatched = whyNot
			confinement := api.Confinement{Report: box.Report, Guarded: box.Guarded}
			telling.Go(func() { p.tell(ctx, confinement) })
		},
		Stopped: func() {
			if terminal.suspend() && box.Isolated() {
				box.Signal(syscall.SIGCONT, true)
			}
		},
	})
}

// tell has the daemon record a confinement. If it can't, the summary still says it.
func (p Process) tell(ctx context.Context, c api.Confinement) {
	if c.Run = p.Run.ID; !p.trial {
		_, _ = api.Confined.Call(ctx, p.Trusted.State, c, nil)
	}
}

// readsGit reports whether a program is git, or may have the daemon look at git.
func readsGit(path string) bool {
	return slices.Contains([]string{"git", "agentrelay", state.ShimName}, filepath.Base(path))
}
