// Package rig is the test rig: the built binaries, and scratch machines to try
// them on. Only tests import it.
package rig

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
	"time"
)

// BinVar names a folder of ready-built binaries to test, in place of a new build.
const BinVar = "AGENTRELAY_TEST_BIN"

// NPMVar names the folder where testdata/npm/package.json has been installed. By
// default it is .cache/npm in the project, where `make test-tools` puts it.
const NPMVar = "AGENTRELAY_TEST_NPM"

// built is the folder that this process made for the binaries.
var built string

// Main runs a package's tests and removes the binaries afterwards.
func Main(m *testing.M) {
	finishGoingOffline()
	status := m.Run()
	if built != "" {
		_ = os.RemoveAll(built)
	}
	os.Exit(status)
}

// Root returns the project's top folder.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(file, "..", "..", "..")
}

var build = sync.OnceValues(func() (dir string, err error) {
	if dir = os.Getenv(BinVar); dir != "" {
		return dir, nil
	}
	if built, err = os.MkdirTemp("", "agentrelay-bin-"); err != nil {
		return "", err
	}
	cmd := exec.Command("make", "--silent", "build", "BIN="+built)
	cmd.Dir = Root()
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building the binaries: %w\n%s", err, out)
	}
	return built, os.Chmod(built, 0o755) // tests also run them as a plain user
})

// Bin returns the folder that holds agentrelay and agentrelay-shim.
func Bin(t testing.TB) string {
	t.Helper()
	dir, err := build()
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

// Missing skips a test that lacks something, or fails it when CI is set.
func Missing(t testing.TB, format string, args ...any) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf(format, args...)
	}
	t.Skipf(format, args...)
}

// Need returns the path of a program that the test can't do without.
func Need(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		Missing(t, "this test needs %s on PATH", program)
	}
	return path
}

// NodeTool returns the path of a program from testdata/npm/package.json.
func NodeTool(t testing.TB, program string) string {
	t.Helper()
	Need(t, "node")
	dir := os.Getenv(NPMVar)
	if dir == "" {
		dir = filepath.Join(Root(), ".cache", "npm")
	}
	path := filepath.Join(dir, "node_modules", ".bin", program)
	if _, err := os.Stat(path); err != nil {
		Missing(t, "this test needs %s from npm; run `make test-tools`", program)
	}
	return path
}

// Eventually waits until done reports true, and fails the test if that takes far
// longer than it could on a busy machine.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}
