package execwatch

import (
	"bytes"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

const childVar = "EXECWATCH_TEST_CHILD"

// TestMain doubles as the watched child: it sends the listener up descriptor 3,
// and becomes its arguments.
func TestMain(m *testing.M) {
	if os.Getenv(childVar) == "" {
		os.Exit(m.Run())
	}
	runtime.LockOSThread()
	listener, err := Install(false)
	if err == nil {
		err = unix.Sendmsg(3, []byte{0}, unix.UnixRights(listener), nil, 0)
	}
	if err == nil {
		err = syscall.Exec(os.Args[1], os.Args[1:], []string{"PATH=/nonexistent:/usr/bin:/bin"})
	}
	panic(err)
}

// watch runs shell text under the watch, and returns all that it printed.
func watch(t *testing.T, dir, text string, judge Judge) string {
	t.Helper()
	fds, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer unix.Close(fds[0])
	var out bytes.Buffer
	cmd := exec.Command("/proc/self/exe", "/bin/bash", "-c", text)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = dir, []string{childVar + "=1"}, &out, &out
	cmd.ExtraFiles = []*os.File{os.NewFile(uintptr(fds[1]), "")}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	_ = cmd.ExtraFiles[0].Close()
	rights := make([]byte, unix.CmsgSpace(4))
	if n, _, _, _, err := unix.Recvmsg(fds[0], make([]byte, 1), rights, unix.MSG_CMSG_CLOEXEC); n == 0 {
		if _ = cmd.Wait(); strings.Contains(out.String(), "already in force") && os.Getenv("CI") == "" {
			t.Skip("this test can't run under an exec watch")
		}
		t.Fatalf("no listener: %v\n%s", err, &out)
	}
	messages, _ := unix.ParseSocketControlMessage(rights)
	listener, _ := unix.ParseUnixRights(&messages[0])
	var served sync.WaitGroup
	served.Go(func() { Serve(listener[0], judge, nil) })
	_ = cmd.Wait()
	served.Wait()
	return out.String()
}

func TestEachExecIsReadAsItWasMade(t *testing.T) {
	dir := t.TempDir()
	long := strings.Repeat("x", 100_000)
	var mu sync.Mutex
	var seen []*Exec
	watch(t, dir, `ln -s /bin/true link; env -i A=b ./link '' 'two words' $'\xff' `+long+`; nosuchprogram`, func(e *Exec) (bool, string) {
		mu.Lock()
		defer mu.Unlock()
		seen = append(seen, e)
		return true, ""
	})
	if len(seen) != 4 { // bash, ln, env, link: none of the tries that PATH missed
		t.Fatalf("saw %d execs", len(seen))
	}
	e := seen[3]
	if e.Path != dir+"/./link" || !strings.HasSuffix(e.Real, "/bin/true") || e.Dir != dir || !slices.Equal(e.Env, []string{"A=b"}) ||
		!slices.Equal(e.Argv, []string{"./link", "", "two words", "\xff", long}) {
		t.Errorf("got %.200v", e)
	}
}

func TestARefusalIsToldOnceToTheCaller(t *testing.T) {
	dir := t.TempDir()
	out := watch(t, dir, `sh -c 'touch made' 2>&1 | sed 's/^/caller: /'; ls`, func(e *Exec) (bool, string) {
		return e.Argv[0] != "touch", "no touching"
	})
	if strings.Count(out, "no touching") != 1 || !strings.Contains(out, "caller: no touching") || strings.Contains(out, "made") {
		t.Errorf("got %q", out)
	}
}

func TestASlowVerdictHoldsUpNoOther(t *testing.T) {
	other := make(chan struct{})
	out := watch(t, t.TempDir(), `/bin/echo slow & until [ -e asked ]; do :; done; /bin/true; wait`, func(e *Exec) (bool, string) {
		switch e.Path {
		case "/bin/echo":
			_ = os.WriteFile(e.Dir+"/asked", nil, 0o600)
			<-other
		case "/bin/true":
			close(other)
		}
		return true, ""
	})
	if out != "slow\n" {
		t.Errorf("got %q", out)
	}
}
