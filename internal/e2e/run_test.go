package e2e

import (
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"agentrelay/internal/rig"
)

// runsHeld starts a run whose agent leaves a detached process that holds a lock,
// and then waits for the file "go". It returns once the lock is held.
func runsHeld(m *rig.Machine, then string) (cmd *exec.Cmd, wait func() rig.Result, held func() bool) {
	m.T.Helper()
	flock := rig.Need(m.T, "flock")
	m.Write(".git/info/exclude", "lock\ngo\nnext\n")
	m.Write("lock", "")
	cmd = m.Command("agentrelay", "run", "--", "sh", "-c",
		`(setsid flock lock sleep 200 >/dev/null 2>&1 &); for i in $(seq 4000); do test -e go && break; sleep 0.05; done; `+then)
	wait = m.Start(cmd)
	held = func() bool { return m.Exec(flock, "--nonblock", "lock", "true").Status != 0 }
	rig.Eventually(m.T, "the agent has started", held)
	return cmd, wait, held
}

func TestRunIsTransparent(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Write("sub/file", "")
	m.Relay("run", "--", "sh", "-c", "exit 42").Exits(42)
	m.Relay("run", "--", "sh", "-c", "kill -TERM $$").Exits(143)
	m.Relay("run", "--", "no-such-agent").Exits(127).Says("no-such-agent")
	m.Relay("run", "-C", "sub", "--", "pwd").OK().Prints(m.Path("sub") + "\n")
	m.Relay("run", "--", "printf", "%s|", "--help", "", "--", "-C", "\xff").OK().Prints("--help||--|-C|\xff|")
	m.Sh("echo piped | agentrelay run -- cat").OK().Prints("piped\n")
}

func TestRunLeavesNoProcessBehind(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*rig.Machine, *exec.Cmd){
		"the agent exits": func(m *rig.Machine, _ *exec.Cmd) { m.Write("go", "") },
		"stop":            func(m *rig.Machine, _ *exec.Cmd) { m.Relay("stop").OK().Says("1 run") },
		"SIGTERM":         func(_ *rig.Machine, run *exec.Cmd) { _ = run.Process.Signal(syscall.SIGTERM) },
		"SIGKILL":         func(_ *rig.Machine, run *exec.Cmd) { _ = run.Process.Kill() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := rig.Installed(t, "")
			cmd, wait, held := runsHeld(m, "true")
			end(m, cmd)
			wait()
			rig.Eventually(t, "the detached process is gone", func() bool { return !held() })
			rig.Eventually(t, "the run is over", func() bool { return len(daemonStatus(m).Runs) == 0 })
			m.Relay("log").OK().Says("run-start", "run-end")
		})
	}
}

func TestRunRevivesTheDaemon(t *testing.T) {
	t.Parallel()
	m := rig.Installed(t, "")
	_, wait, _ := runsHeld(m, `sh ./next`)
	if err := syscall.Kill(daemonStatus(m).PID, syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	rig.Eventually(t, "a daemon starts unasked", func() bool { return strings.Count(m.Read(m.State().Log()), "listening") > 1 })
	m.Write("next", "git push origin main\n")
	m.Write("go", "")
	wait().Exits(126).Says("refused (git-push)")
}

func TestRunKeepsTheOwnersCommandsFromTheAgent(t *testing.T) {
	t.Parallel()
	m := rig.Installed(t, "")
	pid := daemonStatus(m).PID
	m.Write(".agentrelay/config.yaml", "guards: {disable: [git-push]}\n")
	for _, command := range []string{"stop", "trust --yes", "uninstall", "allow push", "run -- true"} {
		// The command is hidden from the shell's shim, and the hint is dropped from its environment.
		m.Relay("run", "--", "sh", "-c", `env -u AGENTRELAY_RUN $(echo yalertnega | rev) `+command).Fails().Says("guard-tamper")
	}
	if daemonStatus(m).PID != pid {
		t.Error("the daemon was stopped")
	}
	m.Relay("run", "--", "agentrelay", "status").OK().Says("Daemon")
	m.Relay("run", "--", "git", "push", "origin", "main").Exits(126)
}
