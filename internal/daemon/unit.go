package daemon

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"agentrelay/internal/api"
	"agentrelay/internal/checkpoint"
	"agentrelay/internal/chore"
	"agentrelay/internal/gate"
	"agentrelay/internal/journal"
	"agentrelay/internal/snapshot"
	"agentrelay/internal/unit"
)

func (s *Server) routeUnits() {
	handleInTree(s, api.Begin, s.begin)
	handleInTree(s, api.Done, func(ctx context.Context, c *treeCall, message string) (*unit.Outcome, error) {
		return s.done(ctx, c, unit.Claim{Message: message})
	})
	handleInTree(s, api.OwnersDone, s.done)
	handleInTree(s, api.End, func(ctx context.Context, c *treeCall, e unit.Ending) (*unit.Unit, error) {
		_ = s.leaveSaves(ctx, c.caller, c.units.Root) // the unit must end all the same
		return c.units.End(ctx, e)
	})
	handleInTree(s, api.Setup, func(ctx context.Context, c *treeCall, _ api.None) (api.None, error) {
		return api.None{}, c.units.Setup(ctx)
	})
	handleInTree(s, api.Checkpoints, func(ctx context.Context, c *treeCall, _ api.None) ([]unit.Listed, error) {
		return c.units.Checkpoints(ctx)
	})
	handleInTree(s, api.Undo, s.undo)
	handleInTree(s, api.Snapshots, func(_ context.Context, c *treeCall, _ api.None) ([]snapshot.Summary, error) {
		return c.units.Snapshots()
	})
	handleInTree(s, api.Restore, s.restore)
}

// A treeCall is a call, with the worktree that it is about.
type treeCall struct {
	*call
	units *unit.Tree
}

// handleInTree is [handle] for a method that works in one worktree.
func handleInTree[Arg, Result any](s *Server, m api.TreeMethod[Arg, Result], handler func(context.Context, *treeCall, Arg) (Result, error)) {
	method := api.Method[api.InTree[Arg], api.Answer[Result]](m)
	handle(s, method, func(ctx context.Context, c *call, in api.InTree[Arg]) (answer api.Answer[Result], err error) {
		s.buryRuns()
		tree, err := s.unitsIn(c.caller, c.tree(in.Dir))
		if err != nil {
			return answer, err
		}
		defer tree.Runner.(chore.Runner).Tidying.Wait()
		tree.Progress = func(e gate.Event) { c.progress(api.Progress{Gate: &e}) }
		if answer.Result, err = handler(ctx, &treeCall{c, tree}, in.Arg); unit.Refused(err) {
			return api.Answer[Result]{Refusal: unit.Refusal(err.Error())}, nil
		}
		return answer, err
	})
}

// unitsIn returns a worktree, with its validators confined as part of who's run.
func (s *Server) unitsIn(who caller, root string) (*unit.Tree, error) {
	tree, err := unit.In(who.Record, root)
	if err == nil {
		tree.Runner = chore.Runner{State: s.dir, Env: who.Env, Parent: who.runID(), Tidying: &sync.WaitGroup{}}
		tree.Redactor = s.redactor(nil)
	}
	return tree, err
}

func (s *Server) begin(ctx context.Context, c *treeCall, o unit.Opening) (*unit.Begun, error) {
	if err := s.leaveSaves(ctx, c.caller, c.units.Root); err != nil {
		return nil, err
	}
	begun, err := c.units.Begin(ctx, o)
	if err == nil {
		s.callsIn(c.units.Root).Forget() // the next agent may have no hook
	}
	if err == nil && !begun.Resumed {
		s.record(journal.Event{Kind: journal.Begin, Run: o.Run, Unit: begun.Unit.ID, Dir: c.units.Root, Text: begun.Unit.Name})
	}
	return begun, err
}

// errNestedGate keeps a validator from waiting for the gate that runs it.
var errNestedGate = errors.New("a validator or setup command can't run the gate")

func (s *Server) done(ctx context.Context, c *treeCall, claim unit.Claim) (*unit.Outcome, error) {
	if c.run != nil && c.run.Chore {
		return nil, errNestedGate
	}
	if err := s.leaveSaves(ctx, c.caller, c.units.Root); err != nil {
		return nil, err
	}
	defer s.asToolCall(c.units.Root)()
	outcome, err := c.units.Done(ctx, claim)
	if err == nil {
		u := outcome.Unit
		s.record(journal.Event{Kind: journal.Done, Run: u.Run, Unit: u.ID, Dir: u.Tree, Text: outcome.String()})
		if !u.Open() {
			s.callsIn(u.Tree).Forget()
		}
	}
	return outcome, err
}

func (s *Server) undo(ctx context.Context, c *treeCall, r unit.Reversal) (*checkpoint.Move, error) {
	move, err := c.units.Undo(ctx, r)
	if err == nil && move.Applied {
		command := "undo"
		if r.Redo {
			command += " --redo"
		}
		s.record(journal.Event{Kind: journal.Note, Dir: c.units.Root, Text: fmt.Sprintf("%s moved the branch from %.12s to %.12s", command, move.From, move.To)})
	}
	return move, err
}

func (s *Server) restore(ctx context.Context, c *treeCall, r unit.Restoration) (*snapshot.Restored, error) {
	restored, err := c.units.Restore(ctx, r)
	if err == nil {
		s.record(journal.Event{Kind: journal.Note, Dir: c.units.Root, Text: "restored from snapshot " + restored.From})
	}
	return restored, err
}
