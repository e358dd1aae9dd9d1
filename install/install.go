// Package install owns what AgentRelay puts on disk, and its exact removal.
//
// There are three places:
//
//   - The state folder gets the shims and a copy of the shim binary.
//   - The repository's git folder gets agentrelay/, with a hooks folder that git
//     is pointed to by one include at the end of the repository's config. The
//     owner's hooks and their core.hooksPath stay where they are, and are run
//     from ours.
//   - The main tree gets a starter config, if it has none, and from [AddAgent] an
//     agent's own hook.
//
// [Ensure] brings the first two up to date and [WriteStarter] writes the third.
// [Remove] takes all three back. No tracked file is edited, nor a hook that
// other repositories share.
//
// Other hook installers expect to own the folder that git uses. Those that set
// core.hooksPath lose to the include, and their hooks are run from ours. Those that
// read it are led to the owner's folder (see [folder.pinnedHooks]). What the rest
// write into ours is moved out at the next repair, which any hook can ask for, and
// meanwhile a renamed pre-push stops pushes (see [pushHook]).
package install

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/gofrs/flock"

	"agentrelay/internal/trust"
)

// Changes says what was done, or is to be done, one phrase for each.
type Changes []string

// A step is one change to the disk. Steps with nothing to tell the owner have no
// description.
type step struct {
	what string
	do   func() error
}

// A planner compares part of the disk with what should be there. It writes
// nothing, and returns no steps if all is well.
type planner func(context.Context, *trust.Record) ([]step, error)

// Ensure installs whatever is missing, displaced or out of date. When nothing is,
// it only reads a few small files: it starts no process and takes no lock.
func Ensure(ctx context.Context, r *trust.Record) (Changes, error) {
	return converge(ctx, r, planShims, planInterpreter, planDisplaced, planMoved, planHooks, planInclude, planAgents)
}

// EnsureHooks is [Ensure] for the git hooks alone.
func EnsureHooks(ctx context.Context, r *trust.Record) (Changes, error) {
	return converge(ctx, r, planDisplaced, planHooks, planInclude)
}

// Pending returns what [Ensure] would change outside the hooks folder, which follows
// the owner's hooks by itself at each commit and push.
func Pending(ctx context.Context, r *trust.Record) (Changes, error) {
	var changes Changes
	for _, plan := range []planner{planShims, planInclude} {
		steps, err := plan(ctx, r)
		if err != nil {
			return changes, err
		}
		for _, s := range steps {
			changes.add(s.what)
		}
	}
	return changes, nil
}

func (c *Changes) add(what string) {
	if what != "" && !slices.Contains(*c, what) {
		*c = append(*c, what)
	}
}

func converge(ctx context.Context, r *trust.Record, planners ...planner) (Changes, error) {
	behind := slices.ContainsFunc(planners, func(plan planner) bool {
		steps, err := plan(ctx, r)
		return err != nil || len(steps) > 0
	})
	if !behind {
		return nil, nil
	}
	if err := os.MkdirAll(string(r.State), 0o700); err != nil {
		return nil, fmt.Errorf("%w; set XDG_STATE_HOME to a folder that you can write", err)
	}
	lock := flock.New(r.State.Join("install.lock"))
	if err := lock.Lock(); err != nil {
		return nil, fmt.Errorf("locking the installation: %w", err)
	}
	defer lock.Close()
	var changes Changes
	// Git is pointed to our folder only once that runs the owner's hooks. This changes
	// its config, which the second round takes in.
	for _, plan := range slices.Repeat(planners, 2) {
		steps, err := plan(ctx, r)
		if err == nil {
			err = changes.apply(steps)
		}
		if err != nil {
			return changes, fmt.Errorf("installing in %s: %w", r.Main, err)
		}
	}
	return changes, nil
}

func (c *Changes) apply(steps []step) error {
	for _, s := range steps {
		if err := s.do(); err != nil {
			return err
		}
		c.add(s.what)
	}
	return nil
}
