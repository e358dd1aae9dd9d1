// Package isolate confines a command to its workspace.
//
// A [Spec] says what is to run. From it and the trusted config, the package works
// out one view: the tree and the other writable folders, what is read-only or
// hidden even there, the toolchains, the private caches, the environment. Each back
// end is made from that view:
//
//   - native: user, mount, PID, network and IPC namespaces, with no root.
//   - docker: a container that the daemon creates and reaps.
//
// Where mode "auto" finds neither, the command runs on the host, within a Landlock
// write boundary if the kernel has one. The [Report] calls that not isolated.
package isolate

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"agentrelay/internal/config"
	"agentrelay/internal/environ"
	"agentrelay/internal/keeper"
	"agentrelay/internal/realpath"
	"agentrelay/internal/run"
	"agentrelay/internal/trust"
)

// A Spec describes a command to confine.
type Spec struct {
	Trusted *trust.Record
	// Run must have its folder and its door.
	Run run.Record

	Argv []string
	// Dir is absolute and in the run's tree.
	Dir string
	// Env is the environment, before secrets are withheld.
	Env []string
	// Extra holds entries for the command alone, which have no say in what it sees.
	Extra []string
	// WatchedEnv holds more such entries, for a command that gets the exec watch.
	WatchedEnv []string
	// Streams are the command's stdin, stdout and stderr.
	Streams [3]*os.File
	Profile Profile

	// Spare, if set, is used by the native back end, and ended by any other.
	Spare *Spare
	// Create starts a container, for the docker back end.
	Create func(context.Context, Container) error

	// agents is what the sandbox of a validator's agent guarded, in the same tree.
	agents *run.Guarded
	// folder holds the files of the sandbox that is being made, out of its reach.
	folder string
}

// A Profile is what one agent needs beyond any other command. A path starts with
// "~/", or is absolute, or is relative to the tree.
type Profile struct {
	// State holds the folders that it keeps writing, and that hold its login.
	State []string
	// Settings holds the files, and with a final slash the folders, in State or in
	// the tree that can make it run commands. They are read-only, and can't be created.
	Settings []string
	// Copies holds the files of which it gets a copy, to be thrown away.
	Copies []string
	// Private holds the folders in State where its sessions keep scripts that they
	// run. It gets empty ones, to be thrown away.
	Private []string
	// Readable holds what it needs to read, besides its program's installation.
	Readable []string
	// Keys names the secret variables that it may see.
	Keys []string
	// Nests is set if it is going to make a sandbox of its own, from user namespaces.
	Nests bool
}

// Start readies a sandbox, and runs nothing in it yet.
func Start(ctx context.Context, spec Spec) (*Sandbox, error) {
	defer spec.Spare.discard()
	spec.inherit()
	switch mode := cmp.Or(spec.Run.Isolation, spec.Trusted.Config.Isolation.Mode); mode {
	case config.ModeOff:
		return spec.startOnHost(nil)
	case config.ModeNative, config.ModeDocker:
		s, err := spec.startIsolated(ctx, mode)
		if errors.Is(err, keeper.ErrUnsupported) {
			err = fmt.Errorf("%w; %s", err, remedy(mode))
		}
		return s, err
	case config.ModeAuto:
		// Only a system's refusal moves on. An agent may be able to cause another failure.
		var reasons []string
		for _, mode := range []config.Mode{config.ModeNative, config.ModeDocker} {
			s, err := spec.startIsolated(ctx, mode)
			if !errors.Is(err, keeper.ErrUnsupported) {
				return s, err
			}
			reasons = append(reasons, err.Error())
		}
		return spec.startOnHost(reasons)
	default:
		return nil, fmt.Errorf("%q is no isolation mode; use auto, native, docker or off", mode)
	}
}

// inherit confines a validator no less than the agent whose code it runs.
func (s *Spec) inherit() {
	if s.Run.Parent == "" {
		return
	}
	for _, parent := range run.List(s.Trusted.State) {
		if parent.ID != s.Run.Parent {
			continue
		}
		if s.Run.Isolation = parent.Isolation; parent.Guarded != nil && parent.Tree == s.Run.Tree {
			s.agents, s.Profile.Settings = parent.Guarded, parent.Guarded.Settings
		}
	}
}

func (s *Spec) startIsolated(ctx context.Context, mode config.Mode) (*Sandbox, error) {
	start := s.startNative
	if mode == config.ModeDocker {
		start = s.startDocker
	}
	box := s.newSandbox(Report{Mode: mode})
	if err := start(ctx, box); err != nil {
		_ = box.Close(ctx) // nothing has run
		return nil, fmt.Errorf("%s isolation can't start: %w", mode, err)
	}
	return box, nil
}

// Reap removes what the sandbox of a run has left on the host, however it ended.
func Reap(trusted *trust.Record, runID string) error {
	removePlaceholders(placeholderRecord(trusted.State, runID))
	var record engineRecord
	if text, err := os.ReadFile(engineRecordPath(trusted, runID)); err == nil && json.Unmarshal(text, &record) == nil {
		return Container{Run: runID, Engine: record.Engine}.Remove(trusted)
	}
	return nil
}

func (s *Spec) getenv(name string) string { return environ.Get(s.Env, name) }

func (s *Spec) home() string { return filepath.Clean(cmp.Or(s.getenv("HOME"), s.Trusted.Home, "/")) }

// path makes a path from the config or a profile absolute.
func (s *Spec) path(name string) string {
	if name == "~" || strings.HasPrefix(name, "~/") {
		return filepath.Join(s.home(), name[1:])
	}
	return realpath.Abs(s.Run.Tree, name)
}

// folders returns those of the paths that are outside the tree, made absolute.
// One that climbs out of it does so from the main tree, where the owner wrote it.
func (s *Spec) folders(names []string) []string {
	var paths []string
	for _, name := range names {
		path := s.path(name)
		if strings.HasPrefix(name, "..") {
			path = realpath.Abs(s.Trusted.Main, name)
		}
		if !realpath.Exact.Within(path, s.Run.Tree) {
			paths = append(paths, path)
		}
	}
	return paths
}

func (s *Spec) fromDir(name string) string { return realpath.Abs(s.Dir, name) }

func (s *Spec) scratch(name string) string { return filepath.Join(s.folder, name) }
