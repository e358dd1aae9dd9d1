package daemon

import (
	"context"
	"errors"
	"os"
	"syscall"

	"agentrelay/internal/api"
	"agentrelay/internal/journal"
	"agentrelay/internal/run"
	"agentrelay/internal/shim"
	"agentrelay/internal/state"
	"agentrelay/internal/wire"
)

// Fallback answers a request that found no daemon. It starts one, or replaces one
// that hangs, and asks. Failing that it judges here with the same code, but takes
// no snapshot, and the journal has the verdict only if it can be written from here.
func Fallback(ctx context.Context, dir state.Dir, request *wire.Request) wire.Verdict {
	if verdict, ok := askNewDaemon(ctx, dir, request); ok {
		return verdict
	}
	s := &Server{dir: dir}
	t, err := s.inForce()
	if err != nil {
		return shim.Unjudged(err)
	}
	who := caller{trusted: t, pid: os.Getppid(), run: s.ownRun()}
	var verdict wire.Verdict
	q := &question{Request: request, caller: who}
	if s.answer(ctx, q, func(v wire.Verdict) { verdict = v }); q.event.Kind != "" {
		_ = journal.AppendWithoutDaemon(dir.Journal(), q.event, s.redactor(q.Env)) // a sandbox may forbid that
	}
	return verdict
}

// askNewDaemon asks again if that daemon dies too, since only a daemon takes snapshots.
func askNewDaemon(ctx context.Context, dir state.Dir, request *wire.Request) (wire.Verdict, bool) {
	const attempts = 3
	for range attempts {
		if api.Start(ctx, dir) != nil {
			break
		}
		verdict, err := shim.AskDaemon(dir, request)
		if err == nil {
			return verdict, true
		} else if errors.Is(err, syscall.EAGAIN) {
			break
		}
	}
	return wire.Verdict{}, false
}

// ownRun returns the run that this process belongs to, from the records on disk.
// A sandbox may hide its ancestors, so its environment counts too.
func (s *Server) ownRun() *liveRun {
	for _, record := range run.List(s.dir) {
		r := &liveRun{Record: record}
		if os.Getenv(run.Var) == s.dir.Run(r.ID) {
			return r
		}
		s.runs.replace(r.ID, r)
	}
	return s.enclosingRun(os.Getpid())
}
