// Package state names the files in a workspace's state folder, but for those that
// one package keeps to itself. It is light enough for the shim to link.
package state

// Dir is the absolute path of a workspace's state folder. A repository and all
// its linked worktrees share one.
type Dir string

// ShimName is the file name of the shim binary.
const ShimName = "agentrelay-shim"

// HomeVar overrides the folder that holds every workspace's state. It lets
// agentrelay find its state when an agent has changed HOME.
const HomeVar = "AGENTRELAY_STATE_HOME"

// Join returns the path of name within the folder.
func (d Dir) Join(name string) string { return string(d) + "/" + name }

// Shims is the folder that goes on PATH. It holds links to [Dir.Shim].
func (d Dir) Shims() string { return d.Join("shims") }

// Bin holds what a supervised process needs to run under the shims.
func (d Dir) Bin() string { return d.Join("bin") }

// Shim is this workspace's copy of the shim binary.
func (d Dir) Shim() string { return d.Join("bin/" + ShimName) }

// Program is a link to the agentrelay binary.
func (d Dir) Program() string { return d.Join("bin/agentrelay") }

// BashEnv is the script that puts the shims back on PATH after a login profile.
func (d Dir) BashEnv() string { return d.Join("bin/bash-env") }

// Agent is the door for supervised processes.
func (d Dir) Agent() Door { return Door(d.Join("agent")) }

// Owner is the door for the owner's commands.
func (d Dir) Owner() Door { return Door(d.Join("owner")) }

// Trust is the record of what the owner accepted.
func (d Dir) Trust() string { return d.Join("trust.json") }

// Journal is the folder of journal files.
func (d Dir) Journal() string { return d.Join("journal") }

// Lock is held by the running daemon.
func (d Dir) Lock() string { return d.Join("daemon.lock") }

// Log holds the daemon's diagnostics.
func (d Dir) Log() string { return d.Join("daemon.log") }

// Run is the folder of one run, for as long as it lasts.
func (d Dir) Run(id string) string { return d.Runs() + "/" + id }

// Runs holds the folders of the runs in progress.
func (d Dir) Runs() string { return d.Join("runs") }

// Units holds the record of each unit.
func (d Dir) Units() string { return d.Join("units") }

// Evidence holds the gate's results.
func (d Dir) Evidence() string { return d.Join("evidence") }

// Snapshots is the snapshot store.
func (d Dir) Snapshots() string { return d.Join("snapshots") }

// Nights holds the records of `agentrelay work`.
func (d Dir) Nights() string { return d.Join("nights") }

// Worktrees holds the worktrees made for agents.
func (d Dir) Worktrees() string { return d.Join("worktrees") }

// Caches holds the private tool caches of confined processes.
func (d Dir) Caches() string { return d.Join("caches") }

// Hidden marks the secret files that sandboxes have been kept from.
func (d Dir) Hidden() string { return d.Join("hidden") }

// A Door is a 0700 folder with one of the daemon's sockets, and the token that
// the socket asks for.
type Door string

// Socket is the path of the door's socket.
func (d Door) Socket() string { return string(d) + "/sock" }

// Token is the path of the door's token.
func (d Door) Token() string { return string(d) + "/token" }
