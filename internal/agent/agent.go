// Package agent holds what AgentRelay knows of each coding agent, one [Profile] a
// file. To add an agent, write that file and list it in [All].
//
// [Recognize] turns a command line into a [Command], which can say what the agent
// needs in a sandbox ([Command.Needs]), how to run it with nobody watching
// ([Command.Unattended]), and how to attach our hook to it ([Command.Attach]).
//
// Only the owner's own settings are read for hosts and keys. A repository's are
// not, since a clone could then open the network.
package agent

import (
	"fmt"
	"net"
	"slices"
	"strings"

	"agentrelay/classify/toolcall"
	"agentrelay/hooks"
	"agentrelay/internal/hosts"
)

// A Profile describes one agent.
type Profile struct {
	// Name is its program, and its name in AgentRelay. Title is what its makers call it.
	Name, Title string
	// Package is its npm package.
	Package string
	// Housekeeping lists, as network.allow would, the hosts that it calls by itself
	// and works without: telemetry, updates, catalogues.
	Housekeeping []string
	// Errands holds a telling part of each command that it runs by itself, is refused
	// and works without.
	Errands []string
	// Marker names a variable that it sets for the model's commands alone, if any.
	Marker string

	// Tools are its own tools, and Dialect is how it wants a call of one refused.
	Tools   toolcall.Table
	Dialect hooks.Dialect
	// StopsAnyway is set if nothing can send it back once it has finished.
	StopsAnyway bool
	// HookFile is the file in a tree that `install` puts our hook in. Approval is what
	// the owner must then do in the agent, if anything.
	HookFile, Approval string

	// headless reports whether these arguments make it work to the end and exit.
	headless func(arguments) bool
	// unattended returns the arguments for one turn, around the owner's own.
	unattended func(arguments, Turn) arguments
	needs      func(arguments, Owner) Needs
	// fileOptions are its options that may name a file or folder for it to read.
	fileOptions string

	events []event
	// attach sets the hook up for one run, and lasting for good.
	attach    func(*attaching)
	lasting   lasting
	obstacles func(Owner) []string
}

// All returns every profile.
func All() []*Profile { return []*Profile{&claude, &codex, &gemini, &opencode, &copilot} }

// Named returns the profile with this name, or nil.
func Named(name string) *Profile {
	for _, p := range All() {
		if p.Name == name {
			return p
		}
	}
	return nil
}

// Find is [Named] for a name that the owner typed.
func Find(name string) (*Profile, error) {
	if p := Named(name); p != nil {
		return p, nil
	}
	var names []string
	for _, p := range All() {
		names = append(names, p.Name)
	}
	return nil, fmt.Errorf("%q is not an agent with a profile; use one of %s", name, strings.Join(names, ", "))
}

// IsHousekeeping reports whether a host:port address is among [Profile.Housekeeping].
func (p *Profile) IsHousekeeping(address string) bool {
	host, _, _ := net.SplitHostPort(address)
	return hosts.List{}.With(p.Housekeeping...).Allows(host, 0)
}

// RunsItself reports whether a command with this environment may be the agent's own,
// as against the model's. It is a hint: the model's command can drop the marker.
func (p *Profile) RunsItself(env []string) bool {
	return p.Marker == "" || Owner{Env: env}.Getenv(p.Marker) == ""
}

// IsErrand reports whether a command is among [Profile.Errands].
func (p *Profile) IsErrand(argv []string) bool {
	text := strings.Join(argv, " ")
	return slices.ContainsFunc(p.Errands, func(part string) bool { return strings.Contains(text, part) })
}

// NeverFired is the journal's text for a run in which the agent's hook did not fire.
func (p *Profile) NeverFired() string {
	return p.Title + "'s hook never fired, so its own file and fetch tools were not judged, and nothing could send it back"
}

// Started is the journal's text for a session in which it did.
func (p *Profile) Started() string { return p.Title + " started, with its hook" }
