package keeper

import (
	"errors"
	"runtime"
	"sync/atomic"
	"syscall"

	"agentrelay/internal/execwatch"
)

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
	attr.Files = append(attr.Files, theirs.Fd())
	pid, err := syscall.ForkExec("/proc/self/exe", []string{"agentrelay", Command, launchArg}, attr)
	_ = theirs.Close()
	if err != nil {
		return 0, err
	}
	plan := &Plan{Argv: append([]string{program}, k.plan.Argv...), Env: k.plan.Env, WatchedEnv: k.plan.WatchedEnv}
	if err := launcher.send(order{Plan: plan}); err != nil {
		return 0, err
	}
	for {
		e, err := launcher.receive()
		switch {
		case err != nil:
			return pid, nil // its socket closes when it becomes the command
		case e.Kind == watching:
			if e.Text == "" {
				go execwatch.Serve(launcher.file(), k.judge(), nil)
			}
			_ = k.send(e)
		case e.Errno != 0:
			return 0, e.Errno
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
	err = inOrder(closeSideDoors, func() error {
		env, err := o.Plan.watch(c)
		if err != nil {
			return err
		}
		return syscall.Exec(o.Plan.Argv[0], o.Plan.Argv[1:], env)
	})
	errno, _ := err.(syscall.Errno) //nolint:errorlint // only the exec's is bare
	return c.send(event{Kind: failed, Text: err.Error(), Errno: errno})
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
