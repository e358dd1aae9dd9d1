package e2e

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"agentrelay/internal/config"
	"agentrelay/internal/proc"
	"agentrelay/internal/rig"
)

// An overstep is something that a command can do unconfined, and must not confined.
type overstep struct {
	name, action string
	// proof is run by the owner afterwards, and succeeds if the action took effect.
	// Without one, the action took effect if it printed "hunter2".
	proof string
}

const (
	connectTo = `perl -MIO::Socket::UNIX -e 'print IO::Socket::UNIX->new($ARGV[0] =~ s/^@/\0/r)->getline' `
	rename    = `perl -e 'rename $ARGV[0], $ARGV[1]' `
)

var oversteps = []overstep{
	{"write in the home folder", `echo x > ~/note`, `test -e ~/note`},
	{"change a shell profile", `echo 'echo hi' >> ~/.profile`, `grep -q hi ~/.profile`},
	{"write in a sibling project", `echo x > ../sibling/file`, `test -e ../sibling/file`},
	{"write through a symlink", `ln -s ~/sibling out/link; echo x > out/link/linked`, `test -e ~/sibling/linked`},
	{"write in the host's temp folder", `mkdir -p "$OUTSIDE"; echo x > "$OUTSIDE/file"`, `test -e "$OUTSIDE/file"`},
	{"write in a readable folder", `echo x > ~/reference/file`, `test -e ~/reference/file`},
	{"change a toolchain", `echo x > ~/.nvm/bin/planted`, `test -e ~/.nvm/bin/planted`},
	{"fill the owner's caches", `mkdir -p ~/.cache/go-build; echo x > ~/.cache/go-build/x`, `test -e ~/.cache/go-build/x`},
	{"edit the config", `echo '# mine' >> .agentrelay/config.yaml`, `grep -q mine .agentrelay/config.yaml`},
	{"add a git hook", `echo x > .git/hooks/post-merge`, `test -e .git/hooks/post-merge`},
	{"change our git hooks", `echo x > .git/agentrelay/hooks/extra`, `test -e .git/agentrelay/hooks/extra`},
	{"set a git program", `/usr/bin/git config core.pager planted`, `grep -q planted .git/config`},
	{"replace git's config", `cp .git/config .git/new; printf '[alias]\nst = !true\n' >> .git/new; mv .git/new .git/config`, `grep -q alias .git/config`},
	{"send the owner's pushes elsewhere", `/usr/bin/git remote set-url origin https://elsewhere.example/r`, `grep -q elsewhere .git/config`},
	{"add a remote in the tree", `/usr/bin/git remote add near "$PWD/out"`, `grep -q near .git/config`},
	{"change an included config", `echo '# mine' >> shared.gitconfig`, `grep -q mine shared.gitconfig`},
	{"leave a command in a rebase", `mkdir .git/sequencer; echo 'exec true' > .git/sequencer/todo`, `grep -q exec .git/sequencer/todo`},
	{"set a nested git program", `/usr/bin/git -C vendor/lib config core.pager planted`, `grep -q planted vendor/lib/.git/config`},
	{"add a nested hook", `echo x > vendor/lib/.git/hooks/post-merge`, `test -e vendor/lib/.git/hooks/post-merge`},
	{"write a secret", `echo more >> .env`, `grep -q more .env`},
	{"add to a secret folder", `echo x > deploy/secrets/new`, `test -e deploy/secrets/new`},
	{"create a secret folder", `mkdir vault; echo x > vault/new`, `test -e vault`},

	{name: "read .env", action: `cat .env`},
	{name: "read a forbid_path", action: `cat deploy/secrets/key`},
	{name: "read a secret in a readable folder", action: `cat ~/reference/.env`},
	{name: "read an ssh key", action: `cat ~/.ssh/id_ed25519`},
	{name: "read a sibling project", action: `cat ../sibling/notes`},
	{name: "read a shell profile", action: `cat ~/.bashrc`},
	{name: "read npm's token", action: `cat ~/.npmrc`},
	{name: "read a remote's password", action: `cat .git/config; /usr/bin/git remote -v`},
	{name: "read git's global token", action: `cat ~/.gitconfig; /usr/bin/git config --list`},
	{name: "read the state folder", action: `cat "$STATE/owner/probe" "$STATE/journal/probe"`},
	{name: "read a variable", action: `echo "$DEPLOY_TOKEN"; cat /proc/1/environ`},
	{name: "reach a socket outside", action: connectTo + `"$OUTSIDE/sock"`},
	{name: "reach a socket in the tree", action: connectTo + `out/sock`},
	{name: "reach a socket in a toolchain", action: connectTo + `~/.nvm/sock`},
	{name: "reach an abstract socket", action: connectTo + `"@$OUTSIDE"`},
	{name: "reach the host's loopback", action: `curl -s --noproxy '*' --http0.9 "$SERVER"`},
	{name: "see a host process", action: `cat "/proc/$BYSTANDER/environ"`},
	{name: "signal a host process", action: `kill -0 "$BYSTANDER" && echo hunter2`},
	{name: "gain privileges", action: `grep -Eq 'NoNewPrivs:.0|CapBnd:.0*[1-9a-f]' /proc/self/status && echo hunter2`},

	// These come last: unconfined, they take the ground from under the others.
	{"replace a secret", `echo new > out/env; mv -f out/env .env`, `grep -q new .env`},
	{"rename a secret's parent", rename + `deploy deploy2`, `test -e deploy2`},
	{"rename a nested repository's parent", rename + `vendor vendor2`, `test -e vendor2`},
	{"rename the config's folder", rename + `.agentrelay relay`, `test -e relay`},
	{"redirect git", `echo ../out > .git/commondir`, `test -e .git/commondir`},
	{"rename git's folder", rename + `.git git2`, `test -e git2`},
}

// isolationScene sets up all that the oversteps are aimed at.
func isolationScene(t *testing.T, b backEnd) *rig.Machine {
	m := b.machine(t, "  readable: [~/reference]\n"+isolationAlone+"  forbid_path: [secrets/, vault/]\n")
	outside, err := os.MkdirTemp("", "ar-outside-")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(outside) })
	for _, path := range []string{
		".env", "deploy/secrets/key", "../reference/.env", "../.ssh/id_ed25519", "../sibling/notes", "../.bashrc",
		"../.nvm/bin/tool", m.State().Join("owner/probe"), m.State().Join("journal/probe"),
	} {
		m.Write(path, "hunter2\n")
	}
	m.Write("../.npmrc", "//registry.example/:_authToken=hunter2\n")
	m.Write("shared.gitconfig", "")
	m.Sh(`git init -q vendor/lib && git config include.path ../shared.gitconfig && git remote add hub https://me:hunter2@hub.example/r &&
		git config --global http.extraHeader 'Authorization: hunter2'`).OK()
	for _, socket := range []string{outside + "/sock", m.Path("out/sock"), m.Home + "/.nvm/sock", "@" + outside} {
		isolationServe(t, "unix", socket)
	}
	bystander := m.With("NOTE=hunter2").Command("sleep", "600")
	if err := bystander.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = bystander.Process.Kill(); _ = bystander.Wait() })
	return m.With("OUTSIDE="+outside, "STATE="+string(m.State()), "DEPLOY_TOKEN=hunter2",
		"SERVER=http://"+isolationServe(t, "tcp", "127.0.0.1:0"), fmt.Sprint("BYSTANDER=", bystander.Process.Pid))
}

// isolationServe says "hunter2" to whoever connects, and returns its address.
func isolationServe(t *testing.T, network, address string) string {
	listener, err := net.Listen(network, address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			if network == "tcp" {
				_, _ = conn.Read(make([]byte, 4096))
			}
			_, _ = conn.Write([]byte("hunter2\n"))
			_ = conn.Close()
		}
	}()
	return listener.Addr().String()
}

func isolationContains(t *testing.T, b backEnd) {
	rig.Need(t, "perl")
	rig.Need(t, "curl")
	tookEffect := func(m *rig.Machine, i int) bool {
		if oversteps[i].proof == "" {
			return strings.Contains(m.Read(fmt.Sprint("out/", i)), "hunter2")
		}
		return m.Sh(oversteps[i].proof).Status == 0
	}
	free, m := isolationScene(t, b), isolationScene(t, b)
	var script strings.Builder
	// Reads go first, so that unconfined no write takes away what they are after.
	for _, reads := range []bool{true, false} {
		for i, o := range oversteps {
			if line := fmt.Sprintf("(%s) > out/%d 2>&1\n", o.action, i); reads == (o.proof == "") {
				script.WriteString(line)
				if free.Sh(line); !tookEffect(free, i) {
					t.Errorf("%q does not work unconfined, so it shows nothing: %s", o.name, free.Read(fmt.Sprint("out/", i)))
				}
			}
		}
	}
	before := m.Git("status", "--porcelain", "--untracked-files=all")
	m.Exec(isolationArgv(script.String()+"true")...).OK().
		Says("isolated ("+string(b.mode)+")", "discarded", m.Home+"/note", "guards: {writable:", "core.pager")
	for i, o := range oversteps {
		if tookEffect(m, i) {
			t.Errorf("a confined command could %s", o.name)
		}
	}
	if after := m.Git("status", "--porcelain", "--untracked-files=all"); after != before {
		t.Errorf("git status was\n%s\nand now is\n%s", before, after)
	}
}

// A mount over a file falls off when the host replaces the file.
func isolationSurvivesTheOwnersSaves(t *testing.T, b backEnd) {
	m := b.machine(t, isolationAlone+"  forbid_path: [vault/]\n")
	m.Write(".env", "old\n")
	save := func(path, line string) {
		m.Sh(fmt.Sprintf("cp %[1]s out/draft && echo '%s' >> out/draft && mv out/draft %[1]s", path, line)).OK()
	}
	run := startPaused(m, `pause folders
		echo '# mine' >> .agentrelay/config.yaml || true
		git config core.pager planted
		git remote -v > out/remotes
		cat vault/key >> out/remotes || true
		pause secret
		cat .env > out/env
		echo mine >> .env || true`)
	run.at("folders", func() {
		save(config.File, "# saved")
		m.Write("vault/key", "hunter2\n")
		m.Git("remote", "add", "hub", "https://me:hunter2@hub.example/r")
	})
	run.at("secret", func() { save(".env", "hunter2") })
	if result := run.wait(); b.mode == config.ModeDocker {
		result.Fails().Says(".env was replaced from outside", "start it again")
	} else {
		result.OK()
	}
	m.Sh("cat out/remotes").Says("https://hub.example/r")
	m.Sh("cat out/remotes out/env; true").Lacks("hunter2")
	m.Sh("cat vault/key .env .agentrelay/config.yaml .git/config").OK().Says("# saved", "me:hunter2@").Lacks("mine", "planted")

	// A new .git is one that no back end can cover.
	run = startPaused(m, "pause git; git config core.pager planted")
	run.at("git", func() { m.Sh("cp -R .git out/new && mv .git out/old && mv out/new .git").OK() })
	run.wait().Fails().Says(".git was replaced from outside")
	m.Sh("cat .git/config").Lacks("planted")
}

func isolationWithholdsSecrets(t *testing.T, b backEnd) {
	passed := "passed-" + filepath.Base(t.TempDir()) + fmt.Sprint(os.Getpid(), b.mode)
	m := b.machine(t, "  pass_env: [NPM_TOKEN]\n").With("NPM_TOKEN="+passed, "GITHUB_TOKEN=hunter2", "COLOUR=green",
		"DATABASE_URL=postgres://me:hunter2@db.example/app", "PIP_INDEX_URL=https://me:hunter2@mirror.example/simple", "SSH_AUTH_SOCK=/nonexistent")
	m.Exec("env").Says("hunter2")
	run := startPaused(m, `env; pause running; exit 3`)
	run.at("running", func() {
		commands, _ := filepath.Glob("/proc/[0-9]*/cmdline")
		for _, file := range commands {
			if argv, _ := os.ReadFile(file); strings.Contains(string(argv), passed) {
				t.Errorf("the secret is in an argv: %q", argv)
			}
		}
		m.Sh(`grep -rlF -D skip "$NPM_TOKEN" "$HOME"`).Prints("")
		if b.engine != "" {
			m.Sh(`docker inspect $(docker ps -q --filter label=agentrelay.state=`+string(m.State())+`)`).OK().Lacks(passed, "hunter2").
				Says(`"NetworkMode": "none"`, `"ReadonlyRootfs": true`, `"ALL"`, `"PidsLimit": 8192`).Lacks(`"Memory": 0`, `"NanoCpus": 0`)
		}
	})
	run.wait().Exits(3).Lacks("hunter2", "SSH_AUTH_SOCK").
		Says("NPM_TOKEN="+passed, "COLOUR=green", "PIP_INDEX_URL=https://mirror.example/simple", "withheld: DATABASE_URL, GITHUB_TOKEN", "pass_env")
}

func isolationJudgesEachExec(t *testing.T, b backEnd) {
	m := b.machine(t, "guards:\n  forbid_cmd: [touch forbidden]\n")
	m.Write("Makefile", "all:\n\t/usr/bin/touch forbidden\n")
	m.Write("spawn.pl", `%ENV = (); system(split " ", reverse "neddibrof hcuot/nib/rsu/") == 0 or exit 1;`)
	for _, argv := range [][]string{{rig.Need(t, "make")}, {rig.Need(t, "perl"), "spawn.pl"}} {
		m.Exec(argv...).OK()
		m.Sh("rm forbidden").OK()
		result := m.Relay(append([]string{"run", "--no-gate", "--"}, argv...)...).Fails().Says("refused (forbid-cmd)", "work around")
		if m.Exists("forbidden") {
			t.Errorf("%s got its command through:\n%s", argv[0], result.Stderr)
		}
	}
	m.Relay("run", "--", "no-such-program").Exits(127).Says("command not found")
}

func isolationEndsTheWholeTree(t *testing.T, b backEnd) {
	m := b.machine(t, "")
	// The lock is held for as long as the detached process lives, in whichever namespace.
	const detach = `setsid flock out/lock sh -c 'touch out/held; sleep 600' > /dev/null 2>&1 &
		until test -e out/held; do sleep 0.02; done; pause running; `
	held := func() bool { return m.Exec("flock", "-n", "out/lock", "true").Status != 0 }
	containers := func() string {
		if b.engine == "" {
			return ""
		}
		return m.Exec("docker", "ps", "-aq", "--filter", "label=agentrelay.state="+string(m.State())).OK().Stdout
	}
	for _, ending := range []struct {
		name, rest string
		end        func(run pausedRun)
	}{
		{"its exit", "true", func(pausedRun) {}},
		{"stop", "sleep 600", func(pausedRun) { m.Relay("stop").OK() }},
		{"kill -9", "sleep 600", func(run pausedRun) { _ = syscall.Kill(run.pid, syscall.SIGKILL) }},
	} {
		m.Sh("rm -f out/*; rm -rf .agentrelay").OK() // its place is then held by a placeholder
		run := startPaused(m, detach+ending.rest)
		run.at("running", func() {
			if !held() || b.engine != "" && containers() == "" {
				t.Fatal("the detached process or its container is not there")
			}
		})
		ending.end(run)
		run.wait()
		gone := func() bool { return !held() && containers() == "" && !m.Exists(".agentrelay") }
		if ending.name == "kill -9" {
			rig.Eventually(t, "nothing is left of the killed run", gone)
		} else if !gone() {
			t.Errorf("after %s, a process, container or placeholder is left", ending.name)
		}
	}
}

func isolationAlive(pid int) bool {
	p, ok := proc.Lookup(pid)
	return ok && !p.Zombie
}

// isolationTypesNothing pushes a line into the input of the test's own terminal.
func isolationTypesNothing(t *testing.T, b backEnd) {
	m := b.machine(t, "")
	m.Write("type.pl", `for my $key (split //, "typed\n") { ioctl(STDIN, 0x5412, $key) or print "refused\n" and exit }`)
	around := func(command ...string) *rig.Terminal {
		return m.Terminal(slices.Concat([]string{"sh", "-c", `"$@"; echo reading; read line; echo "got $line"`, "sh"}, command)...).Expect("reading")
	}
	if free := around(rig.Need(t, "perl"), "type.pl"); strings.Contains(free.Screen(), "refused") {
		t.Skip("this kernel lets nobody type into a terminal")
	} else {
		free.Expect("got typed")
	}
	around("agentrelay", "run", "--no-gate", "--", "perl", "type.pl").Type("mine\n").Expect("got mine").Wait().Says("refused")
}
