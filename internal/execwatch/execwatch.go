// Package execwatch gets a verdict on every exec in a process tree, on Linux.
//
// [Install] adds a seccomp filter that holds each exec until a listener answers.
// [Serve] is that listener: it reads the call from the caller's memory and asks a
// [Judge]. So absolute paths, cleared environments and programs started from make
// or Python are all judged, with their real arguments.
//
// A process can change its arguments after they were read. The watch is a guard
// and not containment.
package execwatch

import "errors"

// ErrUnsupported is the error where the system has no such filter.
var ErrUnsupported = errors.New("the exec watch needs Linux 5.5 or later")

// An Exec is a program that is about to start. Its paths are as the caller sees them.
type Exec struct {
	// PID is the caller.
	PID int
	// Path is the absolute path that it asked for, and Real is the file that this
	// leads to, where that is known.
	Path, Real string
	Argv, Env  []string
	// Dir is "" for a folder that has been removed.
	Dir string
	// Unreadable is why the call could not be read. Then only PID is set, and the
	// exec is refused whatever the judge says.
	Unreadable error
}

// A Judge decides on an exec. A refusal's message goes to the caller's stderr. It
// may be called from several goroutines.
type Judge func(*Exec) (allow bool, message string)
