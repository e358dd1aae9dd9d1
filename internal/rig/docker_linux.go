package rig

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
)

// DockerVar names the DOCKER_HOST of an engine that was started for the tests.
const DockerVar = "AGENTRELAY_TEST_DOCKER_HOST"

// Docker returns the DOCKER_HOST of an engine that is the tests' own. Unless
// [DockerVar] names one, it starts one that ends with the test, which takes root.
// It never uses the machine's engine.
func Docker(t testing.TB) string {
	t.Helper()
	client := Need(t, "docker")
	if host := os.Getenv(DockerVar); host != "" {
		return host
	}
	if os.Geteuid() != 0 {
		Missing(t, "this test needs root to start a Docker engine, or one named by %s", DockerVar)
	}
	dockerd := Need(t, "dockerd")
	dir, err := os.MkdirTemp("", "ar-docker-")
	if err == nil {
		err = os.WriteFile(dir+"/daemon.json", []byte("{}"), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	host := "unix://" + dir + "/sock"
	var log strings.Builder
	engine := exec.Command(dockerd, "--host", host, "--config-file", dir+"/daemon.json", "--data-root", dir+"/data",
		"--exec-root", dir+"/exec", "--pidfile", dir+"/pid", "--containerd-namespace", filepath.Base(dir),
		"--bridge=none", "--iptables=false", "--ip-forward=false", "--shutdown-timeout=1")
	engine.Stderr = &log
	engine.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM, Setsid: true}
	if err := engine.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan struct{})
	go func() { _ = engine.Wait(); close(ended) }()
	t.Cleanup(func() {
		_ = engine.Process.Signal(syscall.SIGTERM)
		<-ended
		_ = syscall.Unmount(dir+"/exec/netns/default", syscall.MNT_DETACH) // some engines leave it
		_ = os.RemoveAll(dir)
	})
	Eventually(t, "the Docker engine answers", func() bool {
		select {
		case <-ended:
			Missing(t, "the Docker engine did not start:\n%s", &log)
		default:
		}
		return exec.Command(client, "--host", host, "ps").Run() == nil
	})
	// The socket is as good as root, so beyond root it is open to the tests' plain user alone.
	for path, mode := range map[string]os.FileMode{dir: 0o710, dir + "/sock": 0o660} {
		if err := os.Chown(path, 0, plainID); err != nil || os.Chmod(path, mode) != nil {
			t.Fatalf("opening %s to the plain user: %v", path, err)
		}
	}
	return host
}

// plainID is the user and group that [AsPlainUser] runs tests as.
const plainID = 4243

// AsPlainUser runs the tests that match pattern again, as a user who is not root
// in any sense. env is added to their environment. It takes root.
func AsPlainUser(t *testing.T, pattern string, env ...string) {
	t.Helper()
	cmd := exec.Command("/proc/self/exe", "-test.v", "-test.run", pattern)
	cmd.Dir = "/"
	cmd.Env = append(env, "HOME=/nonexistent", "PATH="+os.Getenv("PATH"), BinVar+"="+Bin(t), NPMVar+"="+os.Getenv(NPMVar), "CI="+os.Getenv("CI"))
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: plainID, Gid: plainID}}
	out, err := cmd.CombinedOutput()
	out = regexp.MustCompile(`(?m)^=== .*\n`).ReplaceAll(out, nil)
	if err != nil || !strings.Contains(string(out), "--- PASS: ") {
		t.Fatalf("as a plain user: %v\n%s", err, out)
	}
	t.Logf("%s", out)
}
