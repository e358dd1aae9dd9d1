package isolate

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"agentrelay/install"
	"agentrelay/internal/egress"
	"agentrelay/internal/keeper"
	"agentrelay/internal/realpath"
	"agentrelay/internal/run"
	"agentrelay/internal/ui"
)

// A Sandbox is a keeper that is ready to run its command. Close it.
type Sandbox struct {
	*keeper.Client
	// Terminal is the other end of the command's own terminal, or -1. It is the caller's.
	Terminal int
	Report   Report
	// Guarded is nil on the host.
	Guarded *run.Guarded

	// view is nil on the host.
	view   *view
	folder string

	tending sync.Mutex
	closed  bool
	guards  []guard
}

// sandboxes counts those of this process, since a run may have one after another.
var sandboxes atomic.Int64

func (s *Spec) newSandbox(report Report) *Sandbox {
	s.folder = fmt.Sprintf("%s/sandbox-%d", realpath.Resolve(s.Trusted.State.Run(s.Run.ID)), sandboxes.Add(1))
	return &Sandbox{Report: report, Terminal: -1, folder: s.folder}
}

// plan works out the view and returns the keeper's plan for it.
func (b *Sandbox) plan(ctx context.Context, spec *Spec, setting keeper.Setting) (*keeper.Plan, error) {
	ownSystem := setting == keeper.Container && spec.Trusted.Config.Isolation.Image != ""
	var err error
	if b.view, err = newView(ctx, spec, ownSystem); err != nil {
		return nil, err
	}
	plan := &keeper.Plan{Setting: setting, Argv: spec.Argv, Dir: spec.Dir, Mounts: b.view.list(), OwnPath: ownSystem}
	if b.view.at(b.view.home).Kind == keeper.Temp {
		plan.Home = b.view.home
	}
	plan.Ports = egress.Ports(spec.Trusted.Allowed(spec.Run.ModelHosts))
	env := spec.withoutSecrets(&b.Report)
	plan.Env = b.view.environment(env)
	for _, m := range plan.Mounts {
		if m.Guards() {
			b.guards = append(b.guards, guard{Mount: m, was: identify(m.Path)})
		}
	}
	if len(b.guards) > maxGuards {
		return nil, fmt.Errorf("%d files are secret or protected, such as %s, and the limit is %d; "+
			"list their folder in guards.forbid_path, or them in guards.allow_path", len(b.guards), ui.Safe(b.guards[len(b.guards)/2].Path), maxGuards)
	}
	b.Guarded = &run.Guarded{Settings: spec.Profile.Settings, Repositories: b.view.nested}
	b.Report.describe(b.view)
	return plan, nil
}

func (b *Sandbox) prepare(spec *Spec, plan *keeper.Plan) (err error) {
	plan.State, plan.HooksDir = spec.Trusted.State, install.HooksDir(spec.Trusted.CommonDir)
	plan.Env = lastWins(slices.Concat(plan.Env, spec.Extra))
	plan.WatchedEnv = spec.WatchedEnv
	var streams [3]int
	for i, file := range spec.Streams {
		streams[i] = int(file.Fd())
	}
	b.Terminal, err = b.Prepare(plan, streams)
	return err
}

// Isolated reports whether the command runs in a sandbox.
func (b *Sandbox) Isolated() bool { return b.view != nil }

// Close ends the keeper, brings out what git did last, and completes the report.
func (b *Sandbox) Close(ctx context.Context) (err error) {
	if b.Client != nil {
		b.Client.Close()
	}
	b.tending.Lock()
	defer b.tending.Unlock()
	if b.closed = true; b.view != nil {
		b.Report.GitSettings, err = b.view.close(ctx)
	}
	go os.RemoveAll(b.folder) // what is left goes with the run's folder
	return err
}
