package execwatch

import (
	"errors"
	"strings"

	"golang.org/x/sys/unix"
)

// errNoProgram is the error for an exec that the kernel will fail by itself, as
// most tries of a search along PATH are.
var errNoProgram = errors.New("no such program")

// read describes the exec behind a notification.
func read(n *notification, c call, memory *memory) (*Exec, error) {
	caller := n.process()
	args, from := n.args[:], unix.AT_FDCWD
	if c == execveat {
		args, from = args[1:], int(int32(args[0]))
	}
	e := &Exec{PID: int(n.pid)}
	var err error
	if e.Path, err = memory.string(args[0]); err != nil {
		return nil, err
	}
	if !strings.HasPrefix(e.Path, "/") {
		e.Path = strings.TrimSuffix(caller.link(start(from))+"/"+e.Path, "/")
	}
	// A program may be run from a descriptor, with no name on disk.
	if e.Real, err = caller.resolve(e.Path); errors.Is(err, unix.ENOENT) && from == unix.AT_FDCWD {
		return nil, errNoProgram
	}
	if e.Dir = caller.link("/cwd"); strings.HasSuffix(e.Dir, " (deleted)") {
		e.Dir = ""
	}
	if e.Argv, err = memory.strings(args[1]); err != nil {
		return nil, err
	}
	e.Env, err = memory.strings(args[2])
	return e, err
}
