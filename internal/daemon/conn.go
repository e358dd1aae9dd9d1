package daemon

import (
	"bufio"
	"errors"
	"fmt"
	"net"
	"os"
	"runtime"
	"runtime/debug"
	"sync"
	"time"

	"agentrelay/internal/wire"
)

const (
	// stallLimit is how long a client may take over reading.
	stallLimit = time.Minute
	// pauseLimit is how long it may pause in a greeting or a frame. It is then told to ask again.
	pauseLimit = wire.Patience * time.Second
)

// A client is one admitted connection.
type client struct {
	conn  *net.UnixConn
	in    *bufio.Reader
	door  door
	pid   int
	heart *heart

	mu sync.Mutex
	// waiting is set from the start of work on a request until its last frame.
	waiting bool
}

var readers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, 16<<10) }}

// growStack gives the goroutine a verdict's worth of stack in one step. Doubling it
// again and again from deep in the parser takes a fifth of the time of a request.
// Pass false: the frame need only exist.
//
//go:noinline
func growStack(fill bool) {
	if fill {
		var frame [24 << 10]byte
		runtime.KeepAlive(&frame)
	}
}

func (s *Server) serve(conn *net.UnixConn, d door) {
	defer conn.Close()
	growStack(false)
	c := &client{conn: conn, door: d, heart: &s.heart, in: readers.Get().(*bufio.Reader)}
	defer readers.Put(c.in)
	c.in.Reset(conn)
	var err error
	if c.pid, err = d.admit(conn, c); err != nil {
		c.fail(err)
		return
	}
	for s.serveRequest(c) {
		s.giveWayToUpgrade()
		// The exec watch keeps its connection for a whole run.
		if _, err := c.in.Peek(1); err != nil {
			return
		}
	}
}

// Read reads what the client owes, and gives up on one that stalls.
func (c *client) Read(p []byte) (int, error) {
	if c.in.Buffered() == 0 {
		_ = c.conn.SetReadDeadline(time.Now().Add(pauseLimit))
		defer c.conn.SetReadDeadline(time.Time{}) //nolint:errcheck // fails only once closed
	}
	n, err := c.in.Read(p)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		err = errStalled
	}
	return n, err
}

var errStalled = errors.New("the client stalled")

// serveRequest answers one request, and reports whether another may follow.
func (s *Server) serveRequest(c *client) (more bool) {
	kind, body, err := wire.ReadFrame(c)
	if err != nil {
		if errors.Is(err, wire.ErrTooLarge) || errors.Is(err, errStalled) {
			c.fail(err)
		}
		return false
	}
	s.requests.Add(1)
	defer s.putOffRest()
	defer func() {
		if fault := recover(); fault != nil {
			s.log.Error("a request panicked", "fault", s.redactor(nil).String(fmt.Sprint(fault)), "stack", string(debug.Stack()))
			c.fail(fmt.Errorf("the daemon hit a fault of its own; please report it with %s", s.dir.Log()))
		}
	}()
	switch kind {
	case wire.KindRequest:
		return s.serveVerdict(c, body)
	case wire.KindCall:
		s.serveCall(c, body)
	case wire.KindTunnel:
		s.serveTunnel(c, string(body))
	default:
		c.fail(wire.ErrMalformed)
	}
	return false
}

// enter starts work on a request, unless the daemon is leaving. The caller must
// then unlock s.busy.
func (s *Server) enter(c *client) bool {
	if s.busy.RLock(); s.life.Err() != nil {
		s.busy.RUnlock()
		c.finish(wire.KindRetry, nil)
		return false
	}
	c.startBeat()
	return true
}

// startBeat sends signs of life until the answer is finished.
func (c *client) startBeat() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.waiting = true
	c.heart.keep(c)
}

func (s *Server) serveVerdict(c *client, body []byte) bool {
	request, err := wire.DecodeRequest(body)
	if err != nil {
		c.fail(err)
		return false
	}
	if !s.enter(c) {
		return false
	}
	defer s.busy.RUnlock()
	who, err := s.identify(c)
	if err != nil {
		c.fail(err)
		return false
	}
	s.answer(s.life, &question{Request: request, caller: who}, func(v wire.Verdict) {
		if v.Decision == wire.Deny && s.life.Err() != nil {
			c.finish(wire.KindRetry, nil) // leaving may have cut the judging short
		} else {
			c.finish(wire.KindVerdict, v.Encode())
		}
	})
	return true
}

// send writes a frame that is not the last of its answer.
func (c *client) send(kind wire.Kind, body []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.waiting {
		c.write(kind, body)
	}
}

// finish writes the last frame of an answer.
func (c *client) finish(kind wire.Kind, body []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.write(kind, body)
	c.waiting = false
	c.heart.drop(c)
}

func (c *client) fail(err error) {
	if errors.Is(err, errStalled) {
		c.finish(wire.KindRetry, nil)
	} else {
		c.finish(wire.KindError, []byte(err.Error()))
	}
}

func (c *client) write(kind wire.Kind, body []byte) {
	const fitsAnyBuffer = 2048
	if kind != wire.KindVerdict || len(body) > fitsAnyBuffer {
		_ = c.conn.SetWriteDeadline(time.Now().Add(stallLimit))
		defer c.conn.SetWriteDeadline(time.Time{}) //nolint:errcheck // fails only once closed
	}
	if _, err := c.conn.Write(wire.AppendFrame(nil, kind, body)); err != nil {
		_ = c.conn.Close()
	}
}
