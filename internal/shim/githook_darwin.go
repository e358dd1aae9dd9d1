package shim

import "syscall"

const getTermios = syscall.TIOCGETA
