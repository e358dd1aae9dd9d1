package daemon

import (
	"context"
	"fmt"
	"slices"
	"time"

	"agentrelay/classify/action"
	"agentrelay/hooks"
	"agentrelay/internal/config"
	"agentrelay/internal/grant"
	"agentrelay/internal/journal"
	"agentrelay/internal/judge"
	"agentrelay/internal/shim"
	"agentrelay/internal/ui"
	"agentrelay/internal/wire"
	"agentrelay/internal/words"
)

func (s *Server) judgePrePush(ctx context.Context, h gitHook) wire.Verdict {
	push, err := hooks.ParseGitPush(h.args, h.Input)
	if err != nil {
		return shim.Unjudged(err)
	}
	h.event.Command = words.Join(push.Argv())
	request := judge.Request{Actions: []action.Action{push.Action(h.Dir, h.gitDir)}}
	if h.supervised() {
		if verdict := s.decide(ctx, h.question, request); verdict.Decision != wire.Allow {
			return verdict
		}
		return s.judgeAgentsPush(ctx, h, push)
	}
	// A copy of the workspace in a temp folder is outside the git rules.
	if !h.inWorkspace() && h.judge.Decide(ctx, request).Rule == "" {
		return allowed
	}
	return s.judgeUnsupervisedPush(h, push)
}

// judgeAgentsPush decides on the refs of an agent's push that the policy has no
// objection to.
func (s *Server) judgeAgentsPush(ctx context.Context, h gitHook, push hooks.GitPush) wire.Verdict {
	if !h.inWorkspace() || h.Config.Guards.Push != config.PushVerified || slices.Contains(h.Config.Guards.Disable, config.GitPush) {
		return allowed
	}
	if err := s.verifyPush(ctx, h, push); err != nil {
		return h.refuse(judge.Verdict{
			Rule: config.GitPush, Reason: err.Error(),
			Instead: "Push only new commits that pass `agentrelay done`, to a branch in push_branches.",
		})
	}
	return allowed
}

// unanswered says why a push that the owner was asked about is refused.
var unanswered = map[shim.Answer]string{
	shim.No:         "the answer was no",
	shim.Silence:    fmt.Sprintf("nobody confirmed it within %v", shim.AnswerTime),
	shim.NoTerminal: "it may be an agent's, and there is no terminal to ask the owner on",
}

// judgeUnsupervisedPush decides on a push that may be the owner's, or that of an
// agent which nobody wrapped. If it answers [wire.Ask], the hook asks again with
// the owner's answer.
func (s *Server) judgeUnsupervisedPush(h gitHook, push hooks.GitPush) wire.Verdict {
	guards := h.Config.Guards
	answered := len(h.Words) == 1
	switch {
	case len(push.Updates) == 0:
		return allowed
	case guards.UnsupervisedPush == config.UnsupervisedAllow, slices.Contains(guards.Disable, config.GitPush):
		h.event.Text = "the config allows it"
	case answered && shim.Answer(h.Words[0]) == shim.Yes:
		h.event.Text = "confirmed on the terminal"
	case !answered && h.inWorkspace() && grant.UsePush(s.dir):
		h.event.Text = "allowed in advance"
	case !answered:
		return wire.Verdict{Decision: wire.Ask, Message: "AgentRelay: allow `" + ui.Safe(h.event.Command) + "`?"}
	default:
		instead := "The owner can run `agentrelay allow push` in a terminal, then push again."
		if !h.inWorkspace() {
			instead = "This repository was moved or copied: the owner can run `agentrelay install` or `agentrelay uninstall` in it."
		}
		return h.refuse(judge.Verdict{
			Rule: config.GitPush, Reason: "this push is not confirmed: " + unanswered[shim.Answer(h.Words[0])],
			Instead: instead, Fix: "guards: {unsupervised_push: allow}",
		})
	}
	h.event.Kind = journal.Allow
	return allowed
}

func (s *Server) allowPush(ctx context.Context, c *call, span time.Duration) (grant.Push, error) {
	s.repairHooks(ctx, c.caller)
	leave := grant.NewPush(span)
	err := leave.Save(s.dir)
	if err == nil {
		s.record(journal.Event{Kind: journal.Grant, Text: leave.String()})
	}
	return leave, err
}
