package keeper

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"agentrelay/internal/execwatch"
	"agentrelay/internal/ui"
)

// The statuses of a shell that could not start a command.
const cannotRun, notFound = 126, 127

// start starts the command. If it can't, it returns a status for that.
func (k *keeper) start() (pid, status int, err error) {
	program, err := k.plan.program()
	name := ui.Safe(k.plan.Argv[0])
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, os.ErrNotExist) {
		return 0, notFound, fmt.Errorf("%s: command not found; install it, or give its path", name)
	}
	attr := &syscall.ProcAttr{Env: k.plan.Env, Sys: &syscall.SysProcAttr{Setpgid: k.plan.Setting != Host}}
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
	if err != nil {
		return 0, cannotRun, fmt.Errorf("starting %s: %w", name, err)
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
			err = watch(k.channel, k.plan.NoWatch)
		}
		if err == nil {
			pid, err = syscall.ForkExec(program, k.plan.Argv, attr)
		}
	}()
	<-done
	return pid, err
}

// watch puts the calling thread under the exec watch, for the other end to serve.
// With a reason against it, it only passes that on.
func watch(c *channel[event, order], against string) error {
	if against != "" {
		return c.send(event{Kind: watching, Text: against})
	}
	listener, err := execwatch.Install()
	if err != nil {
		return c.send(event{Kind: watching, Text: err.Error()})
	}
	defer unix.Close(listener)
	return c.send(event{Kind: watching}, listener)
}

// launchArg makes a keeper a launcher.
const launchArg = "--launch"

// startThroughLauncher is for a container, where only an ancestor may read an
// exec's arguments. So the keeper serves the watch, and a second process, which
// then becomes the command, installs it.
func (k *keeper) startThroughLauncher(program string, attr *syscall.ProcAttr) (int, error) {
	fd, theirs, err := pair()
	if err != nil {
		return 0, err
	}
	launcher := newChannel[order, event](fd)
	defer launcher.close()
	attr.Env, attr.Files = nil, append(attr.Files, theirs.Fd())
	pid, err := syscall.ForkExec("/proc/self/exe", []string{"agentrelay", Command, launchArg}, attr)
	_ = theirs.Close()
	if err != nil {
		return 0, err
	}
	if err := launcher.send(order{Plan: &Plan{Argv: append([]string{program}, k.plan.Argv...), Env: k.plan.Env}}); err != nil {
		return 0, err
	}
	for {
		e, err := launcher.receive()
		switch {
		case err != nil:
			return pid, nil // its socket closes when it becomes the command
		case e.Kind == watching:
			if e.Text == "" {
				go execwatch.Serve(launcher.file(), k.judge())
			}
			_ = k.send(e)
		default:
			return 0, errors.New(e.Text)
		}
	}
}

// launch is the launcher. Its plan's Argv starts with the program's path.
func launch() error {
	runtime.LockOSThread()
	c := newChannel[event, order](controlFD)
	o, err := c.receive()
	if err != nil || o.Plan == nil {
		return errors.New("the launcher got no command")
	}
	err = inOrder(closeSideDoors, func() error { return watch(c, "") }, func() error {
		return syscall.Exec(o.Plan.Argv[0], o.Plan.Argv[1:], o.Plan.Env)
	})
	return c.send(event{Kind: failed, Text: err.Error()})
}

// judge returns the judge of a keeper that serves the watch. Before each verdict it
// waits for its supervisor to catch up.
func (k *keeper) judge() execwatch.Judge {
	guard := execwatch.Guard(k.plan.State, k.plan.State.Agent(), k.plan.HooksDir)
	var asked atomic.Uint64
	return func(e *execwatch.Exec) (bool, string) {
		question, answered := event{Kind: asking, Question: asked.Add(1), Text: e.Path}, make(chan struct{})
		k.questions.Store(question.Question, answered)
		if k.send(question) != nil {
			return false, "agentrelay: this run has ended"
		}
		<-answered
		return guard(e)
	}
}

// openTerminal puts a new terminal in the place of each stream that is the owner's,
// so that no process in the sandbox holds that. It returns the other end, if any.
func (k *keeper) openTerminal() ([]int, error) {
	_, _ = unix.Setsid() // fails for one that leads a session already
	first := slices.IndexFunc(k.streams[:], term.IsTerminal)
	if first < 0 {
		return nil, nil
	}
	master, slave, err := pty.Open()
	if err != nil {
		return nil, fmt.Errorf("opening a terminal: %w", err)
	}
	defer master.Close()
	defer slave.Close()
	var ends [2]int
	for i, file := range []*os.File{master, slave} {
		if ends[i], err = unix.FcntlInt(file.Fd(), unix.F_DUPFD_CLOEXEC, 0); err != nil {
			return nil, err
		}
	}
	k.terminal = ends[1]
	if modes, err := unix.IoctlGetTermios(k.streams[first], GetTermios); err == nil {
		_ = unix.IoctlSetTermios(k.terminal, SetTermios, modes) // the default modes will do
	}
	for i, fd := range k.streams {
		if term.IsTerminal(fd) {
			closeAll(fd)
			k.streams[i] = k.terminal
		}
	}
	return ends[:1], os.NewSyscallError("taking a terminal", unix.IoctlSetInt(k.terminal, unix.TIOCSCTTY, 0))
}
