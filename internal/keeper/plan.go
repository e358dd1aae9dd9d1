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

import (
	"os"
	"path/filepath"
	"strings"

	"agentrelay/internal/state"
)

// A Plan is all that the keeper needs to start a command.
type Plan struct {
	Setting   Setting
	Argv, Env []string
	Dir       string

	// State is the workspace's state folder, and HooksDir that of its git hooks.
	State    state.Dir
	HooksDir string
	// NoWatch, if set, says why the exec watch is to be left out.
	NoWatch string
	// Ports are the host's ports to forward into a sandbox.
	Ports []int

	// Mounts lists parents before their children. Paths hold no symlinks.
	Mounts []Mount
	// Nests lets the command make user namespaces. From one of those, a protected
	// path can be renamed.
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

// A Mount puts one thing at one path.
type Mount struct {
	Kind Kind
	Path string
	// Source is the host's path, or the target of a Link or of a protected symlink.
	Source string
	// Dir tells a folder from a file.
	Dir bool
	// Make is set when Path lies in a private folder, where it must be created.
	Make bool
	// Expected, if set, is the file that a container engine must have put at Path.
	Expected FileID
	// Text is the content of a File, or of a Cover that is a file.
	Text string
	// Scratch makes a Cover writable. What is written there is thrown away.
	Scratch bool
	// Names are the empty files, and with a final slash the folders, in a Cover.
	Names []string
}

// A FileID tells a file from every other on the machine.
type FileID struct{ Device, Inode uint64 }

// Kind says what a Mount puts at its path.
type Kind int

// The kinds of Mount.
const (
	// ReadOnly and Writable show the host's Source.
	ReadOnly Kind = iota
	Writable
	// Temp is an empty folder that lasts as long as the sandbox.
	Temp
	// Link and File are made in a Temp, or in the root.
	Link
	File
	// Protect makes read-only what is there already.
	Protect
	// Cover puts a read-only stand-in over what is there.
	Cover
	// Pin keeps a folder from being renamed or removed.
	Pin
)

// Guards reports whether m is lost when the host replaces what is at its path.
func (m Mount) Guards() bool {
	return !m.Make && (m.Kind == Protect || m.Kind == Cover || m.Kind == Writable && m.Source != m.Path)
}

// WriteStandIn creates, at path, what a Cover shows.
func (m Mount) WriteStandIn(path string) error {
	if !m.Dir {
		return os.WriteFile(path, []byte(m.Text), 0o600)
	}
	err := os.Mkdir(path, 0o755)
	for _, name := range m.Names {
		if err != nil {
			break
		}
		if strings.HasSuffix(name, "/") {
			err = os.Mkdir(filepath.Join(path, name), 0o755)
		} else {
			err = os.WriteFile(filepath.Join(path, name), nil, 0o644)
		}
	}
	return err
}

// create makes a Link, a File or a mount point beneath root.
func (m Mount) create(root string) error {
	path := root + m.Path
	if m.Dir {
		return os.MkdirAll(path, 0o755)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	if m.Kind == Link {
		return os.Symlink(m.Source, path)
	}
	return os.WriteFile(path, []byte(m.Text), 0o600)
}

// TempOptions returns the tmpfs options of a Temp.
func (m Mount) TempOptions() string {
	if filepath.Base(m.Path) == "tmp" {
		return "mode=1777"
	}
	return "mode=700"
}
