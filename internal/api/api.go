// Package api lists what the daemon can be asked to do, and is the client that
// asks. The client starts the daemon when there is none.
package api

import (
	"context"
	"errors"
	"fmt"
	"syscall"

	"agentrelay/internal/exact"
	"agentrelay/internal/gate"
	"agentrelay/internal/run"
	"agentrelay/internal/state"
	"agentrelay/internal/wire"
)

// A Method is one of the daemon's operations, with its argument and result.
type Method[Arg, Result any] struct {
	Name string
	// Owner keeps the method from supervised processes.
	Owner bool
	// Repeatable means that it is safe to ask again after the daemon died on it.
	Repeatable bool
	// Watchdog has a daemon that hangs on it ended, for the caller to start another.
	Watchdog bool
}

// None is the argument or result of a method that has none.
type None struct{}

// Progress is news from a method that is still at work.
type Progress struct {
	// Text is for the user.
	Text string `json:"text,omitempty"`
	// Gate is a step of the gate or of setup.
	Gate *gate.Event `json:"gate,omitempty"`
}

// ErrNotRunning is the error when no daemon listens.
var ErrNotRunning = errors.New("the daemon is not running")

// ErrLost is the error when the daemon went away in the middle of a call.
var ErrLost = errors.New("the daemon stopped before it answered; run the command again")

// Call runs the method in the daemon of a state folder, starting that if need be.
// Ending ctx ends the daemon's work too. progress may be nil.
func (m Method[Arg, Result]) Call(ctx context.Context, dir state.Dir, arg Arg, progress func(Progress)) (result Result, err error) {
	const attempts = 10
	for range attempts {
		result, err = m.CallIfRunning(ctx, dir, arg, progress)
		undone, hung := errors.Is(err, ErrNotRunning) || errors.Is(err, wire.ErrRetry), errors.Is(err, ErrHung)
		if !undone && !hung && (!errors.Is(err, ErrLost) || !m.Repeatable) {
			break
		}
		if err := Start(ctx, dir); err != nil {
			return result, err
		}
		if hung && !m.Repeatable {
			return result, ErrLost
		}
	}
	return result, err
}

// CallIfRunning is like [Method.Call], but returns [ErrNotRunning] instead of
// starting a daemon.
func (m Method[Arg, Result]) CallIfRunning(ctx context.Context, dir state.Dir, arg Arg, progress func(Progress)) (result Result, err error) {
	body, err := exact.Marshal(arg)
	if err != nil {
		return result, err
	}
	door := dir.Agent()
	if m.Owner {
		door = dir.Owner()
	}
	conn, err := wire.Dial(door)
	if err != nil {
		if m.Owner && run.RequireOwner(dir) != nil {
			return result, run.ErrSupervised
		}
		return result, dialError(err)
	}
	defer conn.Close()
	defer interruptOnDone(ctx, conn)()
	answer, err := conn.Exchange(wire.KindCall, append([]byte(m.Name+"\n"), body...), func(body []byte) {
		var news Progress
		if progress != nil && exact.Unmarshal(body, &news) == nil {
			progress(news)
		}
	})
	if ctx.Err() != nil && err != nil {
		return result, ctx.Err()
	} else if err != nil {
		if err = exchangeError(err); m.Watchdog && errors.Is(err, ErrHung) {
			_ = healthy(ctx, dir)
		}
		return result, err
	}
	return result, exact.Unmarshal(answer, &result)
}

// interruptOnDone ends conn's exchange when ctx ends. Once release returns, conn
// is no longer touched.
func interruptOnDone(ctx context.Context, conn *wire.Conn) (release func()) {
	done := make(chan struct{})
	stop := context.AfterFunc(ctx, func() { conn.Interrupt(); close(done) })
	return func() {
		if !stop() {
			<-done
		}
	}
}

// ErrHung is the error when the daemon gives no sign of life.
var ErrHung = errors.New("the daemon does not answer; run `agentrelay stop`, then try again")

func dialError(err error) error {
	switch {
	case errors.Is(err, syscall.ENOENT), errors.Is(err, syscall.ECONNREFUSED):
		return ErrNotRunning
	case errors.Is(err, syscall.EAGAIN):
		return ErrHung
	}
	return fmt.Errorf("the daemon is out of reach (%w); if this runs in a sandbox, run it outside", err)
}

func exchangeError(err error) error {
	refusal, refused := errors.AsType[wire.Refusal](err)
	switch {
	case refused && string(refusal) == run.ErrSupervised.Error():
		return run.ErrSupervised
	case refused && string(refusal) == run.ErrTreeBusy.Error():
		return run.ErrTreeBusy
	case refused, errors.Is(err, wire.ErrRetry), errors.Is(err, wire.ErrTooLarge):
		return err
	case errors.Is(err, syscall.ECONNRESET), errors.Is(err, syscall.EPIPE):
		return wire.ErrRetry // the daemon died with the request unread
	case errors.Is(err, syscall.EAGAIN):
		return ErrHung
	}
	return ErrLost
}
