package keeper

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"syscall"

	"agentrelay/internal/execwatch"
)

// ErrUnsupported is the error when the system allows no sandbox of the kind asked for.
var ErrUnsupported = errors.New("this system does not allow it")

// A Client is a supervisor's hold on a keeper. Close it.
type Client struct {
	channel *channel[order, event]
	// asking is held from an order to its answer. answers closes with the keeper.
	asking  sync.Mutex
	answers chan event
}

// Attach takes over the socket of a keeper that was started by other means.
func Attach(fd int) *Client {
	return &Client{channel: newChannel[order, event](fd), answers: make(chan event, 1)}
}

// Spawn starts the agentrelay binary at program as a keeper. attr may be nil.
func Spawn(program string, attr *syscall.SysProcAttr) (*Client, error) {
	fd, theirs, err := pair()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return nil, errors.Join(err, syscall.Close(fd))
	}
	defer null.Close()
	// os/exec would first start another process, to learn whether pidfds work.
	pid, err := syscall.ForkExec(program, []string{"agentrelay", Command},
		&syscall.ProcAttr{Files: []uintptr{null.Fd(), null.Fd(), null.Fd(), controlFD: theirs.Fd()}, Sys: attr})
	if err != nil {
		return nil, errors.Join(&os.PathError{Op: "starting", Path: program, Err: err}, syscall.Close(fd))
	}
	// Nobody waits for the kernel to take its namespaces apart.
	go syscall.Wait4(pid, nil, 0, nil) //nolint:errcheck // how the command ended comes over the socket
	return Attach(fd), nil
}

// Prepare has the keeper ready everything for a plan, and run nothing yet. If the
// command gets a terminal of its own, it returns the other end of that, else -1.
func (c *Client) Prepare(plan *Plan, streams [3]int) (terminal int, err error) {
	var e event
	if err = c.channel.send(order{Kind: prepare, Plan: plan}, streams[:]...); err == nil {
		e, err = c.channel.receive()
	}
	switch {
	case err != nil:
		return -1, fmt.Errorf("the keeper ended before it was ready: %w", err)
	case e.Kind == unsupported:
		return -1, fmt.Errorf("%w (%s)", ErrUnsupported, e.Text)
	case e.Kind != ready:
		return -1, errors.New(e.Text)
	}
	return c.channel.file(), nil
}

// A Handler hears what happens while a command runs.
type Handler struct {
	// Before hears of each exec, which waits for it.
	Before func(program string)
	// Judge decides on each exec, except in a container, whose keeper asks for itself.
	Judge execwatch.Judge
	// Watching says that the exec watch is in force, or why it is not.
	Watching func(whyNot string)
	// Stopped says that the command was suspended.
	Stopped func()
}

// Run starts the command, and returns when all of its tree has ended.
func (c *Client) Run(h Handler) (Ending, error) {
	defer close(c.answers)
	err := c.channel.send(order{Kind: start})
	for err == nil {
		var e event
		if e, err = c.channel.receive(); err != nil {
			break
		}
		switch e.Kind {
		case watching:
			if listener := c.channel.file(); listener >= 0 {
				go execwatch.Serve(listener, func(e *execwatch.Exec) (bool, string) { h.Before(e.Path); return h.Judge(e) }, c.remove)
			}
			h.Watching(e.Text)
		case asking:
			go func() { h.Before(e.Text); c.tell(order{Kind: proceed, Question: e.Question}) }()
		case stopped:
			go h.Stopped()
		case answered:
			c.answers <- e
		case exited:
			return e.Ending, nil
		}
	}
	return Ending{}, errors.New("the command's keeper was killed")
}

// Signal sends sig to the command, or to its process group.
func (c *Client) Signal(sig syscall.Signal, group bool) {
	c.tell(order{Kind: signalCommand, Signal: sig, Group: group})
}

// Recheck returns once each guard is in place again, or the tree has been killed.
// Call it only while [Client.Run] runs, or after.
func (c *Client) Recheck() { c.ask(order{Kind: recheck}) }

func (c *Client) remove(r execwatch.Removal, folders []int) syscall.Errno {
	if answer, ok := c.ask(order{Kind: remove, Removal: r}, folders...); ok {
		return answer.Errno
	}
	return syscall.EIO
}

// ask returns the answer to an order, or false if the keeper is gone.
func (c *Client) ask(o order, files ...int) (event, bool) {
	c.asking.Lock()
	defer c.asking.Unlock()
	if c.channel.send(o, files...) != nil {
		return event{}, false
	}
	answer, ok := <-c.answers
	return answer, ok
}

// End makes the whole tree end.
func (c *Client) End() { c.tell(order{Kind: end}) }

// Close hangs up, which kills whatever is left of the tree.
func (c *Client) Close() { c.channel.close() }

func (c *Client) tell(o order) { _ = c.channel.send(o) } // Run reports a keeper that is gone
