package daemon

import (
	"context"
	"slices"
	"strings"
	"time"

	"agentrelay/hooks"
	"agentrelay/install"
	"agentrelay/internal/journal"
	"agentrelay/internal/realpath"
	"agentrelay/internal/run"
	"agentrelay/internal/shim"
	"agentrelay/internal/ui"
	"agentrelay/internal/wire"
)

var allowed = wire.Verdict{Decision: wire.Allow}

// A gitHook is a question from one of our git hooks.
type gitHook struct {
	*question
	// gitDir is the common git folder of the hook's repository. That is not the
	// workspace's own if the workspace was copied or moved, hooks and all.
	gitDir string
	// args are git's arguments to the hook.
	args []string
}

// judgeGitHook answers the git hook that q.Argv names.
func (s *Server) judgeGitHook(ctx context.Context, q *question) wire.Verdict {
	if len(q.Argv) < 2 {
		return shim.Unjudged(wire.ErrMalformed)
	}
	h := gitHook{question: q, gitDir: q.Argv[1], args: q.Argv[2:]}
	if !strings.HasPrefix(h.gitDir, "/") {
		h.gitDir = realpath.Resolve(q.Dir + "/" + h.gitDir)
	}
	switch q.Argv[0] {
	case "pre-push":
		return s.judgePrePush(ctx, h)
	case "pre-commit":
		return s.judgePreCommit(ctx, h)
	case shim.RepairHook:
		s.repairHooks(ctx, q.caller)
		return allowed
	}
	return shim.Unjudged(wire.ErrMalformed)
}

func (h gitHook) inWorkspace() bool { return h.gitDir == h.CommonDir }

// supervised reports whether the hook runs for an agent: one in a run, or under
// the shims, of this workspace or another.
func (h gitHook) supervised() bool {
	return h.run != nil || h.getenv(run.Var) != "" || slices.ContainsFunc(strings.Split(h.getenv("PATH"), ":"), func(dir string) bool {
		return strings.HasSuffix(dir, "/shims") && shim.IsShim(dir+"/git")
	})
}

func (q *question) getenv(name string) string { return shim.Getenv(q.Env, name) }

// fromOwnersHook reports whether the command runs inside one of the owner's git hooks.
func (q *question) fromOwnersHook() bool {
	return hooks.InsideGitHook(q.pid, q.Env, install.HooksDir(q.CommonDir))
}

// probe answers a trial by `agentrelay doctor`. Since it is always a refusal,
// nobody gains by forging one.
func (q *question) probe() (wire.Verdict, bool) {
	word := q.getenv(shim.ProbeVar)
	if word == "" || q.Entrance == wire.ExecWatch {
		return wire.Verdict{}, false
	}
	return wire.Verdict{Decision: wire.Deny, Message: "agentrelay: refused, as " + shim.ProbeVar + " asks: " + ui.Safe(word)}, true
}

// tendHooks keeps the hooks in place while a run is active, since `npm install`
// alone can displace them. It does not hold up the caller.
func (s *Server) tendHooks(who caller) {
	const pause = int64(time.Second)
	last, now := s.hooksTended.Load(), int64(time.Since(s.since))
	if who.run != nil && !who.run.Chore && (last == 0 || now-last > pause) && s.hooksTended.CompareAndSwap(last, now) {
		go s.repairHooks(s.life, who)
	}
}

// repairHooks puts back displaced hooks and chains to the owner's new ones. Only the
// daemon does so: the fallback may be inside a sandbox.
func (s *Server) repairHooks(ctx context.Context, who caller) {
	if s.journal == nil {
		return
	}
	changes, err := install.EnsureHooks(ctx, who.Record)
	if err != nil && ctx.Err() == nil {
		s.log.Warn("the git hooks could not be brought up to date", "error", err)
	}
	if len(changes) > 0 {
		s.record(journal.Event{Kind: journal.Note, Run: who.runID(), Text: "git hooks: " + strings.Join(changes, "; ")})
	}
}
