// Package execwatch gets a verdict on every exec in a process tree, on Linux.
//
// [Install] adds a seccomp filter that holds each exec until a listener answers.
// [Serve] is that listener: it reads the call from the caller's memory and asks a
// [Judge]. So absolute paths, cleared environments and programs started from make
// or Python are all judged, with their real arguments.
//
// A process can change its arguments after they were read. The watch is a guard
// and not containment.
//
// The kernel allows one listener in a process tree, so this one also serves the
// [Removal] of files in a sandbox that lets its processes make namespaces.
package execwatch

import (
	"errors"
	"syscall"
)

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

// A Removal is a call that removes or renames a file, by a process that has left the
// mount namespace of the first exec.
//
// The kernel protects a mount point only from callers whose own namespace has that
// mount, and a process can empty a namespace that it has made. So the call is made
// for it, from the first namespace. What it wrote is read once, so this can't be raced.
type Removal struct {
	// Names holds the last part of the path, and for a rename that of the new one.
	Names []string
	// Flags are those of unlinkat, or of renameat2.
	Flags uint32
}

// A Remover has [Removal.Do] called in the first namespace, and returns the result.
// The open folders stay its caller's.
type Remover func(r Removal, folders []int) syscall.Errno
