package keeper

import (
	"errors"

	"golang.org/x/sys/unix"
)

// On macOS a keeper is always on the Host.

const receiveFlags = 0

// The requests that read and set the modes of a terminal.
const (
	GetTermios = unix.TIOCGETA
	SetTermios = unix.TIOCSETA
)

// LandlockABI returns 0: there is no Landlock.
func LandlockABI() int { return 0 }

// Identify is for containers, of which there are none.
func Identify(string) (FileID, error) { return FileID{}, errors.ErrUnsupported }

func prepareStage() error           { return errors.ErrUnsupported }
func buildRoot([]Mount, bool) error { return errors.ErrUnsupported }
func dropPrivileges() error         { return errors.ErrUnsupported }
func closeSideDoors() error         { return errors.ErrUnsupported }
func bound([]string) error          { return errors.ErrUnsupported }
func (Mount) restore(string) error  { return errors.ErrUnsupported }
func (Mount) lost() bool            { return false }
func awaitUnmount() func() bool     { return func() bool { return false } }
func shield()                       {}
