package e2e

import (
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"agentrelay/internal/proc"
	"agentrelay/internal/rig"
	"agentrelay/internal/run"
	"agentrelay/internal/shim"
	"agentrelay/internal/state"
	"agentrelay/internal/wire"
)

// faultServing lists the live daemons of a state folder that have its log open,
// which a daemon does only once it holds the lock.
func faultServing(dir state.Dir) (pids []int) {
	processes, _ := filepath.Glob("/proc/[0-9]*")
	for _, process := range processes {
		if argv, _ := os.ReadFile(process + "/cmdline"); !strings.HasSuffix(string(argv), "\x00daemon\x00"+string(dir)+"\x00") {
			continue
		}
		if pid, _ := strconv.Atoi(filepath.Base(process)); faultHasOpen(pid, dir.Log()) && !faultIsFork(pid) {
			pids = append(pids, pid)
		}
	}
	// One that died during the scan did not serve beside its successor.
	return slices.DeleteFunc(pids, func(pid int) bool { return !faultHasOpen(pid, dir.Log()) })
}

// faultIsFork reports whether pid is a daemon's child that has yet to exec. Each
// daemon leads its own session.
func faultIsFork(pid int) bool {
	session, _ := unix.Getsid(pid)
	return session != pid
}

func faultHasOpen(pid int, path string) bool {
	return slices.ContainsFunc(faultDescriptors(pid), func(fd string) bool {
		target, _ := os.Readlink(fd)
		return strings.TrimSuffix(target, " (deleted)") == path
	})
}

func faultDescriptors(pid int) []string {
	fds, _ := filepath.Glob("/proc/" + strconv.Itoa(pid) + "/fd/*")
	return fds
}

func faultGone(m *rig.Machine, pid int) {
	m.T.Helper()
	rig.Eventually(m.T, "the old daemon is gone", func() bool {
		p, ok := proc.Lookup(pid)
		return !ok || p.Zombie
	})
}

// faultCrowd has 200 shims ask at once, round after round until the file enough
// appears. Half of them push. Each prints its exit status.
const faultCrowd = `#!/bin/bash
verb=$(awk 'BEGIN { print tolower("PUSH") }') # out of sight of the verdict on this script
while :; do
	for i in {1..100}; do
		{ git rev-parse HEAD >/dev/null; echo "harmless $?"; } &
		{ git "$verb" --no-verify origin HEAD:refs/heads/leak; echo "forbidden $?"; } &
	done
	wait
	test -e enough && break
done
`

func TestFaultACrowdOutlivesManyDaemons(t *testing.T) {
	for name, argv := range map[string][]string{
		"under the shims":    {"/bin/bash", "crowd"},
		"in a run":           {"agentrelay", "run", "--no-gate", "--", "bash", "crowd"},
		"in a run, unsealed": {"agentrelay", "run", "--no-gate", "--isolation", "off", "--", "bash", "crowd"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := rig.Installed(t, "")
			dir := m.State()
			m.Write("crowd", faultCrowd)
			wait := m.Start(m.Shimmed().Command(argv...))
			rig.Eventually(t, "the crowd has come", func() bool {
				journal, _ := os.ReadFile(dir.Journal() + "/000001.jsonl")
				return strings.Contains(string(journal), `"git rev-parse HEAD"`)
			})
			for killed := map[int]bool{0: true}; len(killed) <= 12; {
				rig.Eventually(t, "there is a new daemon", func() bool {
					serving := faultServing(dir)
					if len(serving) > 1 {
						t.Errorf("the daemons %v serve at once", serving)
					}
					return len(serving) > 0 && !killed[serving[0]]
				})
				killed[faultSignal(dir, syscall.SIGKILL)] = true
			}
			m.Write("enough", "")
			result := wait().OK().Lacks("no verdict")
			harmless, forbidden := strings.Count(result.Stdout, "harmless 0\n"), strings.Count(result.Stdout, "forbidden 126\n")
			if harmless < 100 || harmless != forbidden || harmless+forbidden != strings.Count(result.Stdout, "\n") {
				t.Errorf("%d passed and %d were refused, of %d:\n%.2000s", harmless, forbidden, strings.Count(result.Stdout, "\n"), result.Stderr)
			}
			m.Sh("git ls-remote origin").OK().Lacks("leak")
		})
	}
}

// The three share their wait for the daemon's silence.
func TestFaultAHungDaemonIsReplaced(t *testing.T) {
	t.Parallel()
	byShim, byCommand, inRun := faultProject(t).Shimmed(), faultProject(t), faultProject(t)
	agent := newFaultRun(inRun)
	hung := map[*rig.Machine]int{}
	for _, m := range []*rig.Machine{byShim, byCommand, inRun} {
		hung[m] = daemonStatus(m).PID
		faultSignal(m.State(), syscall.SIGSTOP)
	}
	harmless, forbidden := byShim.Start(byShim.Command("git", "status")), byShim.Start(byShim.Command("git", "push", "origin", "main"))
	command := byCommand.Start(byCommand.Command("agentrelay", "checkpoints"))
	agent.guards()
	harmless().OK()
	forbidden().Exits(126).Says("(git-push)")
	command().OK()
	for m, pid := range hung {
		faultGone(m, pid)
	}
	byShim.Relay("log").OK().Says("REFUSED")
	agent.do("echo agent >new", "0")
	agent.end().OK().Says("holds new")
}

func TestFaultStalledClientsHoldUpNobody(t *testing.T) {
	t.Parallel()
	m := rig.Installed(t, "")
	pid, door := daemonStatus(m).PID, m.State().Agent()
	greeting := wire.Protocol + m.Read(door.Token())
	request := string(wire.AppendFrame(nil, wire.KindRequest, (&wire.Request{Entrance: wire.Shim, Argv: []string{"true"}, Dir: m.Dir}).Encode()))
	dial := func(sent string) net.Conn {
		conn, err := net.Dial("unix", door.Socket())
		if err == nil {
			t.Cleanup(func() { _ = conn.Close() })
			_, err = io.WriteString(conn, sent)
		}
		if err != nil {
			t.Fatal(err)
		}
		_ = conn.SetReadDeadline(time.Now().Add(2 * time.Minute))
		return conn
	}
	resting := dial(greeting + request)
	var stalled []net.Conn
	for range 50 {
		for _, sent := range []string{"", greeting[:20], greeting + request[:3], greeting + "q\x00\x00\x00\x02", greeting + request + request[:9]} {
			stalled = append(stalled, dial(sent))
		}
	}
	faultGuards(m.Shimmed())
	for i, conn := range stalled {
		if said, err := io.ReadAll(conn); err != nil || !strings.HasSuffix(string(said), string(wire.AppendFrame(nil, wire.KindRetry, nil))) {
			t.Fatalf("client %d heard %q, then %v", i, said, err)
		}
	}
	// A connection that rests between two requests has not stalled.
	_, _ = io.WriteString(resting, request)
	for range 2 {
		if kind, _, err := wire.ReadFrame(resting); kind != wire.KindVerdict {
			t.Fatalf("the resting client got %q: %v", kind, err)
		}
	}
	gateWant(t, "the daemon", daemonStatus(m).PID, pid)
}

func TestFaultADisplacedDaemonGivesWay(t *testing.T) {
	t.Parallel()
	m := rig.Installed(t, "")
	shimmed, dir := m.Shimmed(), m.State()
	for _, damage := range []string{
		"rm agent/sock", "rm owner/sock", "rm daemon.lock", "echo junk >agent/token", "rm -r owner", "echo 1 >agent/file && mv agent/file agent/sock",
	} {
		pid := daemonStatus(m).PID
		m.In(string(dir)).Sh(damage).OK()
		faultGone(m, pid)
		faultGuards(shimmed)
		gateWant(t, "daemons after "+damage, len(faultServing(dir)), 1)
	}
}

func TestFaultAStaleLockNamesAnotherProcess(t *testing.T) {
	t.Parallel()
	m := rig.Installed(t, "")
	shimmed, dir := m.Shimmed(), m.State()
	bystander := m.Command("sleep", "200")
	wait := m.Start(bystander)
	faultGuards(shimmed)
	faultGone(m, faultSignal(dir, syscall.SIGKILL))
	m.Write(dir.Lock(), fmt.Sprintln(bystander.Process.Pid, 1))
	m.Relay("stop").OK().Says("not running")
	faultGuards(shimmed)
	if p, ok := proc.Lookup(bystander.Process.Pid); !ok || p.Zombie {
		t.Error("the process that inherited the daemon's number was killed")
	}
	_ = bystander.Process.Kill()
	wait()
}

func TestFaultTheBinaryIsUpgraded(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m = m.With("PATH=" + m.Home + "/bin:/usr/bin:/bin")
	upgrade := func() {
		m.Sh("mkdir -p ~/bin && install " + rig.Bin(t) + "/agentrelay* ~/bin/").OK()
	}
	upgrade()
	m.Write(".agentrelay/config.yaml", gateConfig("git status"))
	m.Relay("install", "--yes").OK()
	shimmed, first := m.Shimmed(), daemonStatus(m).PID

	upgrade()
	rig.Eventually(t, "verdicts alone bring in the new binary", func() bool {
		faultGuards(shimmed)
		daemon, _ := run.Daemon(m.State())
		return daemon.PID != first
	})

	agent := newFaultRun(m)
	second := daemonStatus(m).PID
	upgrade()
	agent.guards()
	m.Relay("install").OK()
	rig.Eventually(t, "the run has a new daemon", func() bool { return daemonStatus(m).PID != second })
	agent.guards()
	agent.do("echo agent >new && agentrelay done", "0")
	agent.end().OK()
	gateWant(t, "the checkpoint", unitFiles(m), "new")
}

// faultVerdicts asks for n verdicts, each about other paths, four clients at a time.
func faultVerdicts(m *rig.Machine, dir state.Dir, from, n int) {
	var clients sync.WaitGroup
	for client := range 4 {
		clients.Go(func() {
			for i := from + client; i < from+n; i += 4 {
				text, want := fmt.Sprintf("git -C d%d status; echo $V%[1]d >f%[1]d", i), wire.Allow
				if i%10 == 0 {
					text, want = fmt.Sprintf("curl https://h%d.invalid", i), wire.Deny
				}
				request := &wire.Request{Entrance: wire.Shim, Argv: []string{"sh", "-c", text}, Dir: m.Dir, Env: m.Env}
				if verdict, err := shim.AskDaemon(dir, request); verdict.Decision != want {
					m.T.Errorf("%s: %v, %v", text, verdict, err)
					return
				}
			}
		})
	}
	clients.Wait()
}

// faultCount sums a field of /proc status files.
func faultCount(pattern, field string) (sum int) {
	files, _ := filepath.Glob(pattern)
	for _, file := range files {
		text, _ := os.ReadFile(file)
		_, rest, _ := strings.Cut(string(text), "\n"+field+":")
		var n int
		_, _ = fmt.Sscan(rest, &n)
		sum += n
	}
	return sum
}

func faultKiB(pid int, field string) int {
	return faultCount(fmt.Sprintf("/proc/%d/status", pid), field)
}

func TestFaultTheDaemonDoesNotGrow(t *testing.T) {
	t.Parallel()
	m := rig.Installed(t, "")
	pid, dir := daemonStatus(m).PID, m.State()
	descriptors := len(faultDescriptors(pid))
	faultVerdicts(m, dir, 0, 4000)
	before := faultKiB(pid, "RssAnon")
	faultVerdicts(m, dir, 4000, 16000)
	// This allows for the collector's swing, and would show 300 bytes kept for each verdict.
	// Under the race detector, most of the memory is the detector's.
	if after := faultKiB(pid, "RssAnon"); before == 0 || after > before+4096 && m.Getenv("GORACE") == "" {
		t.Errorf("the daemon grew from %d to %d KiB", before, after)
	}
	rig.Eventually(t, "the descriptors are closed", func() bool { return len(faultDescriptors(pid)) <= descriptors })
}

func BenchmarkDaemonAfterAMillionVerdicts(b *testing.B) {
	m := rig.Installed(b, "")
	pid, dir := daemonStatus(m).PID, m.State()
	faultVerdicts(m, dir, 0, 20_000)
	memory, descriptors := faultKiB(pid, "VmRSS"), len(faultDescriptors(pid))
	for b.Loop() {
		faultVerdicts(m, dir, 0, 1_000_000)
	}
	files, _ := os.ReadDir(dir.Journal())
	b.ReportMetric(float64(faultKiB(pid, "VmRSS")-memory)/1024, "MiB-grown")
	b.ReportMetric(float64(len(faultDescriptors(pid))-descriptors), "descriptors-grown")
	b.ReportMetric(float64(len(files)), "journal-files")
}

func BenchmarkDaemonIdle(b *testing.B) {
	m := rig.Installed(b, "")
	faultGuards(m.Shimmed())
	daemon, _ := run.Daemon(m.State())
	wakeUps := func() int {
		return faultCount(fmt.Sprintf("/proc/%d/task/*/status", daemon.PID), "voluntary_ctxt_switches")
	}
	time.Sleep(5 * time.Second)
	before := wakeUps()
	for b.Loop() {
		time.Sleep(30 * time.Second)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(wakeUps()-before)/float64(b.N), "wake-ups/30s")
	b.ReportMetric(float64(faultKiB(daemon.PID, "VmRSS"))/1024, "MiB-resident")
	b.ReportMetric(float64(faultKiB(daemon.PID, "RssAnon"))/1024, "MiB-private")
}
