package execwatch

import "syscall"

// Install returns [ErrUnsupported].
func Install(bool) (listener int, err error) { return -1, ErrUnsupported }

// Serve returns at once, since there can be no listener.
func Serve(int, Judge, Remover) {}

// Do is never called, since there is no watch.
func (Removal) Do([]int) syscall.Errno { return syscall.ENOSYS }
