package daemon

import (
	"strings"

	"agentrelay/internal/agent"
	"agentrelay/internal/journal"
)

// noteHookFired records that a run's hook works, where the next daemon finds it too.
func (s *Server) noteHookFired(h *hookCall) {
	if h.run == nil || h.run.Hooked || s.journal == nil {
		return
	}
	s.runs.mu.Lock()
	defer s.runs.mu.Unlock()
	if known := s.runs.find(h.run.ID); known != nil && !known.Hooked {
		s.record(journal.Event{Kind: journal.Note, Run: h.runID(), Text: h.profile.Started(), Minor: true})
		r := *known
		r.Hooked = true
		s.runs.replace(r.ID, &r)
		if err := r.Save(s.dir); err != nil {
			s.log.Warn("a run's record is out of date", "error", err)
		}
	}
}

// noteSilentHook journals the gap, if a run ends whose agent never ran its hook.
func (s *Server) noteSilentHook(r *liveRun, exit *int) {
	const notFound = 127
	if profile := agent.Named(r.Agent); profile != nil && !r.Hooked && (exit == nil || *exit != notFound) {
		s.record(journal.Event{Kind: journal.Gap, Run: r.ID, Text: profile.NeverFired(), Fix: "run `agentrelay doctor`"})
	}
}

// quieten marks as minor the event for a command in an agent's run, if the hook has
// already shown that command or the agent runs it for itself.
func (q *question) quieten() {
	if q.run == nil {
		return
	}
	profile := agent.Named(q.run.Agent)
	if profile == nil {
		return
	}
	own := profile.RunsItself(q.Env) && !strings.HasSuffix(q.Argv[0], "sh")
	if q.event.Kind != journal.Allow {
		q.event.Minor = own && profile.IsErrand(q.Argv)
		return
	}
	// Gemini CLI starts its hooks through the shell's shim.
	startsHook := strings.Contains(q.Argv[len(q.Argv)-1], " agent-hook "+profile.Name)
	q.event.Minor = q.event.Minor || q.run.Hooked || own || startsHook
}

// isHousekeeping reports whether address is one that the run's agent calls by itself.
func (r *liveRun) isHousekeeping(address string) bool {
	profile := agent.Named(r.Agent)
	return profile != nil && profile.IsHousekeeping(address)
}
