package daemon

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"agentrelay/hooks"
	"agentrelay/internal/activity"
	"agentrelay/internal/config"
	"agentrelay/internal/journal"
	"agentrelay/internal/judge"
	"agentrelay/internal/unit"
	"agentrelay/internal/wire"
)

// hookUnit ends the name of a unit that a hook began, outside any run. Such a unit
// lasts one turn, since nothing tells when the owner takes over. What it leaves
// uncommitted stays the agent's.
const hookUnit = ", started without `agentrelay run`"

// leads reports whether h comes from the agent whose work the tree's unit is: the one
// that a run started or, where there is no run, one with the hook installed.
func (s *Server) leads(h *hookCall) bool {
	if s.journal == nil {
		return false
	} else if h.run != nil {
		return h.run.Agent == h.profile.Name && !h.installed()
	}
	return !slices.ContainsFunc(s.runs.all(), func(r *liveRun) bool { return r.Tree == h.root() })
}

// serveLeader serves an event of the agent that [Server.leads]. A fault refuses a tool
// call, whose changes could not be told from the owner's. It never holds an agent
// that wants to stop, which could only loop.
func (s *Server) serveLeader(ctx context.Context, h *hookCall) wire.Verdict {
	verdict, err := s.follow(ctx, h)
	switch {
	case err == nil || h.when != hooks.PreTool && errors.Is(err, context.Canceled):
		return verdict
	case h.when == hooks.PreTool:
		return h.refuse(judge.Verdict{
			Rule: config.GitDiscard, Reason: "the owner's work could not be told from yours: " + err.Error(), Instead: "Tell the owner about this fault.",
		})
	}
	s.record(journal.Event{Kind: journal.Gap, Run: h.runID(), Dir: h.root(), Text: fmt.Sprintf("the %s hook: %v", h.when, err)})
	return noObjection
}

// follow answers an event, and keeps the tree's unit and its record of tool calls in step.
func (s *Server) follow(ctx context.Context, h *hookCall) (wire.Verdict, error) {
	calls, thread := s.callsIn(h.root()), h.told.Session+" "+h.told.Subagent+" "
	turn := thread + h.told.Turn + " "
	var err error
	if last := calls.Last(); h.when == hooks.Start || h.when == hooks.PreTool && last.IsZero() {
		err = errors.Join(s.beginTurn(ctx, h, last), calls.Start(thread))
	} else if h.told.Subagent == "" && (h.when == hooks.Stop || h.when == hooks.PreTool) { // a subagent works on across turns
		err = calls.Resume(thread, turn)
	}
	if err != nil {
		return wire.Verdict{}, err
	}
	switch h.when {
	case hooks.Start:
	case hooks.PreTool:
		verdict, inert := s.judgeToolCall(ctx, h)
		if inert || verdict.Decision != wire.Allow {
			return verdict, nil
		} else if err := s.leaveSavesBefore(ctx, h); err != nil {
			return verdict, err
		}
		return verdict, calls.Add(activity.Began, turn+h.told.Call)
	case hooks.PostTool:
		return noObjection, calls.Add(activity.Ended, turn+h.told.Call)
	case hooks.PostBatch:
		return noObjection, calls.Add(activity.Idle, thread)
	case hooks.Stop:
		return s.stopping(ctx, h)
	}
	return noObjection, nil
}

func (s *Server) stopping(ctx context.Context, h *hookCall) (wire.Verdict, error) {
	if err := s.callsIn(h.root()).Add(activity.Idle, h.told.Session+" "); err != nil {
		return noObjection, err
	}
	sendBack, err := s.gateAtStop(ctx, h)
	if sendBack != "" {
		return wire.Verdict{Decision: wire.Deny, Message: sendBack}, nil
	} else if h.run == nil {
		err = errors.Join(err, s.endTurn(ctx, h, time.Time{}))
	}
	return noObjection, err
}

// inTree returns a hook's firing as a call about its tree.
func (s *Server) inTree(h *hookCall) (*treeCall, error) {
	tree, err := s.unitsIn(h.caller, h.root())
	return &treeCall{&call{caller: h.caller}, tree}, err
}

// beginTurn takes a baseline, unless a run has. last is when the hook last fired
// in a turn that never ended, if any.
func (s *Server) beginTurn(ctx context.Context, h *hookCall, last time.Time) error {
	if h.run != nil {
		return nil
	} else if h.when == hooks.Start {
		s.record(journal.Event{Kind: journal.Note, Dir: h.root(), Text: h.profile.Started(), Minor: true})
	}
	if err := s.endTurn(ctx, h, last); err != nil {
		return err
	}
	c, err := s.inTree(h)
	if err == nil {
		_, err = s.begin(ctx, c, unit.Opening{Name: "Work by " + h.profile.Title + hookUnit})
	}
	if unit.Refused(err) {
		return nil // as in the middle of a merge; all that is uncommitted is then the owner's
	}
	return err
}

// endTurn ends the tree's open unit, if a hook began it. See [unit.Ending.LastSeen].
func (s *Server) endTurn(ctx context.Context, h *hookCall, lastSeen time.Time) error {
	open, _ := unit.ListOpen(s.dir) // one that can't be read can't be ended
	i := slices.IndexFunc(open, func(u *unit.Unit) bool { return u.Tree == h.root() })
	if i >= 0 && !strings.HasSuffix(open[i].Name, hookUnit) {
		return nil
	}
	c, err := s.inTree(h)
	if err == nil {
		err = s.leaveSaves(ctx, h.caller, h.root())
	}
	if err == nil {
		_, err = c.units.End(ctx, unit.Ending{LastSeen: lastSeen})
	}
	if err == nil {
		s.callsIn(h.root()).Forget()
	}
	return err
}
