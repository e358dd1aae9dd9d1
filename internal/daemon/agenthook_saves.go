package daemon

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"agentrelay/classify/action"
	"agentrelay/internal/activity"
	"agentrelay/internal/gate"
	"agentrelay/internal/journal"
	"agentrelay/internal/policy"
	"agentrelay/internal/unit"
	"agentrelay/internal/worktree"
)

// callLogs holds each tree's record of tool calls, by its root.
type callLogs struct {
	mu     sync.Mutex
	byRoot map[string]*callLog
}

type callLog struct {
	*activity.Log
	// settling is held while the owner's saves are looked for, and looking is set
	// while that goes on beside a tool call.
	settling sync.Mutex
	looking  atomic.Bool
}

// callsIn returns the record of tool calls in the tree at root.
func (s *Server) callsIn(root string) *callLog {
	s.calls.mu.Lock()
	defer s.calls.mu.Unlock()
	if s.calls.byRoot == nil {
		s.calls.byRoot = map[string]*callLog{}
	}
	if s.calls.byRoot[root] == nil {
		folders := func() []string { return s.ownersFolders(root) }
		s.calls.byRoot[root] = &callLog{Log: activity.Open(unit.CallsFile(s.dir, root), root, folders)}
	}
	return s.calls.byRoot[root]
}

// ownersFolders lists the committed folders of a tree that the owner may work in.
// A file that goes from any other is dated less exactly.
func (s *Server) ownersFolders(root string) []string {
	t, err := s.inForce()
	if err != nil || worktree.Ours(t.Record, root) {
		return nil
	}
	git, err := t.Repo(root)
	if err != nil {
		return nil
	}
	out, _ := git.Output(s.life, "ls-tree", "-r", "-d", "-z", "--name-only", "HEAD") // there may be no commit yet
	return strings.FieldsFunc(string(out), func(c rune) bool { return c == 0 })
}

// leaveSaves makes what the owner saved, moved or deleted between tool calls theirs.
// Call it before anything that depends on whose work is whose.
func (s *Server) leaveSaves(ctx context.Context, who caller, root string) error {
	if s.journal == nil || worktree.Ours(who.Record, root) || s.callsIn(root).Last().IsZero() {
		return nil
	}
	tree, err := s.unitsIn(who, root)
	if err == nil {
		_, err = s.agentsChanges(ctx, who, tree)
	}
	return err
}

// agentsChanges is [Server.leaveSaves], and returns the changed files that are left.
func (s *Server) agentsChanges(ctx context.Context, who caller, tree *unit.Tree) (agents []string, _ error) {
	calls := s.callsIn(tree.Root)
	calls.settling.Lock()
	defer calls.settling.Unlock()
	changed, err := tree.Changed(ctx)
	if err != nil || worktree.Ours(who.Record, tree.Root) {
		return changed, err
	}
	calls.Look()
	var owners []string
	for _, path := range changed {
		if calls.Saved(filepath.Join(tree.Root, path)) {
			owners = append(owners, path)
		} else {
			agents = append(agents, path)
		}
	}
	if owners == nil {
		return agents, nil
	} else if err := tree.HandOver(ctx, owners); err != nil {
		return nil, err
	}
	s.record(journal.Event{Kind: journal.Note, Run: who.runID(), Dir: tree.Root, Text: "changed between the agent's tool calls, so left to the owner: " + gate.List(owners)})
	return agents, nil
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

// leaveSavesBefore keeps a tool call from hiding what the owner did, by changing the
// same file. The call waits if it names a file that they saved, or if any came or
// went. For the files that a program may change unnamed, a look is started beside it.
func (s *Server) leaveSavesBefore(ctx context.Context, h *hookCall) error {
	calls := s.callsIn(h.root())
	changesSaved := func(a action.Action) bool {
		return (a.Kind == action.Write || a.Kind == action.Delete) && calls.Saved(a.Path)
	}
	if calls.Look() || slices.ContainsFunc(h.actions, changesSaved) {
		return s.leaveSaves(ctx, h.caller, h.root())
	}
	// Calls closer together than this come from one reply of the model.
	const pause = 500 * time.Millisecond
	if time.Since(calls.Last()) > pause && calls.looking.CompareAndSwap(false, true) {
		go func() {
			defer calls.looking.Store(false)
			_ = s.leaveSaves(s.life, h.caller, h.root()) // the gate looks again, and reports
		}()
	}
	return nil
}

// asToolCall counts what happens in a tree until end is called as the agent's doing,
// as a formatter among the validators needs. If that can't be recorded, the changes
// are left to the owner.
func (s *Server) asToolCall(root string) (end func()) {
	calls := s.callsIn(root)
	_ = calls.Add(activity.Began, "gate")
	return func() { _ = calls.Add(activity.Ended, "gate") }
}
