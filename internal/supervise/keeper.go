package supervise

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"

	"agentrelay/internal/proc"
)

// KeepCommand is the hidden agentrelay command that calls [Keep].
const KeepCommand = "keep"

const (
	// controlFD is the keeper's socket to its parent. Each byte on it is a signal for
	// the command, and its end is the order to end the tree.
	controlFD = 3
	// grace is how long processes get between SIGTERM and SIGKILL.
	grace = 3 * time.Second
)

// Keep is the keeper. It runs argv, ends all that is left of its tree, and returns
// its exit status. With an error, the status is that of a shell which could not
// start it.
func Keep(argv []string) (int, error) {
	const cannotRun, notFound = 126, 127
	syscall.CloseOnExec(controlFD)
	catch(relayed) // they come from the parent, or reach the command directly
	if err := proc.AdoptOrphans(); err != nil {
		return cannotRun, fmt.Errorf("adopting the command's orphans: %w", err)
	}
	program, err := exec.LookPath(argv[0])
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, os.ErrNotExist) {
		return notFound, fmt.Errorf("%s: command not found; install it, or give its path", argv[0])
	}
	pid := 0
	if err == nil || errors.Is(err, exec.ErrDot) {
		pid, err = syscall.ForkExec(program, argv, &syscall.ProcAttr{Env: os.Environ(), Files: []uintptr{0, 1, 2}})
	}
	if err != nil {
		return cannotRun, fmt.Errorf("starting %s: %w", argv[0], err)
	}
	go obey(os.NewFile(controlFD, "control"), pid)
	return collect(pid), nil
}

// obey carries out the parent's orders.
func obey(control *os.File, command int) {
	var order [1]byte
	for {
		if _, err := control.Read(order[:]); err != nil {
			endTree()
			return
		}
		_ = syscall.Kill(command, syscall.Signal(order[0]))
	}
}

// collect waits for every process of the tree, and returns the command's status.
func collect(command int) (exit int) {
	for ending := false; ; {
		options := syscall.WUNTRACED
		if ending {
			options = syscall.WNOHANG
		}
		var status syscall.WaitStatus
		switch pid, err := syscall.Wait4(-1, &status, options, nil); {
		case errors.Is(err, syscall.ECHILD):
			return exit
		case pid == 0:
			ending = false
			go endTree()
		case pid == command && status.Stopped():
			suspendJob(command, status.StopSignal())
		case pid == command:
			exit, ending = exitStatus(status), true
		}
	}
}

// suspendJob follows a command that has suspended itself, as full-screen programs
// do on Ctrl-Z, so that the owner's shell gets the terminal back.
func suspendJob(command int, sig syscall.Signal) {
	if now, _ := proc.Lookup(command); now.Stopped && (sig == syscall.SIGTSTP || sig == syscall.SIGSTOP) && fromTerminal(syscall.SIGINT) {
		_ = syscall.Kill(0, syscall.SIGTSTP)
	}
}

// endTree asks every descendant to end, then makes it. It goes on until the keeper
// exits, which is when no child is left.
func endTree() {
	signalTree(syscall.SIGTERM, syscall.SIGCONT)
	time.Sleep(grace)
	for {
		signalTree(syscall.SIGKILL)
		time.Sleep(10 * time.Millisecond)
	}
}

func signalTree(signals ...syscall.Signal) {
	for _, pid := range proc.Descendants(os.Getpid()) {
		for _, sig := range signals {
			_ = syscall.Kill(pid, sig) // it may have just ended
		}
	}
}
