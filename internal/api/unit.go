package api

import (
	"context"

	"agentrelay/internal/checkpoint"
	"agentrelay/internal/snapshot"
	"agentrelay/internal/state"
	"agentrelay/internal/unit"
)

// The methods for units, checkpoints and snapshots.
var (
	// Begin is [unit.Tree.Begin].
	Begin = TreeMethod[unit.Opening, *unit.Begun]{Name: "begin", Owner: true, Repeatable: true}
	// Done is [unit.Tree.Done], for a claim with only a message.
	Done = TreeMethod[string, *unit.Outcome]{Name: "done"}
	// OwnersDone is [unit.Tree.Done].
	OwnersDone = TreeMethod[unit.Claim, *unit.Outcome]{Name: "owners-done", Owner: true}
	// End is [unit.Tree.End].
	End = TreeMethod[unit.Ending, *unit.Unit]{Name: "end", Owner: true, Repeatable: true}
	// Setup is [unit.Tree.Setup].
	Setup = TreeMethod[None, None]{Name: "setup", Owner: true}
	// Checkpoints is [unit.Tree.Checkpoints].
	Checkpoints = TreeMethod[None, []unit.Listed]{Name: "checkpoints", Repeatable: true}
	// Undo is [unit.Tree.Undo].
	Undo = TreeMethod[unit.Reversal, *checkpoint.Move]{Name: "undo", Owner: true}
	// Snapshots lists the tree's snapshots, newest first.
	Snapshots = TreeMethod[None, []snapshot.Summary]{Name: "snapshots", Repeatable: true}
	// Restore is [unit.Tree.Restore].
	Restore = TreeMethod[unit.Restoration, *snapshot.Restored]{Name: "restore", Owner: true}
)

// A TreeMethod is a [Method] that works in one worktree, and may answer no.
type TreeMethod[Arg, Result any] Method[InTree[Arg], Answer[Result]]

// InTree is the argument of a [TreeMethod].
type InTree[Arg any] struct {
	// Dir is a folder of the tree. A caller in a run always means the run's tree.
	Dir string `json:"dir"`
	Arg Arg    `json:"arg"`
}

// An Answer is the result of a [TreeMethod].
type Answer[Result any] struct {
	Result  Result       `json:"result"`
	Refusal unit.Refusal `json:"refusal,omitempty"`
}

// Call is like [Method.Call], for the tree that holds the folder in. If the answer
// is no, the error is a [unit.Refusal].
func (m TreeMethod[Arg, Result]) Call(ctx context.Context, dir state.Dir, in string, arg Arg, progress func(Progress)) (Result, error) {
	answer, err := Method[InTree[Arg], Answer[Result]](m).Call(ctx, dir, InTree[Arg]{in, arg}, progress)
	if err == nil && answer.Refusal != "" {
		err = answer.Refusal
	}
	return answer.Result, err
}
