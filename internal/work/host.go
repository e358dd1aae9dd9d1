package work

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"agentrelay/internal/ui"
)

// onHost returns a command that runs a line of shell outside the sandbox. Its folder
// and its PATH hold nothing that an agent can write.
func (l *loop) onHost(ctx context.Context, text string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", text)
	cmd.Dir, cmd.Env = l.Trusted.Home, slices.Concat(os.Environ(), l.Trusted.Env)
	cmd.SysProcAttr, cmd.WaitDelay = &syscall.SysProcAttr{Setpgid: true}, time.Second
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}

// keepAwake holds off sleep until release is called, or this process dies: either
// ends the input of cat.
func (l *loop) keepAwake() (release func()) {
	inhibitor := `systemd-inhibit --what=idle:sleep --who=AgentRelay --why='Working through a task list' cat`
	if runtime.GOOS == "darwin" {
		inhibitor = "caffeinate -i -s cat"
	}
	ctx, cancel := context.WithCancel(context.Background())
	cmd := l.onHost(ctx, "exec "+inhibitor)
	var complaint strings.Builder
	cmd.Stderr = &complaint
	input, errIn := cmd.StdinPipe()
	echo, errOut := cmd.StdoutPipe()
	if err := errors.Join(errIn, errOut, cmd.Start()); err != nil {
		l.Say("the machine is not kept awake: %v", err)
		return cancel
	}
	release = func() {
		_ = input.Close()
		defer cancel()
		defer time.AfterFunc(time.Second, cancel).Stop()
		_ = cmd.Wait()
	}
	// If cat answers, it was started, and so the lock is held.
	defer time.AfterFunc(10*time.Second, cancel).Stop()
	fmt.Fprintln(input)
	if _, err := echo.Read(make([]byte, 1)); err != nil {
		release()
		l.Say("the machine is not kept awake, and the work will pause if it sleeps (%s)", ui.Brief(strings.TrimSpace(complaint.String())))
		return func() {}
	}
	return release
}

// notify hands a summary to the owner's command, if they have one.
func (l *loop) notify(event, summary string) {
	const patience = time.Minute
	if l.Trusted.Config.Notify == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	cmd := l.onHost(ctx, l.Trusted.Config.Notify)
	cmd.Env, cmd.Stdin = append(cmd.Env, "AGENTRELAY_EVENT="+event), strings.NewReader(ui.SafeLines(summary))
	if out, err := cmd.CombinedOutput(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		l.Say("the notify command failed (%v): %s", err, ui.Safe(l.secrets.Clip(strings.TrimSpace(string(out)), 300)))
	}
}
