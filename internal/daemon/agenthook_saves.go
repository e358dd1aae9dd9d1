package daemon

import (
	"context"
	"slices"
	"sync"
	"time"

	"agentrelay/classify/action"
	"agentrelay/internal/activity"
	"agentrelay/internal/gate"
	"agentrelay/internal/journal"
	"agentrelay/internal/policy"
	"agentrelay/internal/unit"
)

// leaveSaves makes what the owner saved between tool calls theirs. Call it before
// anything that depends on whose work is whose.
func (s *Server) leaveSaves(ctx context.Context, who caller, root string) error {
	if s.journal == nil || unit.Calls(s.dir, root).Last().IsZero() {
		return nil
	}
	tree, err := s.unitsIn(who, root)
	if err != nil {
		return err
	}
	s.settling.Lock()
	defer s.settling.Unlock()
	saved, err := tree.LeaveSaves(ctx)
	if err == nil && len(saved) > 0 {
		s.record(journal.Event{Kind: journal.Note, Run: who.runID(), Dir: root, Text: "changed between the agent's tool calls, so left to the owner: " + gate.List(saved)})
	}
	return err
}

// workIn says whose work is whose in a tree, with the owner's latest saves.
func (s *Server) workIn(who caller, root string) policy.Work {
	return currentWork{unit.WorkIn(who.Record, root), s, who, root}
}

type currentWork struct {
	policy.Work
	server *Server
	who    caller
	root   string
}

func (w currentWork) Owners(ctx context.Context, paths []string) ([]string, error) {
	if err := w.server.leaveSaves(ctx, w.who, w.root); err != nil {
		return nil, err
	}
	return unit.WorkIn(w.who.Record, w.root).Owners(ctx, paths)
}

// leaveSavesBefore keeps a tool call from hiding that the owner saved a file, by
// changing it again. A call that names such a file waits. For the files that a
// program may change unnamed, a look is started beside the call.
func (s *Server) leaveSavesBefore(ctx context.Context, h *hookCall, last time.Time) error {
	pauses := sync.OnceValue(h.calls.Pauses)
	changesSaved := func(a action.Action) bool {
		if a.Kind != action.Write && a.Kind != action.Delete {
			return false
		}
		changed, exists := activity.Changed(a.Path)
		return exists && pauses().Holds(changed)
	}
	if slices.ContainsFunc(h.actions, changesSaved) {
		return s.leaveSaves(ctx, h.caller, h.root())
	}
	// Calls closer together than this come from one reply of the model.
	const pause = 500 * time.Millisecond
	if time.Since(last) > pause && s.looking.CompareAndSwap(false, true) {
		go func() {
			defer s.looking.Store(false)
			_ = s.leaveSaves(s.life, h.caller, h.root()) // the gate looks again, and reports
		}()
	}
	return nil
}

// asToolCall counts what happens in a tree until end is called as the agent's doing,
// as a formatter among the validators needs.
func (s *Server) asToolCall(root string) (end func()) {
	calls := unit.Calls(s.dir, root)
	mark := func(mark activity.Mark) {
		if !calls.Last().IsZero() {
			_ = calls.Add(mark, "gate", time.Now()) // then the changes are left to the owner
		}
	}
	mark(activity.Began)
	return func() { mark(activity.Ended) }
}
