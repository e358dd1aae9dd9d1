package trust

import (
	"context"
	"errors"
	"fmt"
	"os"

	"golang.org/x/sync/errgroup"

	"agentrelay/internal/config"
	"agentrelay/internal/environ"
	"agentrelay/internal/proc"
	"agentrelay/internal/shim"
	"agentrelay/internal/workspace"
)

// Capture makes a record from a config's text and the caller's surroundings,
// which must be the owner's. It is not in force until it is saved.
func Capture(ctx context.Context, w *workspace.Workspace, configText []byte) (*Record, error) {
	parsed, err := config.Parse(configText)
	if err != nil {
		return nil, err
	}
	r := &Record{
		ConfigText: string(configText), Config: parsed,
		Main: w.Main, CommonDir: w.CommonDir, Identity: Identify(w.CommonDir), Home: os.Getenv("HOME"),
		Restricted: proc.Restricted(), State: w.State,
	}
	var hostPath string
	hostPath, r.WorkPath = splitPath(os.Getenv("PATH"), w)
	r.Env = append(settings(os.Environ()), "PATH="+hostPath)
	var found bool
	if r.Git, found = shim.Real("git", hostPath); !found {
		return nil, errors.New("git is not on PATH; install git, then try again")
	}
	git, err := r.Repo(w.Main)
	if err != nil {
		return nil, err
	}
	var group errgroup.Group
	group.Go(func() error { return r.AcceptGitPrograms(ctx) })
	group.Go(func() (err error) { r.Remotes, err = remotes(ctx, git); return err })
	r.Registries = r.registries(ctx)
	if err := group.Wait(); err != nil {
		return nil, fmt.Errorf("reading the repository's settings: %w", err)
	}
	return r, nil
}

// Getenv returns a variable of the recorded environment.
func (r *Record) Getenv(name string) string { return environ.Get(r.Env, name) }
