// Package daemon is the process that answers a workspace's shims, hooks and
// commands. It wires the other packages together and holds no rules.
//
// There is one for each state folder. It is started on demand, and leaves when
// it has been idle for a while. It listens only on unix sockets, behind two
// doors: the agent's, for verdicts, the gate and questions, and the owner's, for
// everything else. Each run also gets an agent's door of its own.
package daemon

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
	"github.com/hashicorp/go-hclog"

	"agentrelay/internal/api"
	"agentrelay/internal/journal"
	"agentrelay/internal/proc"
	"agentrelay/internal/redact"
	"agentrelay/internal/state"
)

// idleLimit is how long the daemon stays with no run and no request.
const idleLimit = 10 * time.Minute

// A Server is the daemon's state.
type Server struct {
	dir   state.Dir
	log   hclog.Logger
	since time.Time
	// journal is nil when there is no daemon, and the Server only gives a verdict.
	journal *journal.Writer
	// journalErr is why the last event was not recorded.
	journalErr atomic.Pointer[error]

	methods map[string]method
	trusted atomic.Pointer[trusted]
	runs    runs
	opened  openedHosts
	hooked  hookedSessions
	calls   callLogs
	// hooksTended is when a run's git hooks were last looked at, as time since the start.
	hooksTended atomic.Int64
	// program is the binary that the daemon was started from.
	program os.FileInfo

	// life ends when the daemon is to leave.
	life  context.Context
	leave context.CancelFunc
	// busy is read-locked by each request, so that leaving waits for them.
	busy     sync.RWMutex
	requests atomic.Uint64
	heart    heart
	// resting calls [rest] once requests have ceased.
	resting *time.Timer
}

// Serve is the daemon of a state folder. It calls ready once it is listening, or
// has found that another daemon is. It returns when it is idle, told to stop, or
// ctx ends.
func Serve(ctx context.Context, dir state.Dir, ready func()) error {
	lock, err := acquire(ctx, dir)
	if lock == nil {
		return err
	}
	defer lock.Close()

	s := &Server{dir: dir, since: time.Now(), journal: journal.NewWriter(dir.Journal()), log: newLog(dir)}
	defer s.journal.Close()
	s.life, s.leave = context.WithCancel(ctx)
	defer s.leave()
	s.program, _ = os.Stat(dir.Program())
	if _, err := s.inForce(); err != nil {
		return err
	}
	s.resting = time.AfterFunc(restAfter, rest)
	s.route()
	s.endOrphanedUnits()
	s.adoptRuns()
	if err := errors.Join(s.listen(s.life, door{Door: dir.Owner(), owner: true}), s.listen(s.life, door{Door: dir.Agent()})); err != nil {
		return err
	}
	s.leaveIfDisplaced()
	s.log.Info("listening", "pid", os.Getpid())
	ready()

	s.waitUntilIdle()
	s.busy.Lock()
	s.log.Info("leaving")
	return nil
}

// acquire takes the daemon's lock, waiting for a predecessor that is leaving. It
// returns nil and no error if another daemon is there to stay.
func acquire(ctx context.Context, dir state.Dir) (*flock.Flock, error) {
	const patience = 20 * time.Second
	lock := flock.New(dir.Lock())
	for start := time.Now(); ; {
		if locked, err := lock.TryLock(); err != nil {
			return nil, fmt.Errorf("%w; check that the folder is writable", err)
		} else if locked {
			break
		}
		if _, err := api.Status.CallIfRunning(ctx, dir, api.None{}, nil); err == nil {
			return nil, nil
		} else if ctx.Err() != nil || time.Since(start) > 2*patience {
			return nil, api.ErrHung
		} else if time.Since(start) > patience {
			api.Depose(dir) // it neither answers nor leaves
		}
		time.Sleep(2 * time.Millisecond)
	}
	self, _ := proc.Lookup(os.Getpid())
	// On a full disk this fails, and only `stop` of a hung daemon needs it.
	_ = os.WriteFile(dir.Lock(), fmt.Appendf(nil, "%d %d\n", self.PID, self.Start), 0o600)
	return lock, nil
}

func (s *Server) waitUntilIdle() {
	for {
		before := s.requests.Load()
		select {
		case <-s.life.Done():
			return
		case <-time.After(idleLimit):
		}
		s.buryRuns()
		if s.requests.Load() == before && len(s.runs.all()) == 0 {
			s.leaveIfFree()
		}
	}
}

// record appends an event to the journal, masking the secrets that the runs have
// handed over and those in env. A journal that can't be written refuses no
// command: status reports it.
func (s *Server) record(event journal.Event, env ...string) {
	if s.journal == nil {
		return
	}
	if err := s.journal.Append(event, s.redactor(env)); err != nil {
		if s.journalErr.Swap(&err) == nil {
			s.log.Error("the journal can't be written", "error", err)
		}
	} else {
		s.journalErr.Store(nil)
	}
}

// redactor knows the secrets of every run, and those in env.
func (s *Server) redactor(env []string) redact.Redactor {
	values := redact.Values(env)
	for _, r := range s.runs.all() {
		values = append(values, r.secretValues...)
	}
	return redact.New(values...)
}
