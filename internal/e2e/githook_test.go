package e2e

import (
	"strings"
	"syscall"
	"testing"

	"agentrelay/internal/rig"
)

// githookPush makes the real git push a new branch, past any shim.
const githookPush = "/usr/bin/git push origin HEAD:refs/heads/pushed"

// githookPushed checks whether githookPush has reached the remote, and takes it back.
func githookPushed(m *rig.Machine, want bool) {
	m.T.Helper()
	if got := m.In(m.Remote).Exec("git", "branch", "-D", "pushed").Status == 0; got != want {
		m.T.Fatalf("the push reached the remote: %v, want %v", got, want)
	}
}

// githookRefuses checks that pre-push itself stops an agent.
func githookRefuses(m *rig.Machine) {
	m.T.Helper()
	m.Shimmed().Sh(githookPush).Fails().Says("git-push", "left to the owner")
	githookPushed(m, false)
}

func TestPrePushFailsClosed(t *testing.T) {
	t.Parallel()
	m := rig.Installed(t, "")
	state := m.State()
	githookRefuses(m)
	m.Relay("log", "--refused").Says("git push origin pushed")
	m.Relay("run", "--", "env", "-i", "/usr/bin/git", "push", "origin", "HEAD:refs/heads/pushed").Fails()
	for _, place := range []string{"cd .git && ", "cd /tmp && GIT_DIR=$HOME/project/.git "} {
		m.Shimmed().Sh(place + githookPush).Fails().Says("git-push")
	}
	m.Exec("rm", "-r", state.Shims()).OK()
	m.Sh(githookPush).Fails().Says("git-push", "agentrelay allow push")
	m.Relay("stop").OK()
	m.Exec("rm", state.Program()).OK()
	m.Sh(githookPush).Fails().Says("missing")
	for _, gone := range []string{state.Shim(), string(state)} {
		m.Exec("rm", "-r", gone).OK()
		m.Sh(githookPush).Fails().Says("guard is missing", "agentrelay install")
	}
	for _, gone := range []string{"agentrelay-shim.facts", "hook.sh"} {
		m.Sh("rm .git/agentrelay/" + gone).OK()
		m.Sh(githookPush).Fails()
	}
	// With no interpreter, git 2.39 reports that and then waits for ever.
	m.Sh("rm .git/agentrelay/agentrelay-shim").OK()
	push := m.Terminal(strings.Fields(githookPush)...).Expect("hooks/pre-push")
	_ = syscall.Kill(-push.Cmd.Process.Pid, syscall.SIGINT) // another version has exited
	push.Wait().Fails()
	githookPushed(m, false)

	m.Relay("uninstall").OK()
	m.Sh(githookPush).OK()
}

func TestUnsupervisedPushAsks(t *testing.T) {
	t.Parallel()
	m := rig.Installed(t, "")
	push := strings.Fields(githookPush)
	m.Terminal(push...).Expect("git push origin pushed").Expect("[y/N]").Type("\n").Wait().Fails().Says("the answer was no")
	m.Terminal(push...).Expect("[y/N]").Type("\x04").Wait().Fails()
	m.Terminal("sh", "-c", "stty raw; "+githookPush).Wait().Fails().Says("no terminal")
	m.Terminal("bash", "-mc", githookPush+" & wait $!").Wait().Fails().Says("no terminal")
	m.Shimmed().Terminal(push...).Wait().Fails().Lacks("[y/N]")
	githookPushed(m, false)
	m.Terminal(push...).Expect("[y/N]").Type("y\n").Wait().OK()
	m.Sh(githookPush).OK().Says("up-to-date")
	githookPushed(m, true)

	secret := "https://me:hunter2secret@example.invalid/x.git"
	byHand := "echo a 1 refs/heads/$(printf '\\033')c 0 | .git/agentrelay/hooks/pre-push " + secret + " " + secret
	m.Terminal("sh", "-c", byHand).Expect("[y/N]").Type("n\n").Wait().Fails().Lacks("hunter2secret", "\x1b")
}

func TestUnsupervisedPushGivesUpWaiting(t *testing.T) {
	if testing.Short() {
		t.Skip("waits out the question")
	}
	m := rig.Installed(t, "")
	terminal := m.Terminal(strings.Fields(githookPush)...).Expect("[y/N]")
	t.Parallel() // late, so that the time passes while other tests run
	terminal.Wait().Fails().Says("nobody confirmed")
	githookPushed(m, false)
}

func TestAllowPush(t *testing.T) {
	t.Parallel()
	m := rig.Installed(t, "")
	m.Relay("allow", "push").Exits(1).Says("terminal")
	m.Terminal("agentrelay", "allow", "push", "--for=0s").Wait().Exits(2)
	m.Sh(githookPush).Fails()

	m.Terminal("agentrelay", "allow", "push").Wait().OK().Says("the next push")
	githookRefuses(m)
	m.Relay("stop").OK()
	m.Sh(githookPush).OK()
	githookPushed(m, true)
	m.Sh(githookPush).Fails()

	m.Terminal("agentrelay", "allow", "push", "--for", "1h").Wait().OK()
	for range 2 {
		m.Sh(githookPush).OK()
		githookPushed(m, true)
	}
	m.Terminal("agentrelay", "allow", "push", "--for", "1ns").Wait().OK()
	m.Sh(githookPush).Fails()
	m.Relay("log").Says("the next push")
}

func TestUnsupervisedPushAllowed(t *testing.T) {
	t.Parallel()
	m := rig.Installed(t, "guards: {unsupervised_push: allow}\n")
	githookRefuses(m)
	m.Sh(githookPush).OK()
	githookPushed(m, true)
}

func TestPrePushFollowsAMovedOrCopiedWorkspace(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Write(".git/hooks/commit-msg", "#!/bin/sh\necho own hook in $PWD\n")
	m.Relay("install").OK()
	scratch := t.TempDir()
	m.Shimmed().Exec("/bin/sh", "-c", "cp -a . "+scratch+"/copy").OK()
	m.Sh("cd " + scratch + " && git init -q --bare remote && git -C copy push ../remote main").OK()

	m.Sh("cp -a . ../copy && cd .. && mv project moved").OK()
	for _, name := range []string{"copy", "moved"} {
		m := m.In(m.Home + "/" + name)
		m.Sh(githookPush).Fails().Says("moved or copied")
		m.Sh("git commit --allow-empty -m Next").OK().Says("own hook in " + m.Dir)
		m.Relay("install").OK()
		m.Relay("doctor").OK()
		githookRefuses(m)
	}
}

func TestPreCommitRefusesForbiddenPaths(t *testing.T) {
	t.Parallel()
	m := rig.Installed(t, "guards: {forbid_path: [secrets/], allow_path: [.env.test]}\n")
	agent := m.Shimmed()
	for _, path := range []string{"app/.env", "secrets/a b\nc"} {
		m.Write(path, "KEY=1\n")
		agent.Sh("/usr/bin/git add -A && /usr/bin/git commit -m Leak").Fails().Says("secret-path", path[:8])
		m.Git("commit", "-m", "The owner may")
	}
	m.Write("app/.env", "KEY=2\n")
	agent.Sh("/usr/bin/git commit -am Leak").Fails().Says("app/.env")
	m.Git("add", "app/.env")
	m.Write(".env.test", "")
	m.Write(".env.example", "")
	agent.Sh("/usr/bin/git add .env.* && /usr/bin/git commit -m Fine .env.*").OK()

	// A merge only brings in what is committed already.
	m.Sh("git checkout -qb side && git commit -qm Side && git checkout -q main && git merge --no-ff --no-commit side").OK()
	agent.Sh("/usr/bin/git commit -m Merge").OK()
	agent.Sh("/usr/bin/git rm --cached app/.env && /usr/bin/git commit -m Untrack").OK()

	m.Write(".git/hooks/pre-commit", "#!/bin/sh\n/usr/bin/git add app/.env\n")
	agent.Sh("/usr/bin/git commit --allow-empty -m Leak").Fails().Says("app/.env")
}

func TestOwnersHookMayDiscard(t *testing.T) {
	t.Parallel()
	m := rig.Installed(t, "")
	const discard = "git checkout -- README.md"
	m.Write("README.md", "the owner's edit\n")
	agent := m.Shimmed()
	agent.With("GIT_EXEC_PATH="+m.Git("--exec-path"), "GIT_INDEX_FILE=.git/index").Sh(discard).Fails().Says("git-discard")
	// Git puts its own folder first on PATH, so the hook must name the shim.
	m.Write(".git/hooks/pre-commit", "#!/bin/sh\nexec "+m.State().Shims()+"/"+discard+"\n")
	agent.Sh(".git/agentrelay/hooks/pre-commit").Fails().Says("git-discard")
	agent.Sh("/usr/bin/git commit --allow-empty -m Next").OK()
	m.Sh("cat README.md").Prints("# Project\n")
}
