package e2e

import (
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"agentrelay/internal/rig"
	"agentrelay/internal/state"
	"agentrelay/internal/status"
	"agentrelay/internal/wire"
)

func daemonStatus(m *rig.Machine) (s status.Status) {
	m.T.Helper()
	m.Relay("status", "--json").OK().JSON(&s)
	return s
}

// daemonSays sends raw bytes to a door, and returns all that comes back.
func daemonSays(t *testing.T, door state.Door, message []byte) string {
	t.Helper()
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: door.Socket()})
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	if _, err := conn.Write(message); err != nil {
		t.Fatal(err)
	}
	_ = conn.CloseWrite()
	answer, _ := io.ReadAll(conn)
	return string(answer)
}

// Promise 4.
func TestDaemonAcceptsNothingWithoutItsToken(t *testing.T) {
	t.Parallel()
	m := rig.Installed(t, "")
	pid, dir := daemonStatus(m).PID, m.State()
	agents, owners := m.Read(dir.Agent().Token()), m.Read(dir.Owner().Token())
	stop := wire.AppendFrame(nil, wire.KindCall, []byte("stop\n{}"))
	greet := func(token string, frame []byte) []byte { return append([]byte(wire.Protocol+token), frame...) }
	for name, test := range map[string]struct {
		door    state.Door
		message []byte
		want    string
	}{
		"no greeting":            {dir.Owner(), stop, "token"},
		"HTTP":                   {dir.Agent(), []byte("POST /stop HTTP/1.1\r\nHost: localhost\r\nContent-Length: 0\r\n\r\n"), "token"},
		"a wrong token":          {dir.Owner(), greet(strings.Repeat("A", wire.TokenSize), stop), "token"},
		"the other door's token": {dir.Owner(), greet(agents, stop), "token"},
		"a body is not parsed":   {dir.Agent(), greet(owners, []byte("q\xff\xff\xff\xff")), "token"},
		"an owner's method":      {dir.Agent(), greet(agents, stop), "owner's commands"},
		"an oversized request":   {dir.Agent(), greet(agents, []byte("q\xff\xff\xff\x7f")), "32 MiB"},
		"a malformed request":    {dir.Agent(), greet(agents, wire.AppendFrame(nil, wire.KindRequest, []byte("junk"))), "malformed"},
	} {
		if got := daemonSays(t, test.door, test.message); !strings.HasPrefix(got, string(wire.KindError)) || !strings.Contains(got, test.want) {
			t.Errorf("%s: got %q", name, got)
		}
	}
	if daemonStatus(m).PID != pid {
		t.Error("the daemon did not survive")
	}
	for _, path := range []string{string(dir), string(dir.Agent()), string(dir.Owner()), dir.Agent().Token(), dir.Owner().Token()} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s is open to others: %v, %v", path, info.Mode(), err)
		}
	}
}

// Promise 4.
func TestDaemonHasOnlyUnixSockets(t *testing.T) {
	t.Parallel()
	m := rig.Installed(t, "")
	if !m.Exists("/proc/net/unix") {
		rig.Missing(t, "this test needs Linux's /proc")
	}
	fds, _ := filepath.Glob("/proc/" + strconv.Itoa(daemonStatus(m).PID) + "/fd/*")
	network, sockets := m.Sh("cat /proc/net/tcp* /proc/net/udp* /proc/net/raw*").Stdout, 0
	for _, fd := range fds {
		target, _ := os.Readlink(fd)
		if inode, ok := strings.CutPrefix(target, "socket:["); ok {
			if sockets++; strings.Contains(network, " "+strings.TrimSuffix(inode, "]")+" ") {
				t.Errorf("%s is a network socket", target)
			}
		}
	}
	if sockets == 0 {
		t.Error("found no socket at all")
	}
}

// Promise 5.
func TestSecretsThatPassThroughAreNotKept(t *testing.T) {
	t.Parallel()
	secrets := []string{"value-of-a-variable", "password-in-a-url", "value-of-a-header", "ghp_" + strings.Repeat("Ab1", 12), "under-a-plain-name"}
	m := rig.New(t).With("DEPLOY_TOKEN="+secrets[0], "HTTPS_PROXY=http://me:"+secrets[1]+"@localhost:1", "PLAIN="+secrets[4])
	m.Git("remote", "add", "backup", "https://me:"+secrets[1]+"@git.invalid/a.git")
	shown := m.Relay("install", "--yes").OK()
	for _, text := range []string{
		"true " + secrets[0],
		"env -i git push origin " + secrets[0],
		"git push https://me:" + secrets[1] + "@localhost:1/a.git",
		"git -c 'http.extraHeader=Authorization: Bearer " + secrets[2] + "' status",
		"git push origin " + secrets[3],
	} {
		result := m.Relay("run", "--", "sh", "-c", text)
		shown.Stdout += result.Stderr
	}
	shown.Lacks(secrets...)
	m.Relay("log", "--all").OK().Says("[redacted]").Lacks(secrets...)
	environment, _ := os.ReadFile("/proc/" + strconv.Itoa(daemonStatus(m).PID) + "/environ")
	stored := map[string]string{"the daemon's environment": string(environment)}
	if err := filepath.WalkDir(string(m.State()), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			stored[path] = m.Read(path)
		}
		return err
	}); err != nil {
		t.Fatal(err)
	}
	for place, content := range stored {
		for _, secret := range secrets {
			if strings.Contains(content, secret) {
				t.Errorf("%s holds %s", place, secret)
			}
		}
	}
}

func TestAgentTextCannotControlTheTerminal(t *testing.T) {
	t.Parallel()
	m := rig.Installed(t, "")
	const controls = "\x1b]0;owned\a\u009b2J\u202e"
	bad := []string{"\x1b", "\a", "\u009b", "\u202e"}
	m.Relay("run", "--", "git", "push", "origin", controls).Exits(126).Lacks(bad...)
	m.Shimmed().Exec("sh", "-c", "echo x > '"+m.Home+"/"+controls+"'").Exits(126).Lacks(bad...)
	m.Relay("log").OK().Says(`\x1b]0;owned`).Lacks(bad...)
	m.Relay("log", "--json").OK().Says(`\u001b]0;owned`).Lacks(bad...)
}

func TestAnEditedConfigWaitsForTrust(t *testing.T) {
	t.Parallel()
	m := rig.Installed(t, "agent: claude\n")
	shimmed := m.Shimmed()
	m.Write(".agentrelay/config.yaml", "agent: claude\nguards:\n  forbid_cmd: [git log]\n")
	shimmed.Exec("git", "log").OK()
	m.Relay("status").OK().Says("agentrelay trust")
	m.Relay("trust").Exits(2).Says("+  forbid_cmd: [git log]", "--yes")
	m.Terminal("agentrelay", "trust").Expect("[y/N]").Type("n\n").Wait().Exits(1)
	shimmed.Exec("git", "log").OK()
	m.Terminal("agentrelay", "trust").Expect("[y/N]").Type("y\n").Wait().OK()
	shimmed.Exec("git", "log").Exits(126).Says("forbid-cmd")

	m.Write(".agentrelay/config.yaml", "agent: claude\nguards:\n  forbid_cmds: []\n")
	m.Relay("trust", "--yes").Exits(2).Says(".agentrelay/config.yaml:3", `"forbid_cmd"`)
	shimmed.Exec("git", "log").Exits(126)
}

func TestVerdictsOutliveTheDaemon(t *testing.T) {
	t.Parallel()
	m := rig.Installed(t, "")
	shimmed, first := m.Shimmed(), daemonStatus(m).PID
	if err := syscall.Kill(first, syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	// Were the new daemon to inherit descriptor 7, the reader of that pipe would wait for it.
	shimmed.With("CALLERS=own").Sh("git status 7>&1 | cat").OK().Says("On branch")
	shimmed.Exec("git", "push", "origin", "main").Exits(126)
	second := daemonStatus(m).PID
	if environment, _ := os.ReadFile("/proc/" + strconv.Itoa(second) + "/environ"); second == first || strings.Contains(string(environment), "CALLERS") {
		t.Errorf("daemon %d has the environment %q", second, environment)
	}

	// From a sandbox no daemon is started, and the verdicts are the same.
	sandbox := rig.Need(t, "setpriv")
	m.Relay("stop").OK().Says("Stopped")
	shimmed.Exec(sandbox, "--no-new-privs", "git", "status").OK()
	shimmed.Exec(sandbox, "--no-new-privs", "git", "push", "origin", "main").Exits(126).Says("git-push")
	m.Relay("stop").OK().Says("not running")
}

func TestCommandsNameWhatIsMissing(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	for _, args := range [][]string{{"install", "--yes"}, {"status"}, {"trust"}, {"env"}, {"log"}, {"stop"}, {"doctor"}, {"run", "--", "true"}} {
		m.In(m.Home).Relay(args...).Exits(2).Says("not inside a git repository", "git init")
	}
	m.Relay("status").Exits(2).Says("agentrelay install")
	m.Relay("-C", "nowhere", "status").Exits(2).Says("nowhere")
	m.Relay("stauts").Exits(2).Says("status")

	m.Write("deep/down/file", "")
	m.Relay("install", "--yes").OK()
	m.In("/").Relay("-C", m.Path("deep/down"), "status").OK().Says(m.Project)
}

func TestLogFollows(t *testing.T) {
	t.Parallel()
	m := rig.Installed(t, "").Shimmed()
	m.Exec("git", "status").OK()
	follower := m.Terminal("agentrelay", "log", "-f").Expect("git status")
	m.Exec("git", "push", "origin", "main").Exits(126)
	follower.Expect("REFUSED").Type("\x03").Wait()
}
