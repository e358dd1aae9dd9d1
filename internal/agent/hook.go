package agent

import (
	"encoding/json"
	"time"

	"agentrelay/hooks"
	"agentrelay/internal/shim"
	"agentrelay/internal/words"
)

// Installed is the last word of a hook that `install` put in, as against one that
// `run` attached.
const Installed = "installed"

// Rank says which of our hooks is to answer, where an agent runs several: the highest.
func (p *Profile) Rank(installed bool) int {
	switch {
	case !installed:
		return 2
	case p != &claude: // other agents read its settings too
		return 1
	}
	return 0
}

// An event is one of ours, under the name that an agent has for it.
type event struct {
	hooks.Event
	name string
}

// timeout is how many seconds the agent is to wait for the hook.
func (e event) timeout() int {
	if e.Event == hooks.Stop {
		return int(24 * time.Hour / time.Second) // each validator has a timeout of its own
	}
	return int(2 * shim.HookPatience / time.Second)
}

// A Hook is our hook as one agent is to run it.
type Hook struct {
	*Profile
	// Shim is the path of the shim binary.
	Shim      string
	Installed bool
}

// hookFailed is what a model reads when the shim is missing, crashes or gets no verdict.
const hookFailed = "AgentRelay refused this, because its hook failed. Do not work around this refusal. The owner can run: agentrelay doctor"

// Command returns the shell text that the agent runs at an event.
func (h Hook) Command(e hooks.Event) string { return h.command(words.Quote(h.Shim), e) }

// command is [Hook.Command] with shell text for the shim's path. Agents let a call
// through when its hook fails in any way but status 2 with a message.
func (h Hook) command(program string, e hooks.Event) string {
	text := program + " agent-hook " + h.Name + " " + string(e)
	if h.Installed {
		text += " " + Installed
	}
	switch {
	case e != hooks.PreTool:
		return text
	case h.Dialect == hooks.FlatPermission: // the model would not see stderr
		return text + " || echo " + words.Quote(h.Dialect.Refusal(e, hookFailed))
	}
	return text + " || { echo " + words.Quote(hookFailed) + " >&2; exit 2; }"
}

// A group is one entry of an event's list, in the format that most agents share.
type group struct {
	Hooks []handler `json:"hooks"`
}

type handler struct {
	Command string `json:"command"`
	Timeout int    `json:"timeout"`
	Type    string `json:"type"`
}

// Entries maps an agent's names for events to the JSON that runs our hook at each.
type Entries map[string]json.RawMessage

// groups returns our entries in the shared format. ticks is how many units of the
// agent's timeout make a second.
func (h Hook) groups(ticks int, command func(hooks.Event) string) Entries {
	entries := Entries{}
	for _, e := range h.events {
		entries[e.name] = encode(group{[]handler{{Type: "command", Command: command(e.Event), Timeout: e.timeout() * ticks}}})
	}
	return entries
}
