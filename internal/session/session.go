// Package session is the life of a run, as its supervising process sees it: it
// announces the run to the daemon, keeps a daemon alive for it, supervises its
// command and sums up what happened.
package session

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"agentrelay/internal/api"
	"agentrelay/internal/isolate"
	"agentrelay/internal/redact"
	"agentrelay/internal/run"
	"agentrelay/internal/supervise"
	"agentrelay/internal/trust"
	"agentrelay/internal/words"
)

// ErrStopped is the cause of a session's end when the owner ran `agentrelay stop`.
var ErrStopped = errors.New("stopped by the owner")

// errStateGone ends a run whose shims and daemon are no more.
var errStateGone = errors.New("the state folder was deleted, and the guards with it, so the run was ended; " +
	"its changes are in the tree, and `agentrelay install` puts the guards back")

// A Session is one run in progress.
type Session struct {
	Trusted *trust.Record
	Run     run.Record

	// outcome is that of the latest process.
	outcome supervise.Outcome
	// life ends when the run is to end.
	life context.Context
	end  context.CancelCauseFunc
	// held is closed once nothing revives the daemon any more.
	held chan struct{}
}

// Open announces a run of the command argv. Close it when the run is over. The
// journal masks the environment's secrets, and the value of each NAME=VALUE in more.
func Open(ctx context.Context, trusted *trust.Record, record run.Record, argv []string, more ...string) (*Session, error) {
	secrets := slices.DeleteFunc(os.Environ(), func(entry string) bool { return !redact.SecretVariable(entry) })
	for _, entry := range more {
		secrets = append(secrets, redact.AsSecret(entry))
	}
	attachment := api.Attachment{Run: withAgent(record, argv), Command: words.Join(argv), Secrets: secrets}
	record, err := api.Attach.Call(ctx, trusted.State, attachment, nil)
	if err != nil {
		return nil, err
	}
	s := &Session{Trusted: trusted, Run: record, held: make(chan struct{})}
	s.life, s.end = context.WithCancelCause(ctx)
	go s.hold(attachment)
	return s, nil
}

// Context ends when the run is to end. Its cause may be [ErrStopped].
func (s *Session) Context() context.Context { return s.life }

// hold replaces the daemon whenever it dies, until the run ends or is stopped.
func (s *Session) hold(attachment api.Attachment) {
	defer close(s.held)
	const longestPause = 5 * time.Second
	for pause := time.Duration(0); ; {
		if _, err := api.Hold.CallIfRunning(s.life, s.Trusted.State, s.Run.ID, nil); err == nil {
			s.end(ErrStopped)
		}
		select {
		case <-s.life.Done():
		case <-time.After(pause):
		}
		// Both may be ready, and an attachment that came after the end would start the run again.
		if s.life.Err() != nil {
			return
		}
		if _, err := api.Attach.Call(s.life, s.Trusted.State, attachment, nil); err == nil {
			pause = time.Millisecond
		} else if errors.Is(err, trust.ErrNotInstalled) {
			s.end(errStateGone)
		} else {
			pause = min(2*pause+10*time.Millisecond, longestPause)
		}
	}
}

// Supervise runs a command as part of the run, and returns its exit status.
func (s *Session) Supervise(p supervise.Process) (int, error) {
	p.Trusted, p.Run = s.Trusted, s.Run
	if !s.Run.Chore {
		p.Env = withoutSigning(p.Env)
	}
	release, err := s.equip(&p)
	if err != nil {
		return 0, err
	}
	defer release()
	s.outcome, err = p.Wait(s.life)
	if errors.Is(context.Cause(s.life), errStateGone) {
		err = errStateGone
	}
	return s.outcome.Status, err
}

// Isolation says what was in force for the latest command.
func (s *Session) Isolation() isolate.Report { return s.outcome.Isolation }

// SuperviseUntil is [Session.Supervise] for a command that may be ended while the
// run goes on. ctx must derive from [Session.Context].
func (s *Session) SuperviseUntil(ctx context.Context, p supervise.Process) (int, error) {
	turn := *s
	turn.life = ctx
	defer func() { s.outcome = turn.outcome }()
	return turn.Supervise(p)
}

// withoutSigning switches git's signing off, so that nothing waits for a passphrase.
func withoutSigning(env []string) []string {
	const prefix = "GIT_CONFIG_PARAMETERS="
	settings := "'commit.gpgsign=false' 'tag.gpgsign=false'"
	env = slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		earlier, ok := strings.CutPrefix(entry, prefix)
		if ok && earlier != "" {
			settings = earlier + " " + settings
		}
		return ok
	})
	return append(env, prefix+settings)
}

// Close records the end of the run.
func (s *Session) Close(ctx context.Context, exit int) error {
	s.end(nil)
	<-s.held
	detach := api.Detach.Call
	if errors.Is(context.Cause(s.life), ErrStopped) {
		detach = api.Detach.CallIfRunning
	}
	_, err := detach(context.WithoutCancel(ctx), s.Trusted.State, api.Ending{Run: s.Run.ID, Exit: exit}, nil)
	return err
}
