package daemon

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"sync"

	"agentrelay/classify/toolcall"
	"agentrelay/hooks"
	"agentrelay/internal/agent"
	"agentrelay/internal/config"
	"agentrelay/internal/judge"
	"agentrelay/internal/shim"
	"agentrelay/internal/ui"
	"agentrelay/internal/wire"
)

// A hookCall is one firing of an agent's hook.
type hookCall struct {
	*question
	told    hooks.Payload
	profile *agent.Profile
	when    hooks.Event
}

func (h *hookCall) installed() bool { return slices.Contains(h.Argv, agent.Installed) }

// judgeAgentHook serves an agent's hook. A refusal comes with the Output that says
// it in that agent's terms.
func (s *Server) judgeAgentHook(ctx context.Context, q *question) wire.Verdict {
	h := &hookCall{question: q, profile: agent.Named(q.Argv[0])}
	if h.profile == nil || len(q.Argv) < 2 || !hooks.Event(q.Argv[1]).Valid() {
		return shim.Unjudged(wire.ErrMalformed)
	}
	h.when = hooks.Event(q.Argv[1])
	var verdict wire.Verdict
	var err error
	if h.told, err = hooks.ParsePayload(h.when, q.Input); err == nil {
		verdict = s.serveHook(ctx, h)
	} else if h.when == hooks.PreTool {
		q.event.Command = "a tool call of " + h.profile.Title
		verdict = q.refuse(judge.Verdict{Rule: config.Unreadable, Reason: err.Error(), Instead: "Tell the owner about this fault."})
	} else {
		return shim.Unjudged(err)
	}
	if verdict.Decision != wire.Allow {
		verdict.Output = h.profile.Dialect.Refusal(h.when, ui.SafeLines(s.redactor(q.Env).String(verdict.Message)))
	}
	return verdict
}

var noObjection = wire.Verdict{Decision: wire.Allow}

func (s *Server) serveHook(ctx context.Context, h *hookCall) wire.Verdict {
	if filepath.IsAbs(h.told.Dir) {
		h.Dir = h.told.Dir
	}
	if s.hooked.repeats(h) {
		return noObjection
	}
	s.noteHookFired(h)
	if s.leads(h) {
		return s.serveLeader(ctx, h)
	} else if h.when != hooks.PreTool {
		return noObjection
	}
	verdict, _ := s.judgeToolCall(ctx, h)
	return verdict
}

// judgeToolCall gives the verdict on a call, and reports whether it is one that does
// nothing by itself, as starting a subagent is.
func (s *Server) judgeToolCall(ctx context.Context, h *hookCall) (verdict wire.Verdict, inert bool) {
	effect := h.profile.Tools.Classify(toolcall.Call{
		Name: h.told.Tool, Input: h.told.Input, Dir: h.Dir, Home: cmp.Or(h.getenv("HOME"), h.Home),
	})
	if effect.Inert {
		return noObjection, true
	}
	h.root() // the agent's own tree, wherever the call is to run
	h.Dir, h.event.Command = effect.Dir, effect.Text
	return s.decide(ctx, h.question, judge.Request{Script: effect.Script, Actions: effect.Actions}), false
}

// hookedSessions holds the highest rank of hook that has fired in each recent session.
type hookedSessions struct {
	mu    sync.Mutex
	ranks map[string]int
}

// repeats reports whether h only repeats a hook of higher rank. An agent may run
// several of ours: the one that `run` attached, its own installed one, and, as
// Copilot CLI does, the one installed for Claude Code.
func (hs *hookedSessions) repeats(h *hookCall) bool {
	const limit = 1024
	if h.told.Session == "" {
		return false
	}
	rank, session := h.profile.Rank(h.installed()), h.runID()+" "+h.told.Session
	hs.mu.Lock()
	defer hs.mu.Unlock()
	if hs.ranks[session] > rank {
		return true
	}
	if hs.ranks == nil || len(hs.ranks) == limit {
		hs.ranks = map[string]int{}
	}
	hs.ranks[session] = rank
	return false
}
