package keeper

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"syscall"

	"agentrelay/internal/execwatch"
)

// ErrUnsupported is the error when the system allows no sandbox of the kind asked for.
var ErrUnsupported = errors.New("this system does not allow it")

// A Client is a supervisor's hold on a keeper. Close it.
type Client struct {
	channel *channel[order, event]
	// rechecking is held from a recheck to its answer, which closes with the keeper.
	rechecking sync.Mutex
	rechecked  chan struct{}
}

// Attach takes over the socket of a keeper that was started by other means.
func Attach(fd int) *Client {
	return &Client{channel: newChannel[order, event](fd), rechecked: make(chan struct{}, 1)}
}

// Spawn starts the agentrelay binary at program as a keeper. attr may be nil.
func Spawn(program string, attr *syscall.SysProcAttr) (*Client, error) {
	fd, theirs, err := pair()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	c := Attach(fd)
	cmd := &exec.Cmd{Path: program, Args: []string{"agentrelay", Command}, Env: []string{}, ExtraFiles: []*os.File{theirs}, SysProcAttr: attr}
	if err := cmd.Start(); err != nil {
		c.Close()
		return nil, err
	}
	// Nobody waits for the kernel to take its namespaces apart.
	go cmd.Wait() //nolint:errcheck // how the command ended comes over the socket
	return c, nil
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
	defer close(c.rechecked)
	err := c.channel.send(order{Kind: start})
	for err == nil {
		var e event
		if e, err = c.channel.receive(); err != nil {
			break
		}
		switch e.Kind {
		case watching:
			if listener := c.channel.file(); listener >= 0 {
				go execwatch.Serve(listener, func(e *execwatch.Exec) (bool, string) { h.Before(e.Path); return h.Judge(e) })
			}
			h.Watching(e.Text)
		case asking:
			go func() { h.Before(e.Text); c.tell(order{Kind: proceed, Question: e.Question}) }()
		case stopped:
			go h.Stopped()
		case rechecked:
			c.rechecked <- struct{}{}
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
func (c *Client) Recheck() {
	c.rechecking.Lock()
	defer c.rechecking.Unlock()
	c.tell(order{Kind: recheck})
	<-c.rechecked
}

// End makes the whole tree end.
func (c *Client) End() { c.tell(order{Kind: end}) }

// Close hangs up, which kills whatever is left of the tree.
func (c *Client) Close() { c.channel.close() }

func (c *Client) tell(o order) { _ = c.channel.send(o) } // Run reports a keeper that is gone
