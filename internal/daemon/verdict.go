package daemon

import (
	"context"
	"slices"
	"strings"

	"agentrelay/classify/action"
	"agentrelay/internal/config"
	"agentrelay/internal/journal"
	"agentrelay/internal/judge"
	"agentrelay/internal/shim"
	"agentrelay/internal/ui"
	"agentrelay/internal/wire"
	"agentrelay/internal/words"
)

// A question is a request for a verdict, and who sent it.
type question struct {
	*wire.Request
	caller
	// event is what the journal will say of it. Its Kind is empty for nothing.
	event journal.Event
	// actions are what the command would do, once it is allowed.
	actions []action.Action
	// knownRoot spares [question.root] a second search.
	knownRoot string
}

// root returns the worktree that the question is judged against.
func (q *question) root() string {
	if q.knownRoot == "" {
		q.knownRoot = q.tree(q.Dir)
	}
	return q.knownRoot
}

// answer decides a question and hands the verdict to reply. A refusal is in the
// journal before it is given; an allowed command does not wait for that.
func (s *Server) answer(ctx context.Context, q *question, reply func(wire.Verdict)) {
	if verdict, ok := q.probe(); ok {
		reply(verdict)
		return
	}
	s.tendHooks(q.caller)
	if q.Dir == "" {
		q.Dir = action.Unknown
	}
	var verdict wire.Verdict
	switch q.Entrance {
	case wire.Shim, wire.ExecWatch:
		verdict = s.judgeCommand(ctx, q)
		q.quieten()
	case wire.AgentHook:
		verdict = s.judgeAgentHook(ctx, q)
	case wire.GitHook:
		verdict = s.judgeGitHook(ctx, q)
	default:
		verdict = shim.Unjudged(wire.ErrMalformed)
	}
	if verdict.Message != "" {
		verdict.Message = ui.SafeLines(s.redactor(q.Env).String(verdict.Message))
	}
	if verdict.Decision == wire.Allow {
		reply(verdict)
	} else {
		defer reply(verdict)
	}
	if q.event.Kind != "" {
		q.event.Run, q.event.Entrance, q.event.Dir = q.runID(), string(q.Entrance), action.Show(q.Dir)
		if q.event.Command == "" {
			q.event.Command = commandText(q.Argv)
		}
		s.record(q.event, q.secretsAround()...)
	}
}

// secretsAround returns the variables whose secrets the question's event may hold.
// Its run may have ended, and the daemon forgotten them, by the time that is written.
func (q *question) secretsAround() []string {
	if q.run == nil {
		return q.Env
	}
	return slices.Concat(q.Env, q.run.secrets)
}

func (s *Server) judgeCommand(ctx context.Context, q *question) wire.Verdict {
	if q.Entrance == wire.ExecWatch && q.Input != "" {
		return q.refuse(judge.Verdict{
			Rule: config.Unreadable, Reason: "the arguments of this program could not be read: " + q.Input,
			Instead: "Start it from an ordinary shell.",
		})
	}
	request := judge.Request{Argv: q.Argv}
	if q.Words != nil {
		request.Argv = q.Words
	}
	return s.decide(ctx, q, request)
}

// decide is the one road to a verdict. The entrance says what is asked; decide
// adds the circumstances, and fills in the question's event.
func (s *Server) decide(ctx context.Context, q *question, request judge.Request) wire.Verdict {
	request.Dir, request.Env, request.Tree = q.Dir, q.Env, q.root()
	request.Hosts, request.OwnersHook = s.extraHosts(q.caller), q.OwnersHook || q.fromOwnersHook()
	request.Watched = q.run != nil && !q.run.Unwatched
	request.Work = s.workIn(q.caller, request.Tree)
	verdict := q.judge.Decide(ctx, request)
	if verdict.Rule != "" {
		return q.refuse(verdict)
	}
	if unsaved := s.saveAtRisk(ctx, q, request.Tree, verdict); unsaved.Rule != "" {
		return q.refuse(unsaved)
	}
	q.event.Kind, q.event.Unknown, q.actions = journal.Allow, verdict.Unknown, verdict.Actions
	q.event.Minor = q.event.Minor || q.routine()
	s.noteGit(q, request.Tree)
	return wire.Verdict{Decision: wire.Allow}
}

// routine reports whether an allowed command is a mere step: of one that is already
// recorded, of a validator, or of `agentrelay doctor`.
func (q *question) routine() bool {
	switch {
	case q.Entrance == wire.ExecWatch:
		return true
	case q.run != nil:
		return q.run.Chore && q.event.Snapshot == ""
	}
	return q.Entrance == wire.Shim && slices.Equal(q.Argv[1:], shim.TrialArgs(q.Argv[0]))
}

// refuse turns a judge's refusal into the answer and its event.
func (q *question) refuse(verdict judge.Verdict) wire.Verdict {
	q.event.Kind, q.event.Rule, q.event.Reason, q.event.Fix = journal.Deny, string(verdict.Rule), verdict.Reason, verdict.Fix
	// Agents wrap a command in pages of shell, where the refused part would be lost.
	const longWrapper = 300
	if cause := verdict.Cause; cause != nil && len(cause.Argv) > 0 && q.event.Command == "" && len(commandText(q.Argv)) > longWrapper {
		q.event.Command = commandText(cause.Argv)
	}
	return wire.Verdict{Decision: wire.Deny, Message: verdict.Message()}
}

// commandText is a command as people would type it: for "sh -c TEXT", the text.
func commandText(argv []string) string {
	if len(argv) == 3 && strings.HasSuffix(argv[0], "sh") && argv[1] == "-c" {
		return argv[2]
	}
	return action.Show(words.Join(argv))
}
