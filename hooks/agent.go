package hooks

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// An Event is a moment at which an agent runs our hook.
type Event string

// The events.
const (
	Start    Event = "start"     // a session begins
	PreTool  Event = "pre-tool"  // a tool is about to run, unless it is refused
	PostTool Event = "post-tool" // it has run
	// PostBatch follows all the tools of one reply, and the owner's own hooks for
	// them. Nothing follows a call that the owner declines or interrupts.
	PostBatch Event = "post-batch"
	Stop      Event = "stop" // the agent is about to finish, unless it is sent back
)

// Valid reports whether e is one of the events.
func (e Event) Valid() bool {
	return slices.Contains([]Event{Start, PreTool, PostTool, PostBatch, Stop}, e)
}

// A Payload is what an agent tells its hook.
type Payload struct {
	// Session names the conversation, and Subagent a branch of it, if this is one.
	Session, Subagent string
	// Turn changes when the owner prompts an agent that is not at work. Not all agents tell it.
	Turn string
	// Dir is the agent's working folder. It may be empty.
	Dir string
	// Tool and Input are the call that a tool event is about. Call tells it from
	// the others that run at the same time, as far as the agent does.
	Tool, Call string
	Input      json.RawMessage
}

// ParsePayload reads a hook's stdin, in any agent's spelling.
func ParsePayload(event Event, text string) (Payload, error) {
	var in struct {
		Session  string          `json:"session_id"`
		Subagent string          `json:"agent_id"`
		Dir      string          `json:"cwd"`
		Tool     string          `json:"tool_name"`
		Call     string          `json:"tool_use_id"`
		Input    json.RawMessage `json:"tool_input"`
		Turn     string          `json:"turn_id"`

		OtherSession string          `json:"sessionId"`
		OtherTool    string          `json:"toolName"`
		OtherInput   json.RawMessage `json:"toolArgs"`
		OtherTurn    string          `json:"prompt_id"`
	}
	if err := json.Unmarshal([]byte(text), &in); err != nil {
		return Payload{}, fmt.Errorf("the agent's message to its hook is not the JSON that was expected: %w", err)
	}
	p := Payload{
		Session: cmp.Or(in.Session, in.OtherSession), Subagent: in.Subagent, Turn: cmp.Or(in.Turn, in.OtherTurn),
		Dir: in.Dir, Tool: cmp.Or(in.Tool, in.OtherTool), Input: in.Input,
	}
	if p.Call = cmp.Or(in.Call, p.Tool); p.Input == nil {
		p.Input = in.OtherInput
	}
	if event == PreTool && p.Tool == "" {
		return p, errors.New("the agent's message to its hook names no tool")
	}
	return p, nil
}

// A Dialect is how an agent wants a tool call refused: a format for JSON, with %s
// for the reason. There is none for "allow", which would skip the agent's own
// permission prompt: a hook that has no objection prints nothing.
type Dialect string

// The dialects.
const (
	NestedPermission Dialect = `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":%s}}`
	FlatPermission   Dialect = `{"permissionDecision":"deny","permissionDecisionReason":%s}`
	FlatDecision     Dialect = `{"decision":"deny","reason":%s}`
)

// Refusal returns what the hook prints to refuse a tool call, or to send back an
// agent that is about to stop.
func (d Dialect) Refusal(event Event, reason string) string {
	if event == Stop {
		d = `{"decision":"block","reason":%s}`
	}
	quoted, _ := json.Marshal(reason) // a string always encodes
	return fmt.Sprintf(string(d), quoted)
}
