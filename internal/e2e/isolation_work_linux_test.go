package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/creack/pty"

	"agentrelay/internal/rig"
	"agentrelay/internal/run"
)

func isolationKeepsToolsWorking(t *testing.T, b backEnd) {
	m := b.machine(t, "  readable: [~/reference]\n"+isolationAlone+"  writable: [~/shared, ~/.cache/shared]\n")
	m.Write("../.nvm/versions/node/v1/lib/greeting", "from nvm\n")
	m.Write("../.nvm/versions/node/v1/bin/greet", "#!/bin/sh\ncat \"${0%/*}/../lib/greeting\"\n")
	m.Write("../apps/tool-1.0/lib/greeting", "from an installation\n")
	m.Write("../apps/tool-1.0/bin/tool", "#!/bin/sh\ncat \"$(dirname \"$(readlink -f \"$0\")\")/../lib/greeting\"\n")
	m.Write("../reference/data", "for reference\n")
	m.Write("../.npmrc", "registry=https://mirror.example/npm/\n//mirror.example/npm/:_authToken=hunter2\n")
	m.Write("../.config/git/work", "[user]\n\temail = work@example.com\n")
	m.Sh(`mkdir -p ~/.local/bin && ln -s tool-1.0 ~/apps/current && ln -s ~/apps/current/bin/tool ~/.local/bin/tool &&
		git config --global 'includeIf.gitdir:~/project/.path' '~/.config/git/work'`).OK()
	m = m.OnPath(m.Home+"/.nvm/versions/node/v1/bin/greet", m.Home+"/.local/bin/tool")
	confined(m, `greet; tool; bash -lc greet; cat ~/reference/data; git config user.email; cat ~/.npmrc
		echo kept | tee ~/shared/file > ~/.cache/shared/file; echo kept > "$XDG_CACHE_HOME/file"; echo gone > /tmp/file`).OK().
		Prints("from nvm\nfrom an installation\nfrom nvm\nfor reference\nwork@example.com\nregistry=https://mirror.example/npm/\n")
	confined(m, `cat ~/shared/file ~/.cache/file; fails test -e /tmp/file; agentrelay status > /dev/null`).OK().Prints("kept\nkept\n")
	m.Sh("cat ~/shared/file ~/.cache/shared/file; ls ~/.cache; git status --porcelain --ignored").OK().Prints("kept\nkept\nshared\n")
}

func isolationLeavesWorkUndisturbed(t *testing.T, b backEnd) {
	m := b.machine(t, "").OnPath(rig.Need(t, "npm"), rig.Need(t, "node"))
	rig.Need(t, "curl")
	m.Write("dep/package.json", `{"name": "dep", "version": "1.0.0", "scripts": {"postinstall": "echo built > built"}}`)
	m.Write("dep/index.js", "module.exports = 'from dep'\n")
	m.Write("package.json", `{"scripts": {"test": "node -p \"require('dep')\""}, "dependencies": {"dep": "file:dep"}}`)
	m.Write("server.js", `require('http').createServer((_, r) => r.end('served\n')).listen(3000, () => require('fs').writeFileSync('out/up', ''))`)
	confined(m, `npm install --offline --no-audit --silent; npm test --silent
		node server.js &
		until test -e out/up; do sleep 0.02; done
		curl -sS http://localhost:3000/
		/usr/bin/python3 -m venv --without-pip out/venv
		out/venv/bin/python -c 'import multiprocessing, os, pty; multiprocessing.Lock(); pty.openpty(); print("venv", os.getuid() >= 0)'`).OK().
		Prints("from dep\nserved\nvenv True\n").Lacks("refused", "discarded")
}

// isolationSite returns a loopback server's port, and how often it was asked.
func isolationSite(t *testing.T, name string) (string, *atomic.Int32) {
	var asked atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked.Add(1)
		fmt.Fprintln(w, name, strings.Split(r.Host, ":")[0])
	}))
	t.Cleanup(server.Close)
	return server.URL[strings.LastIndexByte(server.URL, ':')+1:], &asked
}

func isolationHasOneWayOut(t *testing.T, b backEnd) {
	rig.Need(t, "curl")
	listed, _ := isolationSite(t, "listed")
	later, askedLater := isolationSite(t, "later")
	upstream, _ := isolationSite(t, "upstream")
	m := b.machine(t, isolationAlone+"network:\n  allow: [localhost:"+listed+", listed.example]\n").With("http_proxy=http://127.0.0.1:" + upstream)
	m.Relay("trust", "--yes").OK()
	m.Relay("stop").OK()
	// The guards would refuse curl this host, before the proxy could.
	m.Write("get.py", "import sys, urllib.request as web\nprint(web.urlopen('http://%s.example/' % sys.argv[1]).read().decode(), end='')\n")
	m.Sh("python3 get.py unlisted && curl -fsS --noproxy '*' http://localhost:" + later).OK()
	run := startPaused(m, `curl -fsS http://localhost:`+listed+`
		curl -fsS --noproxy '' --proxytunnel http://localhost:`+listed+`
		curl -fsS http://listed.example/
		fails python3 get.py unlisted 2> /dev/null
		fails curl -fs http://localhost:`+later+`
		fails curl -fs --noproxy '' http://localhost:`+later+`
		pause closed
		python3 get.py unlisted
		until curl -fs http://localhost:`+later+`; do sleep 0.02; done`)
	run.at("closed", func() {
		if askedLater.Load() != 1 {
			t.Error("a port that is not listed was reached")
		}
		m.Terminal("agentrelay", "allow", "host", "unlisted.example").Wait().OK()
		m.Terminal("agentrelay", "allow", "host", "localhost:"+later).Wait().OK()
	})
	run.wait().OK().Prints("listed localhost\nlisted localhost\nupstream listed.example\nupstream unlisted.example\nlater localhost\n").
		Says("refused (network): connect to unlisted.example:80", "to allow it: `network")
	m.Relay("log").Says("listed.example:80", "localhost:"+listed)
}

func isolationOutlivesTheDaemon(t *testing.T, b backEnd) {
	port, _ := isolationSite(t, "site")
	m := b.machine(t, "network:\n  allow: [localhost:"+port+"]\n").OnPath(rig.Need(t, "curl"))
	state := m.State()
	paused := startPaused(m, "pause running; curl -fsS http://localhost:"+port+"; git commit -q --allow-empty -m After; sh out/push")
	paused.at("running", func() {
		m.Write("out/push", "git push origin main\n")
		daemon, _ := run.Daemon(state)
		if daemon.PID == 0 || syscall.Kill(daemon.PID, syscall.SIGKILL) != nil {
			t.Fatal("there is no daemon to kill")
		}
	})
	paused.wait().Exits(126).Prints("site localhost\n").Says("git-push")
	m.Sh("git log -1 --format=%s").Prints("After\n")
}

func isolationCanHaveNoNetwork(t *testing.T, b backEnd) {
	port, asked := isolationSite(t, "site")
	m := b.machine(t, isolationAlone+"network:\n  allow: []\n")
	fetch := rig.Need(t, "curl") + " -fs --noproxy '' http://localhost:" + port
	m.Sh(fetch).OK()
	result := confined(m, fetch).Fails()
	if first, _, _ := strings.Cut(result.Stderr, "\n"); !strings.Contains(first, "a hosted model is out of reach") || asked.Load() != 1 {
		t.Errorf("the site was asked %d times, and run said:\n%s", asked.Load(), result.Stderr)
	}
}

// isolationScreen is a full-screen program: it reads raw keys, and on Ctrl-Z
// restores the terminal and suspends its own group.
const isolationScreen = `import os, signal, termios, tty
cooked = termios.tcgetattr(0)
def say(text): os.write(1, (text + "\r\n").encode())
def size(*_): say("size %dx%d" % tuple(os.get_terminal_size()))
signal.signal(signal.SIGWINCH, size)
os.close(os.open("/dev/tty", os.O_RDWR)); os.ttyname(0)
tty.setraw(0); size()
while (key := os.read(0, 1)) != b"q":
    if key == b"\x1a":
        termios.tcsetattr(0, termios.TCSANOW, cooked)
        os.kill(0, signal.SIGTSTP)
        tty.setraw(0); say("resumed")
    else:
        say("key %d" % key[0])
`

func isolationLeavesTheTerminalWorking(t *testing.T, b backEnd) {
	rig.Need(t, "/usr/bin/python3")
	m := b.machine(t, "")
	m.Write("screen.py", isolationScreen)
	shell := m.With("PS1=ready> ").Terminal("bash", "--norc", "-i").Expect("ready> ")
	shell.Type("agentrelay run --no-gate -- /usr/bin/python3 screen.py\n").Expect("size 80x24").Type("\x03").Expect("key 3")
	if err := pty.Setsize(shell.Pty, &pty.Winsize{Rows: 30, Cols: 100}); err != nil {
		t.Fatal(err)
	}
	shell.Expect("size 100x30").Type("\x1a").Expect("Stopped").Expect("ready> ")
	shell.Type("fg\n").Expect("resumed").Type("\r").Expect("key 13").Type("q").Expect("ran isolated").Expect("ready> ")

	// A program that leaves the keys to the terminal, with and without it as its stdin.
	shell.Type("agentrelay run --no-gate -- sh -c 'echo $((1+1))up; read line; echo got $line; read line'\n").Expect("2up")
	shell.Type("\x1a").Expect("Stopped").Expect("ready> ").Type("fg\n").Expect("read line'")
	shell.Type("hello\n").Expect("got hello").Type("\x03").Expect("ready> ").Type("echo status $?\n").Expect("status 130")
	shell.Type("agentrelay run --no-gate -- sh -c 'echo $((3+1))up; exec sleep 600' < /dev/null\n").Expect("4up").Type("\x03").Expect("ready> ")
	shell.Type("echo status $?; stty -a | grep -o ' icanon'; exit\n").Expect("status 130").Expect("icanon\r\n").Wait().OK()
}
