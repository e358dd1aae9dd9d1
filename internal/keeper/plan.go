// Package keeper is the process that stands between a supervisor and its command,
// and the [Client] through which the supervisor drives it.
//
// The keeper is agentrelay itself, started with the argument [Command]. In a
// sandbox it is the first process, the same one in both back ends.
//
//  1. It receives a [Plan] and the three standard streams. Secrets travel only
//     here, so they are in no argv and on no disk.
//  2. It builds the sandbox's file system, unless a container engine has.
//  3. It starts the command under the exec watch. In a sandbox, the command has no
//     privileges, and a session and a terminal of its own.
//  4. It ends the whole tree when the command ends, and also when its supervisor
//     dies, even by SIGKILL.
//
// This package decides nothing: what is in a Plan is up to package isolate.
package keeper

import "agentrelay/internal/state"

// A Plan is all that the keeper needs to start a command.
type Plan struct {
	Setting   Setting
	Argv, Env []string
	Dir       string
	// WatchedEnv holds entries that override those of Env if the exec watch is in force.
	WatchedEnv []string

	// State is the workspace's state folder, and HooksDir that of its git hooks.
	State    state.Dir
	HooksDir string
	// NoWatch, if set, says why the exec watch is to be left out.
	NoWatch string
	// Ports are the host's ports to forward into a sandbox.
	Ports []int

	// Mounts lists parents before their children. Paths hold no symlinks.
	Mounts []Mount
	// Nests lets the command make user namespaces. The keeper then removes and
	// renames files for the processes in those: see [execwatch.Removal].
	Nests bool
	// Home is the throwaway home folder, or "".
	Home string
	// OwnPath appends the keeper's own PATH, an image's, to the one in Env.
	OwnPath bool
	// Boundary, if set, holds the only folders that a command on the Host may write.
	Boundary []string
}

// Setting says where a keeper finds itself.
type Setting int

// The settings.
const (
	// Host is no sandbox.
	Host Setting = iota
	// Namespaces are new and empty, and the keeper has every capability in them.
	Namespaces
	// Container has the mounts made, except each Link and File in a Temp.
	Container
)
