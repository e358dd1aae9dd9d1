package keeper

import (
	"errors"
	"os"
	"syscall"
	"time"

	"agentrelay/internal/proc"
)

// grace is how long processes get between SIGTERM and SIGKILL.
const grace = 3 * time.Second

// collect waits for every process of the tree, and returns the command's status.
func (k *keeper) collect(command int) (exit int) {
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
			go k.endTree(grace)
		case pid == command && status.Stopped():
			if sig := status.StopSignal(); sig == syscall.SIGTSTP || sig == syscall.SIGSTOP {
				k.reportStop(command)
			}
		case pid == command:
			exit, ending = exitStatus(status), true
		}
	}
}

// reportStop tells of a command that is suspended. On the host the whole job may
// have been, and continued since.
func (k *keeper) reportStop(command int) {
	if now, _ := proc.Lookup(command); now.Stopped {
		_ = k.send(event{Kind: stopped})
	}
}

func exitStatus(status syscall.WaitStatus) int {
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}

// signal passes a signal to the command, as soon as there is one.
func (k *keeper) signal(o order) {
	for k.command.Load() == 0 {
		time.Sleep(time.Millisecond)
	}
	pid := int(k.command.Load())
	if o.Group {
		pid = -pid
	}
	_ = syscall.Kill(pid, o.Signal) // it may have just ended
}

// endTree asks every descendant to end, then makes it. It goes on until the keeper
// exits, which is when no child is left.
func (k *keeper) endTree(patience time.Duration) {
	for k.command.Load() == 0 && patience > 0 {
		time.Sleep(time.Millisecond)
	}
	k.signalTree(syscall.SIGTERM)
	k.signalTree(syscall.SIGCONT)
	time.Sleep(patience)
	for {
		k.signalTree(syscall.SIGKILL)
		time.Sleep(10 * time.Millisecond)
	}
}

func (k *keeper) signalTree(sig syscall.Signal) {
	if k.plan.Setting != Host && os.Getpid() == 1 {
		_ = syscall.Kill(-1, sig) // every other process of the sandbox, if there is one
		return
	}
	for _, pid := range proc.Descendants(os.Getpid()) {
		_ = syscall.Kill(pid, sig) // it may have just ended
	}
}
