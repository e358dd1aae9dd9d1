package keeper

import (
	"encoding/gob"
	"errors"
	"io"
	"os"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"agentrelay/internal/execwatch"
)

// An order goes from the supervisor to the keeper.
type order struct {
	Kind orderKind
	Plan *Plan
	// Signal is for the command, or with Group for its process group.
	Signal syscall.Signal
	Group  bool
	// Question is the number of the exec that may proceed to its verdict.
	Question uint64
	Removal  execwatch.Removal
}

type orderKind int

const (
	// prepare comes first, with the plan and the three standard streams.
	prepare orderKind = iota
	start
	signalCommand
	// recheck asks for lost guards to be put back.
	recheck
	// remove comes with the folder of each of the removal's names.
	remove
	proceed
	// end asks for every process to end.
	end
)

// An event goes from the keeper to the supervisor.
type event struct {
	Kind eventKind
	// Text says what went wrong, or which program is about to start.
	Text     string
	Question uint64
	Ending   Ending
	// Errno is how a removal ended.
	Errno syscall.Errno
}

type eventKind int

const (
	// unsupported says that no sandbox can be made here; failed, that this one can't.
	unsupported eventKind = iota
	failed
	// ready comes with the other end of the command's terminal, if it has one.
	ready
	// watching says why there is no exec watch, or comes with its listener, unless
	// the keeper serves that.
	watching
	// asking comes from a keeper that serves the exec watch itself.
	asking
	stopped
	// answered follows each recheck and each removal.
	answered
	exited
)

// An Ending is how a command's tree ended.
type Ending struct {
	// Status is the command's exit status, as a shell would give it.
	Status int
	// Discarded lists the first of the files that it left in its throwaway home.
	Discarded []string
	// Breach is the path whose guard was lost for good, if that is why it ended.
	Breach string
}

// A channel is one end of a unix socket that carries values of type Out one way
// and In the other, with open files. Both ends are the same program, so the
// format has no version. send is safe for concurrent use.
type channel[Out, In order | event] struct {
	socket  socket
	sending sync.Mutex
	encoder *gob.Encoder
	decoder *gob.Decoder
}

// newChannel takes over the connected socket fd.
func newChannel[Out, In order | event](fd int) *channel[Out, In] {
	unix.CloseOnExec(fd)
	c := &channel[Out, In]{socket: socket{fd: fd}}
	c.encoder, c.decoder = gob.NewEncoder(&c.socket), gob.NewDecoder(&c.socket)
	return c
}

// send sends a message, and copies of the files.
func (c *channel[Out, In]) send(message Out, files ...int) error {
	c.sending.Lock()
	defer c.sending.Unlock()
	c.socket.outgoing = files
	return c.encoder.Encode(message)
}

// receive waits for the next message.
func (c *channel[Out, In]) receive() (In, error) {
	var message In
	err := c.decoder.Decode(&message)
	return message, err
}

// file returns the oldest file that has arrived and was not yet asked for, or
// -1. It belongs to the caller of receive.
func (c *channel[Out, In]) file() int {
	if len(c.socket.arrived) == 0 {
		return -1
	}
	fd := c.socket.arrived[0]
	c.socket.arrived = c.socket.arrived[1:]
	return fd
}

// close hangs up. Nobody may be in receive; a later send fails.
func (c *channel[Out, In]) close() {
	c.sending.Lock()
	defer c.sending.Unlock()
	unix.Close(c.socket.fd)
	c.socket.fd = -1
}

// pair returns two connected sockets: one for newChannel, one for a child.
func pair() (int, *os.File, error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fds, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	if err != nil {
		return -1, nil, os.NewSyscallError("socketpair", err)
	}
	unix.CloseOnExec(fds[0])
	unix.CloseOnExec(fds[1])
	return fds[0], os.NewFile(uintptr(fds[1]), "channel"), nil
}

// socket is a byte stream with files alongside.
type socket struct {
	fd                int
	outgoing, arrived []int
}

func (s *socket) Write(data []byte) (int, error) {
	for sent := 0; sent < len(data); {
		var rights []byte
		if len(s.outgoing) > 0 {
			rights = unix.UnixRights(s.outgoing...)
		}
		n, err := unix.SendmsgN(s.fd, data[sent:], rights, nil, 0)
		if errors.Is(err, unix.EINTR) {
			continue
		} else if err != nil {
			return sent, err
		}
		sent, s.outgoing = sent+n, nil
	}
	return len(data), nil
}

func (s *socket) Read(data []byte) (int, error) {
	var rights [64]byte
	n, rightsLen, _, _, err := unix.Recvmsg(s.fd, data, rights[:], receiveFlags)
	switch {
	case errors.Is(err, unix.EINTR):
		return s.Read(data)
	case err != nil:
		return 0, err
	case n == 0:
		return 0, io.EOF
	}
	messages, err := unix.ParseSocketControlMessage(rights[:rightsLen])
	for _, message := range messages {
		fds, _ := unix.ParseUnixRights(&message) // a message of another kind has none
		s.arrived = append(s.arrived, fds...)
	}
	return n, err
}
