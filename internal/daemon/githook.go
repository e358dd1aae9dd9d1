package daemon

import (
	"context"

	"agentrelay/classify/action"
	"agentrelay/internal/judge"
	"agentrelay/internal/wire"
)

// judgeGitHook answers the git hook that q.Argv names.
func (s *Server) judgeGitHook(ctx context.Context, q *question) wire.Verdict {
	if q.Argv[0] != "pre-push" {
		return wire.Verdict{Decision: wire.Allow}
	}
	q.event.Command = "git push"
	push := action.Action{Kind: action.Push, Argv: []string{"git", "push"}, Git: &action.Git{Dir: q.Dir}}
	return s.decide(ctx, q, judge.Request{Actions: []action.Action{push}})
}
