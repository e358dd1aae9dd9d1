// Command floor is the least that a Go program can cost: it execs its arguments,
// or with none does nothing. Benchmarks use it as their baseline.
package main

import (
	"os"
	"syscall"
)

func main() {
	if len(os.Args) > 1 {
		panic(syscall.Exec(os.Args[1], os.Args[1:], os.Environ()))
	}
}
