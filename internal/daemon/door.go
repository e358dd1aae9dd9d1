package daemon

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"time"

	"agentrelay/internal/proc"
	"agentrelay/internal/state"
	"agentrelay/internal/wire"
)

// A door is one of the daemon's sockets, and what coming through it proves.
type door struct {
	state.Door
	owner bool
	// run is set for a run's own door.
	run   string
	token []byte
}

// listen serves a door until ctx ends.
func (s *Server) listen(ctx context.Context, d door) (err error) {
	if d.token, err = prepare(d.Door); err != nil {
		return fmt.Errorf("%w; check that %s is writable", err, s.dir)
	}
	return s.accept(ctx, d.Socket(), func(conn *net.UnixConn) { s.serve(conn, d) })
}

// prepare makes a door's folder and returns its token. The token outlasts the
// daemon, so that a client may straddle a restart.
func prepare(d state.Door) ([]byte, error) {
	if err := errors.Join(os.MkdirAll(string(d), 0o700), os.Chmod(string(d), 0o700)); err != nil {
		return nil, err
	}
	if token, err := os.ReadFile(d.Token()); err == nil && len(token) == wire.TokenSize {
		return token, nil
	}
	token := []byte(rand.Text() + rand.Text())[:wire.TokenSize]
	return token, os.WriteFile(d.Token(), token, 0o600)
}

// accept hands each connection to the socket at path to serve, until ctx ends.
func (s *Server) accept(ctx context.Context, path string, serve func(*net.UnixConn)) error {
	_ = os.Remove(path) // the lock proves it stale
	var listener *net.UnixListener
	if err := wire.Reach(path, func(name string) (err error) {
		listener, err = net.ListenUnix("unix", &net.UnixAddr{Name: name})
		return err
	}); err != nil {
		return fmt.Errorf("listening on %s: %w", path, err)
	}
	listener.SetUnlinkOnClose(false)
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	go func() {
		for ctx.Err() == nil {
			if conn, err := listener.AcceptUnix(); err == nil {
				go serve(conn)
			} else if ctx.Err() == nil {
				time.Sleep(10 * time.Millisecond) // out of descriptors, until some connection ends
			}
		}
	}()
	return nil
}

var (
	errStranger = errors.New("the daemon serves only its own user")
	errToken    = errors.New("the token is missing or wrong")
	errProtocol = errors.New("the daemon speaks another version of the protocol; run `agentrelay stop`, then `agentrelay install`")
)

// admit checks a connection's user and greeting, and returns its process.
func (d door) admit(conn *net.UnixConn, in io.Reader) (pid int, err error) {
	if pid, err = peer(conn); err != nil {
		return 0, err
	}
	var greeting [len(wire.Protocol) + wire.TokenSize]byte
	if _, err := io.ReadFull(in, greeting[:]); errors.Is(err, errStalled) {
		return 0, err
	} else if err != nil || subtle.ConstantTimeCompare(greeting[len(wire.Protocol):], d.token) != 1 {
		return 0, errToken
	}
	if string(greeting[:len(wire.Protocol)]) != wire.Protocol {
		return 0, errProtocol
	}
	return pid, nil
}

// peer returns the process at the other end of conn, if it is our own user's.
func peer(conn *net.UnixConn) (pid int, err error) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return 0, err
	}
	uid := -1
	if raw.Control(func(fd uintptr) { pid, uid, err = proc.Peer(int(fd)) }) != nil || err != nil || uid != os.Geteuid() {
		return 0, errStranger
	}
	return pid, nil
}
