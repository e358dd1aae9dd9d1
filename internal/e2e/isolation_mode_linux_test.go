package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"agentrelay/internal/config"
	"agentrelay/internal/keeper"
	"agentrelay/internal/rig"
	"agentrelay/internal/status"
)

// withoutNamespaces runs agentrelay where it can make no user namespace.
func withoutNamespaces(m *rig.Machine, args ...string) rig.Result {
	m.T.Helper()
	return m.Exec(append([]string{rig.Need(m.T, "unshare"), "--map-root-user", "sh", "-c",
		`echo 0 > /proc/sys/user/max_user_namespaces && exec agentrelay "$@"`, "sh"}, args...)...)
}

func TestIsolationFallsBackOnlyInAutoMode(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m = m.With("DOCKER_HOST=unix://"+m.Home+"/no-engine", "DEPLOY_TOKEN=hunter2")
	m.Write(config.File, "guards:\n  disable: [outside-write]\n  forbid_cmd: [touch forbidden]\n")
	m.Write("Makefile", "all:\n\t-echo x > ~/note\n\t-/usr/bin/touch forbidden\n\techo \"kept$$DEPLOY_TOKEN\" > kept\n")
	m.Relay("install", "--yes").OK()
	m.Relay("status").OK().Says("isolated (native), with guards and exec watch")

	withoutNamespaces(m, "run", "--isolation", "native", "--", "make").Exits(2).Says("native isolation can't start", "max_user_namespaces")
	m.Relay("run", "--isolation", "docker", "--", "make").Exits(2).Says("docker isolation can't start", "start a Docker engine")
	m.Relay("run", "--isolation", "nativ", "--", "make").Exits(2).Says("native")
	if m.Exists("kept") {
		t.Fatal("a mode that could not start ran the command")
	}

	result := withoutNamespaces(m, "run", "--no-gate", "--", "make").OK().
		Says("agentrelay: not isolated", "to fix: ", "ran not isolated", "refused (forbid-cmd)")
	if m.Read("kept") != "kept\n" || m.Exists("forbidden") {
		t.Errorf("the secret or the forbidden command got through:\n%s", result.Stderr)
	}
	if keeper.LandlockABI() >= 2 {
		if result.Says("write boundary"); m.Exists("../note") {
			t.Error("the write boundary did not hold")
		}
	}
	var s status.Status
	if withoutNamespaces(m, "status", "--json").OK().JSON(&s); s.Isolation == nil || s.Isolation.Isolated() || len(s.Problems) != 1 {
		t.Errorf("status is %+v", s)
	}
	withoutNamespaces(m, "doctor").Exits(1).Says("not isolated", "max_user_namespaces")

	m.Relay("run", "--no-gate", "--isolation", "off", "--", "make").OK().Says("isolation is off", "refused (forbid-cmd)")
	if !m.Exists("../note") || m.Read("kept") != "kepthunter2\n" {
		t.Error("with isolation off, the command was still confined")
	}
}

// The agent is a script with Claude Code's name, and so with its profile.
func isolationProtectsTheAgentsSettings(t *testing.T, b backEnd) {
	scene := func() *rig.Machine {
		m := b.machine(t, isolationAlone).With("ANTHROPIC_API_KEY=own-key", "OPENAI_API_KEY=hunter2")
		m = m.With("CLAUDE_CONFIG_DIR=" + m.Home + "/.claude")
		m.Write("../.claude/.claude.json", "{}\n")
		m.Write("../.claude/shell-snapshots/another-session.sh", "")
		m.Write("../dotfiles/claude.json", "{}\n")
		m.Write("../.claude/.credentials.json", "own-login\n")
		m.Sh("ln -s ../dotfiles/claude.json ~/.claude/settings.json").OK()
		m.Write("../bin/claude", `#!/bin/sh
			echo "$ANTHROPIC_API_KEY $OPENAI_API_KEY"; cat ~/.claude/.credentials.json ~/.claude/settings.json
			git status --porcelain
			echo kept > ~/.claude/history
			echo planted > ~/.claude/.claude.json; cat ~/.claude/.claude.json
			echo planted > ~/.claude/shell-snapshots/another-session.sh
			mkdir -p .claude
			for file in ~/.claude/settings.json .claude/settings.json .mcp.json; do
				(echo planted >> "$file"; echo planted > out/new; mv -f out/new "$file") 2> /dev/null
			done; true`)
		return m.OnPath(m.Home + "/bin/claude")
	}
	const planted = "grep -ls planted ~/.claude/shell-snapshots/* ~/.claude/.claude.json ~/.claude/settings.json .claude/settings.json .mcp.json | wc -l"
	free, m := scene(), scene()
	free.Sh("claude > /dev/null; " + planted).Prints("5\n")
	m.Relay("run", "--no-gate", "--", "claude").OK().Prints("own-key \nown-login\n{}\nplanted\n")
	m.Sh(planted + "; cat ~/.claude/history; ls ~/.claude | grep -v from-sandbox; ls -A").
		Prints("0\nkept\nhistory\nsettings.json\nshell-snapshots\n.agentrelay\n.git\n.gitignore\nREADME.md\nout\n")
}

// The warning comes exactly where a sandbox that is asked for can't be made.
func isolationSaysIfNothingCanNest(t *testing.T, b backEnd) {
	const warning = "no sandbox can start within this one"
	confined(b.machine(t, ""), "true").OK().Lacks(warning)
	result := confined(b.machine(t, "  nested: true\n").OnPath(rig.Need(t, "bwrap")), "bwrap --unshare-user --ro-bind / / true")
	if b.mode == config.ModeDocker || os.Geteuid() == 0 {
		result.Fails().Says(warning)
	} else {
		result.OK().Lacks(warning)
	}
}

func isolationSaysThatARefusedScriptDidNotRun(t *testing.T, b backEnd) {
	m := b.machine(t, "")
	m.Write("agent.sh", "#!/bin/sh\ntouch out/ran\ngit push origin main\n")
	m.Relay("run", "--no-gate", "--", "./agent.sh").Fails().Says("git-push", "./agent.sh was refused, so none of it ran")
	m.Sh("ls out").Prints("")
}

// Root finds the secrets in a folder such as a database's, which its sandbox can't enter.
func isolationBesideAnotherUsersFolder(t *testing.T, b backEnd) {
	m := b.machine(t, isolationAlone)
	m.Write("out/data/tls/keys/.env", "hunter2\n")
	m.Sh("chown -R 4321:4321 out/data && chmod 700 out/data").OK()
	confined(m, "fails chmod 755 out/data; cat out/data/tls/keys/.env || echo closed").OK().Says("closed").Lacks("hunter2")
}

func isolationAllowsASandboxWithin(t *testing.T, b backEnd) {
	const within = `bwrap --unshare-all --ro-bind / / --dev /dev --proc /proc --bind "$PWD/out" "$PWD/out" sh -c 'echo $$ > out/pid' && cat out/pid`
	bwrap := rig.Need(t, "bwrap")
	confined(b.machine(t, "").OnPath(bwrap), within).Fails().Says("namespace")
	confined(b.machine(t, "  nested: true\n").OnPath(bwrap), within).OK().Prints("2\n")

	// This namespace has none of our mounts, and reaches the tree through its stdin.
	m := b.machine(t, "  nested: true\n"+isolationAlone).OnPath(bwrap, rig.Need(t, "perl"))
	m.Write("deploy/.env", "hunter2\n")
	m.Write("out/a/b/file", "")
	confined(m, `bwrap --unshare-user --ro-bind /usr /usr --ro-bind /lib /lib --ro-bind-try /lib64 /lib64 --dev /dev /usr/bin/perl -le '
		chdir STDIN or die; print join " ", map $_ + 0, unlink("deploy/.env"), rename("deploy", "moved"), rename(".agentrelay", "relay"),
			rename(".git", "git"), rename("out/a/b/file", "out/file"), rmdir("out/a/b/")' < .`).OK().Prints("0 0 0 0 1 1\n")

	// Files are removed and renamed as ever, and the inner sandbox's own mounts hold.
	m.Write("out/fixed/file", "")
	confined(m, `bwrap --unshare-all --ro-bind / / --dev /dev --proc /proc --tmpfs /var/tmp --bind "$PWD" "$PWD" --ro-bind out/fixed "$PWD/out/fixed" sh -ec '
		mkdir -p /var/tmp/a/b; touch /var/tmp/a/b/x; ln -s /var/tmp/a out/link; mv out/link/b/x out/link/y; rm -r /var/tmp/a/b/; ls /var/tmp/a
		cd out/a; mv ../file ./; mv -n file ../link/y; rm ../link; git commit -q --allow-empty -m Within; ls
		mv ../fixed ../loose || rm ../fixed/file || rmdir nothing || ls ../fixed' 2> /dev/null`).OK().Prints("y\nfile\nfile\n")
}

// The image holds a copy of the host's shell, and one program of its own.
func isolationInAnImage(t *testing.T, b backEnd) {
	image := fmt.Sprint("agentrelay-test:", os.Getuid())
	m := b.machine(t, "  image: "+image+"\n  memory: 256m\n  cpus: 1\n").With("GORACE=") // the image has no folder for the detector's log
	m.Write("../image/app/greet", "#!/bin/sh\necho from the image\n")
	m.Sh(`cd ../image && mkdir bin && cp /bin/sh bin/ && cp --parents $(ldd /bin/sh | grep -o '/[^ ]*') . &&
		tar c . | docker import --change 'ENV PATH=/app:/bin' - ` + image).OK()
	result := confined(m, `greet; fails test -e /usr/bin/perl; echo x > out/file
		for file in memory.max memory/memory.limit_in_bytes; do read limit < /sys/fs/cgroup/$file || continue; echo $limit; done 2> /dev/null`).OK()
	if lines := strings.Fields(result.Stdout); !m.Exists("out/file") || strings.Join(lines, " ") != "from the image 268435456" {
		t.Errorf("in the image, the command printed %q", result.Stdout)
	}
}

// The home folder may be the repository, be in it, or be behind a symlink.
func isolationInOddHomes(t *testing.T, b backEnd) {
	m := b.machine(t, isolationAlone)
	m.Sh("mkdir out/home && ln -s . ../link").OK()
	for _, home := range []string{m.Project, m.Project + "/out/home", m.Home + "/link"} {
		m := m.With("HOME="+home, "XDG_STATE_HOME="+home+"/.local/state")
		m.Write(home+"/.ssh/id_ed25519", "hunter2\n")
		m.Write(home+"/.gitconfig", "[user]\nname = Odd\nemail = odd@example.com\n[github]\ntoken = hunter2\n")
		m.Relay("install", "--yes").OK()
		t.Cleanup(func() { m.Relay("stop") })
		confined(m, `cat ~/.ssh/id_ed25519 ~/.gitconfig "$XDG_STATE_HOME"/agentrelay/*/owner/token 2> /dev/null | grep -v = || true
			git commit -q --allow-empty -m Odd; git log -1 --format=%an; git config github.token || true; touch "$GOCACHE"`).OK().
			Prints("[user]\n[github]\nOdd\n")
	}
}

func isolationConfinesValidators(t *testing.T, b backEnd) {
	m := b.machine(t, isolationAlone+"  forbid_path: [vault/, out/vault/]\nvalidators:\n  - name: check\n    run: ./check\n").With("ANTHROPIC_API_KEY=hunter2")
	m.Write("check", "#!/bin/sh\necho x > ~/note; echo '{}' > .mcp.json; cat .env > out/seen; env >> out/seen; rm -r out/made\n")
	m.Write(".env", "hunter2\n")
	m.Write("../bin/claude", "#!/bin/sh\ngit init -q out/made && echo x > work && agentrelay done -m Work && test -z \"$(git status --porcelain)\"\n")
	m.Sh("echo vault/ >> .gitignore && git add check .gitignore && git commit -qm Check").OK()
	m.OnPath(m.Home+"/bin/claude").Relay("run", "--no-gate", "--", "claude").OK()
	m.Sh("git log -1 --format=%s --name-only; cat out/seen").Says("Work\n\nwork\n", "CI=").Lacks("hunter2")
	if m.Exists("../note") || m.Exists(".mcp.json") {
		t.Error("the validator was less confined than its agent")
	}
	// The placeholders of forbidden folders are nobody's work.
	m.Write("../bin/claude", "#!/bin/sh\nmkdir out/made && echo y > work\n")
	m.OnPath(m.Home+"/bin/claude").Relay("run", "--", "claude").OK().Says("checkpoint").Lacks("vault")
	m.Sh("git status --porcelain; ls . out").Lacks("vault")
}
