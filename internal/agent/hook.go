package agent

import (
	"encoding/json"
	"strings"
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

// arguments returns the shim's arguments for an event. None needs quoting.
func (h Hook) arguments(e hooks.Event) []string {
	if h.Installed {
		return []string{"agent-hook", h.Name, string(e), Installed}
	}
	return []string{"agent-hook", h.Name, string(e)}
}

// command is [Hook.Command] with shell text for the shim's path. Agents let a call
// through when its hook fails in any way but status 2 with a message.
func (h Hook) command(program string, e hooks.Event) string {
	text := program + " " + strings.Join(h.arguments(e), " ")
	switch {
	case e != hooks.PreTool:
		return "exec " + text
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
	// Command is shell text or, with Args, a program.
	Command   string   `json:"command"`
	Args      []string `json:"args,omitempty"`
	OnFailure string   `json:"onFailure,omitempty"`
	Timeout   int      `json:"timeout"`
	Type      string   `json:"type"`
}

// inShell returns the handler that every version of an agent can run.
func (h Hook) inShell(e event) handler {
	return handler{Command: h.Command(e.Event), Timeout: e.timeout()}
}

// entries maps an agent's names for events to the JSON that runs our hook at each.
type entries map[string]json.RawMessage

// groups returns our entries in the shared format.
func (h Hook) groups(how func(Hook, event) handler) entries {
	all := entries{}
	for _, e := range h.events {
		run := how(h, e)
		run.Type = "command"
		all[e.name] = encode(group{[]handler{run}})
	}
	return all
}
