// Package judge gives the verdict on a command: classify says what it would do,
// and policy whether it may. The daemon, the check command and the fallback
// without a daemon all come through here, so they can't disagree.
package judge

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"agentrelay/classify"
	"agentrelay/classify/action"
	"agentrelay/internal/config"
	"agentrelay/internal/gitfiles"
	"agentrelay/internal/memo"
	"agentrelay/internal/policy"
	"agentrelay/internal/trust"
)

// A Request is a command to judge: Argv or Script, and any ready-made Actions.
type Request struct {
	Argv   []string
	Script string
	// Actions come from a hook that reports a file edit or a fetch.
	Actions []action.Action
	// Dir is the working directory; the default is Tree.
	Dir string
	// Env is the command's environment. With nil, every variable is unknown.
	Env []string
	// Stdin is what the command would read, as in [classify.Request].
	Stdin string
	// Tree is the worktree that it is judged against; the default is the main one.
	Tree string
	// Hosts holds the run's model hosts, and those that the owner has opened.
	Hosts []string
	// Work says whose work is whose. With nil, all that is uncommitted is the owner's.
	Work policy.Work
	// OwnersHook means that the command comes from one of the owner's git hooks.
	OwnersHook bool
	// Watched means that a later layer will see each exec with its real arguments.
	Watched bool
}

// A Verdict says whether a command may run.
type Verdict = policy.Verdict

// A Judge gives verdicts under one trusted config. It is safe for concurrent
// use, and caches no verdict.
type Judge struct {
	record    *trust.Record
	gitConfig *gitfiles.Reader
	policies  memo.Map[string, *policy.Policy] // by tree
}

// New returns the judge for a trusted repository.
func New(record *trust.Record) *Judge {
	return &Judge{record: record, gitConfig: gitfiles.NewReader(record.Home, record.Env)}
}

// Decide judges a request. It runs nothing of it. A fault in a parser is a
// refusal, so that no input can stop the daemon or slip past it.
func (j *Judge) Decide(ctx context.Context, r Request) (verdict Verdict) {
	defer func() {
		if fault := recover(); fault != nil {
			verdict = Verdict{
				Rule:    config.Unreadable,
				Reason:  fmt.Sprintf("AgentRelay failed on this command (%v)", fault),
				Instead: "Write it as simpler commands, and tell the owner about this fault.",
			}
		}
	}()
	tree := cmp.Or(r.Tree, j.record.Main)
	rules := j.policy(tree)
	actions := r.Actions
	if len(r.Argv) > 0 || r.Script != "" {
		found := classify.Classify(classify.Request{
			Argv: r.Argv, Script: r.Script, Dir: cmp.Or(r.Dir, tree), Env: r.Env, Stdin: r.Stdin,
			GitConfig: j.gitConfig.Lookup(), Hidden: rules.Hidden,
		})
		if actions = found; len(r.Actions) > 0 {
			actions = slices.Concat(r.Actions, found)
		}
	}
	return rules.Check(ctx, actions, policy.Situation{Hosts: r.Hosts, Work: r.Work, OwnersHook: r.OwnersHook, Watched: r.Watched})
}

func (j *Judge) policy(tree string) *policy.Policy {
	known, ok := j.policies.Load(tree)
	if !ok {
		known = policy.New(j.record, tree, j.gitConfig)
		j.policies.Store(tree, known)
	}
	return known
}
