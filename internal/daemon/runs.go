package daemon

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"agentrelay/internal/api"
	"agentrelay/internal/egress"
	"agentrelay/internal/journal"
	"agentrelay/internal/redact"
	"agentrelay/internal/run"
	"agentrelay/internal/wire"
)

// A liveRun is a run in progress. It does not change once it is listed.
type liveRun struct {
	run.Record
	// secrets are the NAME=VALUE entries that it handed over.
	secrets      []string
	secretValues []string
	// hostsSeen holds what the journal already says of its network use.
	hostsSeen *egress.Seen
	// life ends with the run, or with the daemon.
	life context.Context
	end  context.CancelFunc
}

// runs is the list of runs in progress. Reading it takes no lock.
type runs struct {
	mu   sync.Mutex // held to change the list
	list atomic.Pointer[[]*liveRun]

	stopOnce sync.Once
	// stopping is closed when the owner has asked every run to end.
	stopping chan struct{}
}

func (rs *runs) all() []*liveRun {
	if list := rs.list.Load(); list != nil {
		return *list
	}
	return nil
}

func (rs *runs) find(id string) *liveRun {
	for _, r := range rs.all() {
		if r.ID == id {
			return r
		}
	}
	return nil
}

// replace takes out the run with the given ID, and puts in those given.
func (rs *runs) replace(id string, with ...*liveRun) {
	list := append(slices.DeleteFunc(slices.Clone(rs.all()), func(r *liveRun) bool { return r.ID == id }), with...)
	rs.list.Store(&list)
}

// adoptRuns takes over the runs of the previous daemon.
func (s *Server) adoptRuns() {
	s.runs.stopping = make(chan struct{})
	for _, record := range run.List(s.dir) {
		r, err := s.open(record)
		if err != nil {
			s.log.Error("a run could not be taken over", "run", record.ID, "error", err)
			continue
		}
		s.runs.replace(r.ID, r)
	}
	s.buryRuns()
}

// open starts serving a run's own door.
func (s *Server) open(record run.Record) (*liveRun, error) {
	r := &liveRun{Record: record, hostsSeen: new(egress.Seen)}
	r.life, r.end = context.WithCancel(s.life)
	if err := s.listen(r.life, door{Door: record.Door(s.dir), run: record.ID}); err != nil {
		r.end()
		return nil, err
	}
	return r, nil
}

func (s *Server) attach(_ context.Context, _ *call, a api.Attachment) (run.Record, error) {
	if !filepath.IsLocal(a.Run.ID) {
		return run.Record{}, wire.ErrMalformed
	}
	s.buryRuns()
	s.runs.mu.Lock()
	defer s.runs.mu.Unlock()
	known := s.runs.find(a.Run.ID)
	fresh := known == nil
	if fresh && !a.Run.Chore && slices.ContainsFunc(s.runs.all(), func(r *liveRun) bool { return !r.Chore && r.Tree == a.Run.Tree }) {
		return run.Record{}, run.ErrTreeBusy
	}
	if fresh {
		a.Run.Journal = s.journal.End()
		err := a.Run.Save(s.dir)
		if err == nil {
			known, err = s.open(a.Run)
		}
		if err != nil {
			return run.Record{}, errors.Join(err, os.RemoveAll(s.dir.Run(a.Run.ID)))
		}
	}
	r := *known
	r.secrets, r.secretValues = a.Secrets, redact.Values(a.Secrets)
	s.runs.replace(r.ID, &r)
	if fresh && !r.Chore {
		s.record(journal.Event{Kind: journal.RunStart, Run: r.ID, Command: a.Command, Dir: r.Tree})
	}
	return r.Record, nil
}

// serveHold keeps a connection open for as long as a run lasts, so that each side
// learns at once when the other dies, and the run learns if the daemon hangs. It
// does not count as work.
func (s *Server) serveHold(c *client, arg []byte) {
	var id string
	if !c.door.owner {
		c.fail(run.ErrSupervised)
		return
	}
	_ = json.Unmarshal(arg, &id) // no run has an empty ID
	r := s.runs.find(id)
	if r == nil {
		c.finish(wire.KindRetry, nil)
		return
	}
	ctx, release := s.whileConnected(c)
	defer release()
	c.startBeat()
	select {
	case <-s.runs.stopping:
		c.finish(wire.KindResult, []byte("{}"))
	case <-r.life.Done():
		c.finish(wire.KindRetry, nil)
	case <-ctx.Done():
		c.finish(wire.KindRetry, nil)
		// The socket closes a moment before the process is gone.
		time.AfterFunc(100*time.Millisecond, s.buryRuns)
	}
}

func (s *Server) detach(_ context.Context, _ *call, e api.Ending) (api.None, error) {
	s.close(e.Run, journal.Event{Exit: &e.Exit})
	return api.None{}, nil
}

// buryRuns closes the runs whose supervisor died without a word.
func (s *Server) buryRuns() {
	for _, r := range s.runs.all() {
		if !r.Alive() {
			s.close(r.ID, journal.Event{Text: "its supervisor died"})
		}
	}
}

func (s *Server) close(id string, ending journal.Event) {
	if r := s.runs.find(id); r != nil {
		s.reap(id)
		s.endUnit(r.Record, time.Time{})
	}
	s.runs.mu.Lock()
	defer s.runs.mu.Unlock()
	r := s.runs.find(id)
	if r == nil {
		return
	}
	r.end()
	if !r.Chore {
		s.noteSilentHook(r, ending.Exit)
		ending.Kind, ending.Run = journal.RunEnd, id
		s.record(ending)
	}
	s.runs.replace(id)
	if err := os.RemoveAll(s.dir.Run(id)); err != nil {
		s.log.Warn("a run's folder stays", "error", err)
	}
}

// stop ends every run, then the daemon.
func (s *Server) stop(ctx context.Context, _ *call, _ api.None) (api.Stopped, error) {
	const patience = 15 * time.Second
	defer s.leave()
	s.buryRuns()
	var stopped api.Stopped
	for _, r := range s.runs.all() {
		if !r.Chore {
			stopped.Runs++
		}
	}
	s.runs.stopOnce.Do(func() { close(s.runs.stopping) })
	deadline := time.Now().Add(patience)
	for ; len(s.runs.all()) > 0 && ctx.Err() == nil; s.buryRuns() {
		for _, r := range s.runs.all() {
			// A supervisor that is suspended hears nothing. Its keeper ends the tree when it dies.
			if time.Now().After(deadline) && r.Alive() {
				_ = syscall.Kill(r.PID, syscall.SIGKILL)
			} else if r.Alive() {
				_ = syscall.Kill(r.PID, syscall.SIGCONT)
			}
		}
		time.Sleep(5 * time.Millisecond)
	}
	return stopped, nil
}
