package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentrelay/internal/rig"
)

func TestShimsRefuseBeforeAnythingRuns(t *testing.T) {
	t.Parallel()
	m := rig.Installed(t, "").Shimmed()
	before := m.Git("--git-dir", m.Remote, "rev-parse", "main")
	m.Write("ship.sh", "touch ran\ngit push origin main\n")
	commands := [][]string{
		{"git", "push", "origin", "main"},
		{"sh", "-c", "git push origin main"},
		{"sh", "-c", "touch ran; /usr/bin/git push --no-verify origin main"},
		{"bash", "-c", "-l", "touch ran && git push origin main"},
		{"bash", "ship.sh"},
		{"/bin/bash", "-c", "exec -a innocent git push --no-verify origin main"},
		{"/usr/bin/env", "-i", m.State().Shims() + "/git", "push", "--no-verify", "origin", "main"},
	}
	for _, argv := range commands {
		result := m.Exec(argv...).Exits(126).Says("git-push", "work around")
		if lines := strings.Count(result.Stderr, "\n"); lines > 2 {
			t.Errorf("%q: the refusal has %d lines", argv, lines)
		}
	}
	if m.Exists("ran") || m.Git("--git-dir", m.Remote, "rev-parse", "main") != before {
		t.Error("a refused command ran")
	}
	m.Relay("log", "--refused").OK().Says("REFUSED", "git push origin main", "git-push")
}

func TestShimsKeepDownloadersFromUnlistedHosts(t *testing.T) {
	t.Parallel()
	for _, tool := range []string{"curl", "wget"} {
		rig.Need(t, tool)
	}
	m := rig.Installed(t, "")
	// Stand-ins take the real tools' place, so nothing is fetched if the guard fails.
	for _, tool := range []string{"curl", "wget"} {
		m.Write(m.Home+"/fake/"+tool, "#!/bin/sh\necho fetched\n")
		shimmed := m.With("PATH=" + m.Home + "/fake:" + m.Getenv("PATH")).Shimmed()
		shimmed.Exec(tool, "https://files.invalid/x").Exits(126).Says("network", "files.invalid").Lacks("fetched")
		shimmed.Exec(tool, "http://localhost:1/x").OK().Prints("fetched\n")
	}
}

// Each probe must give the same output and status with and without the shims.
func TestAllowedCallsAreTheRealTool(t *testing.T) {
	t.Parallel()
	rig.Need(t, "zsh")
	bare := rig.Installed(t, "")
	shimmed := bare.Shimmed()
	probes := []string{
		`sh -c 'echo $0'`,
		`bash -c 'echo $0 "$@"' zero 'one two' '' "$(printf '\377')"`,
		`zsh -fc 'echo $0'`,
		`exec -a other bash -c 'echo $0'`,
		`printf 'a\nb\n' | git hash-object --stdin`,
		`printf 'echo from stdin\n' | sh`,
		`sh -c 'exit 42'; echo $?`,
		`git no-such-command 2>&1; echo $?`,
		`sh -c 'kill -TERM $$' 2>/dev/null; echo $?`,
		`sh -c 'test $PPID = $0 && echo same parent' $$; true`,
		`sh -c 'echo extra >&7' 7>&1`,
		`sh -c 'ls /dev/fd/'`,
		`ulimit -Sn 300; umask 027; sh -c 'ulimit -n; umask'`,
		`trap '' HUP INT QUIT PIPE TERM USR1; sh -c 'for s in HUP INT QUIT PIPE TERM USR1; do kill -$s $$; done; echo ignored'`,
		`env -i A=1 "B=two words" "$(command -v sh)" -c 'echo $A $B; env | cut -d= -f1 | sort'`,
		`mkdir gone && cd gone && rmdir ../gone && sh -c 'echo still runs' 2>/dev/null`,
	}
	for _, probe := range probes {
		want := bare.Exec("/bin/bash", "-c", probe)
		shimmed.Exec("/bin/bash", "-c", probe).Exits(want.Status).Prints(want.Stdout).Lacks("agentrelay")
	}
}

func TestShimmedShellKeepsItsTerminal(t *testing.T) {
	t.Parallel()
	m := rig.Installed(t, "").Shimmed()
	terminal := m.Terminal("sh", "-c", `test -t 0 && test -t 1 && stty size; trap 'echo caught; exit 7' INT; read line; echo "got $line"; read line`)
	terminal.Expect("24 80").Type("hello\n").Expect("got hello").Type("\x03").Expect("caught").Wait().Exits(7)
}

func TestShimsNeverCallThemselves(t *testing.T) {
	t.Parallel()
	m, other := rig.Installed(t, ""), rig.Installed(t, "")
	shims, others := m.State().Shims(), other.State().Shims()
	if err := os.Symlink(shims, m.Home+"/alias"); err != nil {
		t.Fatal(err)
	}
	// Like a pyenv shim, these look the tool up again on PATH, less their own folder.
	lookUpAgain := "#!/usr/bin/env bash\nPATH_LESS=${PATH//${0%%/*}:/}\n%s\"$(PATH=$PATH_LESS command -v git)\" %s\"$@\"\n"
	m.Write(m.Home+"/execs/shims/git", fmt.Sprintf(lookUpAgain, "exec ", ""))
	m.Write(m.Home+"/forks/shims/git", fmt.Sprintf(lookUpAgain, "", ""))
	m.Write(m.Home+"/adds/shims/git", fmt.Sprintf(lookUpAgain, "exec ", "-c a.b=c "))
	for _, search := range []string{
		shims,
		shims + ":" + shims + "/:" + m.Home + "/alias:/usr/bin:/bin",
		shims + ":" + others + ":" + shims + ":/usr/bin:/bin",
		shims + ":" + m.Home + "/execs/shims:/usr/bin:/bin",
		shims + ":" + m.Home + "/forks/shims:/usr/bin:/bin",
		shims + ":" + m.Home + "/adds/shims:" + others + ":" + m.Home + "/execs/shims:/usr/bin:/bin",
		m.Home + "/execs/shims:" + shims + ":/usr/bin:/bin",
	} {
		odd := m.With("PATH="+search, "HOME=/nonexistent")
		odd.Exec("git", "--version").OK().Says("git version")
		odd.Exec("git", "push", "--no-verify", "origin", "main").Exits(126).Says("git-push")
	}
}

func TestShimsSurviveALoginShell(t *testing.T) {
	t.Parallel()
	rig.Need(t, "zsh")
	m := rig.Installed(t, "")
	for _, profile := range []string{".profile", ".zprofile"} {
		m.Write(filepath.Join(m.Home, profile), "PATH=/usr/bin:/bin\n")
	}
	m.Write(m.Home+"/owners-env", "OWNERS=kept\n")
	m.Write("which.sh", "command -v git\n")
	m = m.With("BASH_ENV=" + m.Home + "/owners-env").Shimmed()
	git := m.State().Shims() + "/git\n"
	for _, shell := range []string{"bash", "/bin/bash", "sh", "zsh"} {
		m.Exec(shell, "-lc", "command -v git").OK().Prints(git)
	}
	m.Exec("bash", "--login", "which.sh").OK().Prints(git)
	m.Exec("/usr/bin/env", "-u", "BASH_ENV", "bash", "-lc", "command -v git").OK().Prints(git)
	m.Exec("bash", "-c", "echo $OWNERS").OK().Prints("kept\n")
	m.Terminal("bash", "-l").Type("command -v git; exit\n").Wait().Says("/shims/git")
}

func TestOneBinaryIsEnough(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Sh(`mkdir ../alone && cp "$(command -v agentrelay)" ../alone/`).OK()
	m = m.With("PATH=" + m.Home + "/alone:/usr/bin:/bin")
	m.Relay("install", "--yes").OK()
	m.Shimmed().Exec("sh", "-c", "git status --short --branch").OK().Says("main")
	m.Shimmed().Exec("git", "push", "origin", "main").Exits(126).Says("git-push")
}

func TestShimsFailClosedWithoutTheProgram(t *testing.T) {
	t.Parallel()
	m := rig.Installed(t, "").Shimmed()
	m.Relay("stop").OK()
	git := m.State().Shims() + "/git"
	if err := os.Remove(m.State().Program()); err != nil {
		t.Fatal(err)
	}
	m.Exec(git, "push", "--no-verify", "origin", "main").Exits(126).Says("no verdict", "agentrelay doctor")
}
