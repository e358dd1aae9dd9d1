// Package run keeps the records of the runs in progress. They are on disk, so
// that a new daemon knows the runs of the one that it replaces.
package run

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"agentrelay/internal/config"
	"agentrelay/internal/exact"
	"agentrelay/internal/journal"
	"agentrelay/internal/proc"
	"agentrelay/internal/state"
)

// version is the version of a stored record.
const version = 1

// Var names the variable that holds a supervised process's run folder. It is a
// hint: a process can drop it.
const Var = "AGENTRELAY_RUN"

// A Record describes one supervised process tree.
type Record struct {
	Version int    `json:"version"`
	ID      string `json:"id"`
	// PID and Start identify the supervising agentrelay process.
	PID   int    `json:"pid"`
	Start uint64 `json:"start"`
	// Tree is the root of the worktree that it works in.
	Tree string `json:"tree"`
	// Parent is the run that this one serves, as a validator does. It may be empty.
	Parent string `json:"parent,omitempty"`
	// Chore marks a validator or setup command, as against an agent.
	Chore bool `json:"chore,omitempty"`
	// Agent names the profile of the agent that it supervises, if there is one.
	Agent string `json:"agent,omitempty"`
	// Headless is set if that agent works to the end and exits.
	Headless bool `json:"headless,omitempty"`
	// NoGate is set if its changes are to stay unverified.
	NoGate bool `json:"no_gate,omitempty"`
	// Hooked is set once that agent's hook has fired.
	Hooked bool `json:"hooked,omitempty"`
	// Looped is set if its supervisor runs the gate after each turn, so that the stop hook need not.
	Looped bool `json:"looped,omitempty"`
	// ModelHosts are the hosts behind the "model" group of network.allow.
	ModelHosts []string `json:"model_hosts,omitempty"`
	// Isolation is the mode that was asked for in place of the config's, if any.
	Isolation config.Mode `json:"isolation,omitempty"`
	// Guarded is set once its command runs in a sandbox.
	Guarded *Guarded `json:"guarded,omitempty"`
	// Unwatched is set once it turns out that the exec watch is not in force.
	Unwatched bool `json:"unwatched,omitempty"`
	// Journal is where its events start.
	Journal journal.Position `json:"journal"`
}

// Guarded is what a run's sandbox protects in its tree, for its validators to do the same.
type Guarded struct {
	// Settings are its agent's, and Repositories the nested ones that were there at its start.
	Settings     []string `json:"settings,omitempty"`
	Repositories []string `json:"repositories,omitempty"`
}

// New returns the record of a run in tree, supervised by this process.
func New(tree string) Record {
	self, _ := proc.Lookup(os.Getpid())
	id := time.Now().UTC().Format("20060102-150405-") + strings.ToLower(rand.Text()[:6])
	return Record{Version: version, ID: id, PID: self.PID, Start: self.Start, Tree: tree}
}

// Is reports whether p is the run's supervising process.
func (r *Record) Is(p proc.Info) bool { return p.PID == r.PID && p.Start == r.Start }

// Alive reports whether the supervising process still runs.
func (r *Record) Alive() bool {
	p, ok := proc.Lookup(r.PID)
	return ok && r.Is(p) && !p.Zombie
}

// Door is the run's own way to the daemon. Whoever comes through it belongs to
// the run.
func (r *Record) Door(dir state.Dir) state.Door { return state.Door(dir.Run(r.ID) + "/door") }

// Save stores the record in the run's folder.
func (r *Record) Save(dir state.Dir) error {
	data, err := exact.Marshal(r)
	if err == nil {
		err = os.MkdirAll(dir.Run(r.ID), 0o700)
	}
	// No run outlives the machine, so this does not wait for the disk.
	path := recordPath(dir, r.ID)
	if err == nil {
		err = os.WriteFile(path+".new", data, 0o600)
	}
	if err == nil {
		err = os.Rename(path+".new", path)
	}
	if err != nil {
		return fmt.Errorf("recording the run: %w", err)
	}
	return nil
}

// List returns the stored records, of runs that are alive or not.
func List(dir state.Dir) []Record {
	entries, _ := os.ReadDir(dir.Runs()) // missing before the first run
	var records []Record
	for _, entry := range entries {
		var r Record
		if data, err := os.ReadFile(recordPath(dir, entry.Name())); err == nil && exact.Unmarshal(data, &r) == nil && r.ID == entry.Name() {
			records = append(records, r)
		}
	}
	return records
}

func recordPath(dir state.Dir, id string) string { return filepath.Join(dir.Run(id), "run.json") }

// ErrSupervised is the error for an owner's command from a supervised process.
var ErrSupervised = errors.New("refused (guard-tamper): this is one of the owner's commands, and it came from a supervised process.\n" +
	"Do not work around this. Ask the owner to run it from their own terminal")

// Confined reports whether this process is in a sandbox, which shows of the state
// folder only the shims and a door.
func Confined(dir state.Dir) bool {
	_, noDoor := os.Stat(dir.Agent().Token())
	_, noOwner := os.Stat(string(dir.Owner()))
	_, noLock := os.Stat(dir.Lock())
	return noDoor == nil && noOwner != nil && noLock != nil
}

// ErrTreeBusy is the error for a second run in one tree.
var ErrTreeBusy = errors.New("another run is at work in this tree, and their changes could not be told apart; " +
	"give this one its own with `agentrelay run --worktree`, or end that one with `agentrelay stop`")

// RequireOwner returns [ErrSupervised] if this process belongs to one of the
// workspace's runs.
func RequireOwner(dir state.Dir) error {
	if Confined(dir) {
		return ErrSupervised
	}
	if folder := os.Getenv(Var); strings.HasPrefix(folder, dir.Runs()+"/") {
		if _, err := os.Stat(folder); err == nil {
			return ErrSupervised
		}
	}
	records := List(dir)
	daemon, _ := Daemon(dir)
	for p := range proc.Lineage(os.Getppid()) {
		if p.PID == daemon.PID {
			break // a run that started the daemon does not own the daemon's children
		}
		for _, r := range records {
			if r.Is(p) {
				return ErrSupervised
			}
		}
	}
	return nil
}

// Daemon returns the process that holds the daemon's lock, whether it answers or
// not. The lock file holds its PID and start time.
func Daemon(dir state.Dir) (proc.Info, bool) {
	var holder Record
	text, _ := os.ReadFile(dir.Lock())
	_, err := fmt.Sscan(string(text), &holder.PID, &holder.Start)
	if p, ok := proc.Lookup(holder.PID); err == nil && ok && holder.Is(p) && !p.Zombie {
		return p, true
	}
	return proc.Info{}, false
}
