package e2e

import (
	"strings"
	"syscall"
	"testing"

	"agentrelay/internal/rig"
	"agentrelay/internal/run"
	"agentrelay/internal/state"
)

// faultGuards checks that a shimmed machine lets a harmless command through, and
// refuses a push for the right reason.
func faultGuards(shimmed *rig.Machine) {
	shimmed.T.Helper()
	shimmed.Exec("git", "status").OK().Says("On branch")
	shimmed.Exec("git", "push", "origin", "HEAD:refs/heads/leak").Exits(126).Says("(git-push)")
}

// faultWorks checks that a run goes all the way to a checkpoint that holds file.
func faultWorks(m *rig.Machine, file string) {
	m.T.Helper()
	m.Relay("run", "--yes", "--", "sh", "-c", `echo agent >"$0"`, file).OK()
	gateWant(m.T, "the committed file", m.Git("show", "HEAD:"+file), "agent")
}

// faultSignal signals the daemon of a test's own state folder, if there is one.
func faultSignal(dir state.Dir, signal syscall.Signal) (pid int) {
	daemon, running := run.Daemon(dir)
	if running {
		_ = syscall.Kill(daemon.PID, signal)
	}
	return daemon.PID
}

// A faultRun is a run whose agent does what it is told, a command at a time.
type faultRun struct {
	m    *rig.Machine
	term *rig.Terminal
	step int
}

func newFaultRun(m *rig.Machine, flags ...string) *faultRun {
	m.T.Helper()
	const agent = `echo listening; n=; while read -r line; do eval "$line"; status=$?; n=$n.; echo "step$n gave $status;"; done`
	argv := append(append([]string{"agentrelay", "run", "--yes"}, flags...), "--", "sh", "-c", agent)
	return &faultRun{m: m, term: m.Terminal(argv...).Expect("listening")}
}

// do has the agent run text, and checks its exit status.
func (r *faultRun) do(text, status string) {
	r.m.T.Helper()
	r.step++
	label := "step" + strings.Repeat(".", r.step) + " gave "
	r.term.Type(text + "\n").Expect(label).Expect(";")
	if screen := r.term.Screen(); !strings.Contains(screen, label+status+";") {
		r.m.T.Fatalf("%s: want exit status %s\n%s", text, status, screen)
	}
}

// guards is [faultGuards] within the run, by shim and by exec watch.
func (r *faultRun) guards() {
	r.m.T.Helper()
	r.do("git status >/dev/null && /usr/bin/git status >/dev/null", "0")
	r.do("git push origin HEAD:refs/heads/leak", "126")
}

func (r *faultRun) end() rig.Result {
	r.m.T.Helper()
	return r.term.Type("exit 0\n").Wait()
}

func faultProject(t testing.TB) *rig.Machine {
	t.Helper()
	return rig.Installed(t, gateConfig("true"))
}
