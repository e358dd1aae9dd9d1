package daemon

import (
	"context"
	"errors"
	"os"
	"syscall"

	"agentrelay/internal/api"
	"agentrelay/internal/run"
	"agentrelay/internal/shim"
	"agentrelay/internal/state"
	"agentrelay/internal/wire"
)

// Fallback answers a request that found no daemon. It starts one and asks, unless
// alone is set. Failing that it judges here with the same code, but keeps no
// journal and takes no snapshot.
func Fallback(ctx context.Context, dir state.Dir, request *wire.Request, alone bool) wire.Verdict {
	if !alone {
		if verdict, err := askNewDaemon(ctx, dir, request); err == nil {
			return verdict
		}
	}
	s := &Server{dir: dir}
	t, err := s.inForce()
	if err != nil {
		return shim.Unjudged(err)
	}
	who := caller{trusted: t, pid: os.Getppid(), run: s.ownRun()}
	var verdict wire.Verdict
	s.answer(ctx, &question{Request: request, caller: who}, func(v wire.Verdict) { verdict = v })
	return verdict
}

func askNewDaemon(ctx context.Context, dir state.Dir, request *wire.Request) (wire.Verdict, error) {
	conn, err := wire.Dial(dir.Agent())
	if errors.Is(err, syscall.ENOENT) || errors.Is(err, syscall.ECONNREFUSED) {
		if err = api.Start(ctx, dir); err == nil {
			conn, err = wire.Dial(dir.Agent())
		}
	}
	if err != nil {
		return wire.Verdict{}, err
	}
	defer conn.Close()
	return conn.Ask(request)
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
