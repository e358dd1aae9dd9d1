package isolate

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"

	"agentrelay/install"
	"agentrelay/internal/egress"
	"agentrelay/internal/keeper"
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
	view *view

	tending sync.Mutex
	closed  bool
	guards  []guard
}

// maxGuards bounds the mounts on single files. Up to fewGuards are checked at each exec.
const maxGuards, fewGuards = 5000, 32

// A guard is a mount that falls off if the host replaces the file beneath it.
type guard struct {
	keeper.Mount
	was identity
	// missing is set if nothing was at its path at the last round.
	missing bool
}

// An identity changes when a file is replaced, even if its inode is used again.
type identity struct {
	inode    uint64
	modified int64
}

func identify(path string) identity {
	info, err := os.Lstat(path)
	if err != nil {
		return identity{}
	}
	id := identity{inode: info.Sys().(*syscall.Stat_t).Ino}
	if !info.IsDir() {
		id.modified = info.ModTime().UnixNano()
	}
	return id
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
	var streams [3]int
	for i, file := range spec.Streams {
		streams[i] = int(file.Fd())
	}
	b.Terminal, err = b.Prepare(plan, streams)
	return err
}

// Isolated reports whether the command runs in a sandbox.
func (b *Sandbox) Isolated() bool { return b.view != nil }

// Catchup brings the sandbox and the host up to date with each other: git's state
// on both sides, and the guards on files that the owner has replaced. Call it
// before each exec, and thoroughly before git and a few times a second.
func (b *Sandbox) Catchup(thorough bool) {
	if b.view == nil {
		return
	}
	b.tending.Lock()
	defer b.tending.Unlock()
	if b.closed {
		return
	}
	if thorough {
		b.view.git.Sync()
	} else {
		b.view.git.SyncChanged()
	}
	replaced := false
	for i := range b.guards {
		// What an owner's editor replaces is a file of their own.
		if g := &b.guards[i]; thorough || !g.Dir && !strings.HasPrefix(g.Path, "/etc/") && len(b.guards) <= fewGuards {
			now := identify(g.Path)
			replaced, g.was = replaced || now != g.was, now
		}
	}
	if replaced {
		b.Recheck()
	}
}

// Tend is the [Sandbox.Catchup] for a timer. It also fills the place of a protected
// file that the owner has removed, once that is clearly not an editor's save.
func (b *Sandbox) Tend() {
	b.tending.Lock()
	for i := range b.guards {
		g := &b.guards[i]
		missing := g.was == identity{} && (g.Kind == keeper.Protect || g.Kind == keeper.Cover && g.Text != "")
		if missing && g.missing && !b.closed {
			_, _ = b.view.placeholders.hold(g.Path, g.Dir, b.view.inTree(g.Path)) // tried again next round
		}
		g.missing = missing
	}
	b.tending.Unlock()
	b.Catchup(true)
}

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
	return err
}
