package keeper

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"agentrelay/internal/execwatch"
	"agentrelay/internal/ui"
)

// The statuses of a shell that could not start a command.
const (
	statusCannotRun = 126
	StatusNotFound  = 127
)

// NotFound returns the error for a command that is not there.
func NotFound(name string) error {
	return fmt.Errorf("%s: command not found; install it, or give its path", ui.Safe(name))
}

// start starts the command. If it can't, it returns a status for that.
func (k *keeper) start() (pid, status int, err error) {
	program, err := k.plan.program()
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, os.ErrNotExist) {
		return 0, StatusNotFound, NotFound(k.plan.Argv[0])
	}
	attr := &syscall.ProcAttr{Sys: &syscall.SysProcAttr{Setpgid: k.plan.Setting != Host}}
	for _, fd := range k.streams {
		attr.Files = append(attr.Files, uintptr(fd))
	}
	if k.terminal >= 0 {
		attr.Sys.Foreground, attr.Sys.Ctty = true, k.terminal
	}
	if err == nil && k.plan.Setting == Container {
		pid, err = k.startThroughLauncher(program, attr)
	} else if err == nil {
		pid, err = k.startFromThread(program, attr)
	}
	if err == syscall.EPERM && k.plan.NoWatch == "" { //nolint:errorlint // the exec's own errno, which no other step returns bare
		return 0, statusCannotRun, fmt.Errorf("%s was refused, so none of it ran", ui.Safe(k.plan.Argv[0]))
	}
	if err != nil {
		return 0, statusCannotRun, fmt.Errorf("starting %s: %w", ui.Safe(k.plan.Argv[0]), err)
	}
	return pid, 0, nil
}

// program finds the command on its own PATH.
func (p *Plan) program() (string, error) {
	search := ""
	for i, entry := range p.Env {
		if value, ok := strings.CutPrefix(entry, "PATH="); ok {
			if p.OwnPath {
				value += ":" + os.Getenv("PATH")
			}
			search, p.Env[i] = value, "PATH="+value
		}
	}
	if err := os.Setenv("PATH", search); err != nil {
		return "", err
	}
	program, err := exec.LookPath(p.Argv[0])
	if errors.Is(err, exec.ErrDot) {
		err = nil
	}
	return program, err
}

// startFromThread restricts one thread, which ends afterwards, and starts the
// command from it. The keeper's other threads keep what they need to guard mounts.
func (k *keeper) startFromThread(program string, attr *syscall.ProcAttr) (pid int, err error) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread()
		if k.plan.Setting == Namespaces {
			err = inOrder(dropPrivileges, closeSideDoors)
		}
		if err == nil {
			attr.Env, err = k.plan.watch(k.channel)
		}
		if err == nil {
			pid, err = syscall.ForkExec(program, k.plan.Argv, attr)
		}
	}()
	<-done
	return pid, err
}

// watch puts the calling thread under the exec watch, for the other end of c to
// serve, or tells it why not. It returns the command's environment.
func (p *Plan) watch(c *channel[event, order]) ([]string, error) {
	if p.NoWatch != "" {
		return p.Env, c.send(event{Kind: watching, Text: p.NoWatch})
	}
	listener, err := execwatch.Install(p.Nests)
	if err != nil {
		return p.Env, c.send(event{Kind: watching, Text: err.Error()})
	}
	defer unix.Close(listener)
	env := p.Env
	for _, entry := range p.WatchedEnv {
		name, _, _ := strings.Cut(entry, "=")
		env = append(slices.DeleteFunc(env, func(old string) bool { return strings.HasPrefix(old, name+"=") }), entry)
	}
	return env, c.send(event{Kind: watching}, listener)
}
