package rig

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

const (
	// offlineVar holds the stage of a test process that [Offline] started.
	offlineVar = "AGENTRELAY_TEST_OFFLINE"
	// offlineUID is the plain user that an offline test runs as.
	offlineUID = 4242
)

// Offline moves a test to where real agents may run: a process of its own, as a
// plain user, with no network but loopback. It reports whether the caller is that
// process. If not, the test has already run there, and the caller returns.
func Offline(t *testing.T) bool {
	t.Helper()
	if os.Getenv(offlineVar) == "ready" {
		return true
	}
	cmd := offline(t, "-test.v", "-test.run")
	out, err := cmd.CombinedOutput()
	_, failed := errors.AsType[*exec.ExitError](err)
	switch {
	case err != nil && (!failed || strings.HasPrefix(string(out), offlineFailure)):
		Missing(t, "this test needs user namespaces: %v %s", err, out)
	case strings.Contains(string(out), "--- SKIP: "+t.Name()+" "):
		t.Skipf("%s", out)
	case failed || !strings.Contains(string(out), "--- PASS: "+t.Name()+" "):
		t.Fatalf("%s", out)
	}
	t.Logf("%s", out)
	return false
}

// OfflineBench is [Offline] for a benchmark, whose results that process prints.
func OfflineBench(b *testing.B) {
	b.Helper()
	if os.Getenv(offlineVar) == "ready" {
		return
	}
	cmd := offline(b, "-test.run=^$", "-test.benchtime="+flag.Lookup("test.benchtime").Value.String(), "-test.bench")
	cmd.Env, cmd.Stdout, cmd.Stderr = append(cmd.Env, floorVar+"="+Floor(b)), os.Stdout, os.Stderr
	if err := cmd.Run(); err != nil {
		b.Fatalf("offline: %v", err)
	}
	b.SkipNow()
}

// offline returns the command that runs t again, offline. The last flag takes its name.
func offline(t testing.TB, flags ...string) *exec.Cmd {
	t.Helper()
	scratch := t.TempDir()
	passwd := fmt.Sprintf("root:x:0:0::/nonexistent:/bin/sh\nagent:x:%d:%[1]d::%s:/bin/bash\n", offlineUID, scratch)
	if err := os.WriteFile(scratch+"/passwd", []byte(passwd), 0o644); err != nil {
		t.Fatal(err)
	}
	only := "^" + strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^") + "$"
	cmd := exec.Command("/proc/self/exe", append(flags, only)...)
	cmd.Env = []string{
		offlineVar + "=" + scratch + "/passwd", "HOME=" + scratch, "PATH=" + os.Getenv("PATH"),
		BinVar + "=" + Bin(t), NPMVar + "=" + os.Getenv(NPMVar), "CI=" + os.Getenv("CI"), "GORACE=" + os.Getenv("GORACE"),
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: offlineUID, HostID: os.Geteuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: offlineUID, HostID: os.Getegid(), Size: 1}},
		AmbientCaps: []uintptr{unix.CAP_NET_ADMIN, unix.CAP_SYS_ADMIN},
	}
	return cmd
}

const offlineFailure = "going offline: "

// finishGoingOffline readies the namespaces of a process that [Offline] started,
// then starts it again without the rights that this took.
func finishGoingOffline() {
	passwd := os.Getenv(offlineVar)
	if passwd == "" || passwd == "ready" {
		return
	}
	runtime.LockOSThread()
	err := errors.Join(
		loopbackUp(),
		unix.Mount(passwd, "/etc/passwd", "", unix.MS_BIND, ""),
		unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0),
		os.Setenv(offlineVar, "ready"),
	)
	if err == nil {
		err = syscall.Exec("/proc/self/exe", os.Args, os.Environ())
	}
	fmt.Print(offlineFailure, err)
	os.Exit(1)
}

func loopbackUp() error {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(fd, unix.SIOCSIFFLAGS, request)
}
