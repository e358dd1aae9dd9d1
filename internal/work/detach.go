package work

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"

	"agentrelay/internal/ui"
	"agentrelay/internal/words"
)

const (
	// detachedVar marks the process that [Detach] started.
	detachedVar = "AGENTRELAY_DETACHED"
	// readyFD is where that process says that it needs the terminal no more.
	readyFD = 3
)

// Detach runs this same command again in a session of its own, and lends it the
// terminal for its preflight and questions. It returns once that is under way, with
// a nil function and the error to exit with. In the new process it returns at once,
// with the function for [Options.Ready].
func Detach(terminal *ui.Terminal) (ready func(log string) error, err error) {
	if os.Getenv(detachedVar) == "" {
		return nil, spawn()
	}
	syscall.CloseOnExec(readyFD)
	return func(log string) error { return letGo(terminal, log) }, os.Unsetenv(detachedVar)
}

func spawn() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	news, theirs, err := os.Pipe()
	if err != nil {
		return err
	}
	defer news.Close()
	cmd := exec.Command(self, os.Args[1:]...)
	cmd.Env, cmd.SysProcAttr = append(os.Environ(), detachedVar+"=1"), &syscall.SysProcAttr{Setsid: true}
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = os.Stdin, os.Stdout, os.Stderr, []*os.File{theirs}
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM)
	if err := errors.Join(cmd.Start(), theirs.Close()); err != nil {
		return err
	}
	go func() { _ = cmd.Process.Signal(<-signals) }()
	if n, _ := news.Read(make([]byte, 1)); n > 0 {
		return nil
	}
	_ = cmd.Wait() // it has said why
	return ui.Exit(max(cmd.ProcessState.ExitCode(), int(ui.No)))
}

// letGo swaps the terminal for a log file, and lets the first process exit.
func letGo(terminal *ui.Terminal, log string) error {
	file, err := os.OpenFile(log, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	null, err := os.Open(os.DevNull)
	if err != nil {
		return err
	}
	defer null.Close()
	terminal.Say("working in the background, as process %d\n  follow it:  tail -f %s\n  so far:     agentrelay report\n  end it:     agentrelay stop", os.Getpid(), words.Quote(log))
	if err := errors.Join(unix.Dup2(int(null.Fd()), 0), unix.Dup2(int(file.Fd()), 1), unix.Dup2(int(file.Fd()), 2)); err != nil {
		return fmt.Errorf("leaving the terminal: %w", err)
	}
	parent := os.NewFile(readyFD, "ready")
	_, _ = parent.WriteString("\n") // it may have gone with its terminal
	return parent.Close()
}
