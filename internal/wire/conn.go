package wire

import (
	"errors"
	"io"
	"syscall"

	"agentrelay/internal/state"
)

// Patience is how many seconds a client waits for any sign of life. A busy
// daemon sends [KindWorking] well within it.
const Patience = 10

// ErrRetry is the error for a request that the daemon left to its successor.
var ErrRetry = errors.New("the daemon is restarting")

// A Refusal is the daemon's own statement of why a request failed.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// A Conn is a client's connection to the daemon. It makes blocking system calls
// itself, since starting Go's network poller would cost a shim more than the
// whole exchange. It serves one request at a time.
type Conn struct {
	fd       int
	greeting []byte // sent with the first frame
	buf      [512]byte
	unread   []byte
}

// Dial connects to the daemon through a door.
func Dial(door state.Door) (*Conn, error) {
	token, err := syscall.Open(door.Token(), syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	c := &Conn{greeting: append([]byte(Protocol), make([]byte, TokenSize)...)}
	_, err = syscall.Read(token, c.greeting[len(Protocol):])
	_ = syscall.Close(token)
	if err != nil {
		return nil, err
	}
	if c.fd, err = socket(); err != nil {
		return nil, err
	}
	if err = c.SetPatience(Patience); err == nil {
		err = Reach(door.Socket(), func(path string) error {
			return uninterrupted(func() error { return syscall.Connect(c.fd, &syscall.SockaddrUnix{Name: path}) })
		})
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// Tunnel asks for a way out of a sandbox, and returns the descriptor of the
// connection, which is then the caller's in place of c.
func (c *Conn) Tunnel(way string) (fd int, err error) {
	if err = c.send(KindTunnel, []byte(way)); err == nil {
		err = c.SetPatience(0)
	}
	if err != nil {
		c.Close()
	}
	return c.fd, err
}

// SetPatience sets how many seconds the daemon may be silent; 0 is for ever.
func (c *Conn) SetPatience(seconds int) error {
	limit := syscall.NsecToTimeval(int64(seconds) * 1e9)
	if err := syscall.SetsockoptTimeval(c.fd, syscall.SOL_SOCKET, syscall.SO_SNDTIMEO, &limit); err != nil {
		return err
	}
	return syscall.SetsockoptTimeval(c.fd, syscall.SOL_SOCKET, syscall.SO_RCVTIMEO, &limit)
}

// Ask returns the daemon's verdict on a request.
func (c *Conn) Ask(r *Request) (Verdict, error) {
	body, err := c.Exchange(KindRequest, r.Encode(), nil)
	if err != nil {
		return Verdict{}, err
	}
	return DecodeVerdict(body)
}

// Exchange sends a frame and returns the body of the final answer. The bodies of
// progress frames go to progress, which may be nil.
func (c *Conn) Exchange(kind Kind, body []byte, progress func([]byte)) ([]byte, error) {
	if err := c.send(kind, body); err != nil {
		return nil, err
	}
	for {
		switch kind, body, err := ReadFrame(c); {
		case err != nil:
			return nil, err
		case kind == KindError:
			return nil, Refusal(body)
		case kind == KindRetry:
			return nil, ErrRetry
		case kind == KindVerdict || kind == KindResult:
			return body, nil
		case kind == KindProgress && progress != nil:
			progress(body)
		}
	}
}

func (c *Conn) send(kind Kind, body []byte) error {
	if len(body) > MaxBody {
		return ErrTooLarge
	}
	out := AppendFrame(c.greeting, kind, body)
	c.greeting = nil
	for len(out) > 0 {
		err := uninterrupted(func() error {
			n, err := syscall.Write(c.fd, out)
			out = out[max(n, 0):]
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Read reads the daemon's bytes.
func (c *Conn) Read(p []byte) (int, error) {
	if len(c.unread) == 0 {
		err := uninterrupted(func() error {
			n, err := syscall.Read(c.fd, c.buf[:])
			c.unread = c.buf[:max(n, 0)]
			return err
		})
		if err != nil {
			return 0, err
		}
		if len(c.unread) == 0 {
			return 0, io.EOF
		}
	}
	n := copy(p, c.unread)
	c.unread = c.unread[n:]
	return n, nil
}

// Interrupt ends an exchange that another goroutine is waiting on.
func (c *Conn) Interrupt() { _ = syscall.Shutdown(c.fd, syscall.SHUT_RDWR) }

// Close releases the connection.
func (c *Conn) Close() { _ = syscall.Close(c.fd) }

func uninterrupted(call func() error) error {
	for {
		if err := call(); !errors.Is(err, syscall.EINTR) {
			return err
		}
	}
}
