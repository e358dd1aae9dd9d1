package daemon

import (
	"bytes"
	"context"
	"fmt"
	"os"

	"agentrelay/internal/api"
	"agentrelay/internal/exact"
	"agentrelay/internal/run"
	"agentrelay/internal/wire"
)

// A method is a handler, with its types erased.
type method struct {
	owner bool
	serve func(context.Context, *call, []byte) ([]byte, error)
}

// A call is one use of a method.
type call struct {
	caller
	client *client
}

// progress sends news to the caller.
func (c *call) progress(news api.Progress) {
	if body, err := exact.Marshal(news); err == nil {
		c.client.send(wire.KindProgress, body)
	}
}

// handle serves a method. The handler's context ends when the caller or the
// daemon leaves.
func handle[Arg, Result any](s *Server, m api.Method[Arg, Result], handler func(context.Context, *call, Arg) (Result, error)) {
	s.methods[m.Name] = method{owner: m.Owner, serve: func(ctx context.Context, c *call, body []byte) ([]byte, error) {
		var arg Arg
		if err := exact.Unmarshal(body, &arg); err != nil {
			return nil, wire.ErrMalformed
		}
		result, err := handler(ctx, c, arg)
		if err != nil {
			return nil, err
		}
		return exact.Marshal(result)
	}}
}

func (s *Server) serveCall(c *client, body []byte) {
	name, arg, _ := bytes.Cut(body, []byte("\n"))
	// An upgrade takes effect between requests.
	if _, upgraded := s.upgrade(); upgraded {
		s.leaveIfFree()
	}
	if string(name) == api.Hold.Name {
		s.serveHold(c, arg)
		return
	}
	if !s.enter(c) {
		return
	}
	defer s.busy.RUnlock()
	ctx, release := s.whileConnected(c)
	defer release()
	if result, err := s.dispatch(ctx, c, string(name), arg); err != nil {
		c.fail(err)
	} else {
		c.finish(wire.KindResult, result)
	}
}

func (s *Server) dispatch(ctx context.Context, c *client, name string, arg []byte) ([]byte, error) {
	m, known := s.methods[name]
	if !known {
		return nil, fmt.Errorf("the running daemon has no method %.40q; run `agentrelay stop`, then try again", name)
	}
	who, err := s.identify(c)
	if err != nil {
		return nil, err
	}
	if m.owner && !who.owner {
		return nil, run.ErrSupervised
	}
	return m.serve(ctx, &call{caller: who, client: c}, arg)
}

// whileConnected returns a context that ends when the client hangs up or the
// daemon leaves.
func (s *Server) whileConnected(c *client) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(s.life)
	go func() {
		_, _ = c.conn.Read(make([]byte, 1))
		cancel()
	}()
	return ctx, cancel
}

func (s *Server) status(context.Context, *call, api.None) (api.DaemonStatus, error) {
	s.buryRuns()
	status := api.DaemonStatus{PID: os.Getpid(), Since: s.since}
	for _, r := range s.runs.all() {
		status.Runs = append(status.Runs, r.Record)
	}
	if err := s.journalErr.Load(); err != nil {
		status.JournalError = (*err).Error()
	}
	return status, nil
}
