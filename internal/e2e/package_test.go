package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"agentrelay/internal/rig"
)

// packageDoesItsJob tries the binaries in bin, with nothing else of ours on PATH.
func packageDoesItsJob(m *rig.Machine, bin string) {
	m.T.Helper()
	m = m.With("PATH=" + bin + ":/usr/bin:/bin")
	m.Relay("--version").OK().Says("agentrelay " + strings.TrimSpace(m.Read(rig.Root()+"/internal/version/VERSION")))
	m.Write("Makefile", "test:\n\ttest -f made\n")
	m.Sh("git add -A && git commit -qm 'Add a test'").OK()
	m.Relay("run", "--", "sh", "-c", "git push origin main").Exits(126).Says("git-push")
	m.Relay("run", "--", "sh", "-c", "echo > made").OK()
	if author := m.Git("log", "--format=%an", "--", "made"); author != "AgentRelay" {
		m.T.Errorf("the checkpoint's author is %q", author)
	}
	m.Relay("doctor").OK()
	const smallShim = 4 << 20
	if size := len(m.Read(m.State().Shim())); size > smallShim {
		m.T.Errorf("the shim in use has %d bytes, so the small one was not found", size)
	}
}

// packageBuilt returns a file from `make dist`, whose checksum it has verified.
func packageBuilt(m *rig.Machine, extension string) string {
	m.T.Helper()
	dist := os.Getenv("AGENTRELAY_TEST_DIST")
	if dist == "" {
		m.T.Skip("`make test-dist` runs this test")
	}
	m.In(dist).Sh("sha256sum --check SHA256SUMS").OK().Says("darwin_amd64.tar.gz", "darwin_arm64.tar.gz", "linux_arm64.deb", "linux_amd64.rpm")
	found, _ := filepath.Glob(dist + "/agentrelay_*_linux_" + runtime.GOARCH + extension)
	if len(found) != 1 {
		m.T.Fatalf("found %q", found)
	}
	return found[0]
}

func TestInstalledFromTheArchive(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Write(m.Home+"/unpacked/.keep", "")
	m.Exec("tar", "-xzf", packageBuilt(m, ".tar.gz"), "--strip-components=1", "-C", m.Home+"/unpacked").OK()
	packageDoesItsJob(m, m.Home+"/unpacked")
}

func TestInstalledFromTheDeb(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Exec("dpkg-deb", "--vextract", packageBuilt(m, ".deb"), m.Home+"/root").OK().
		Says("man1/agentrelay.1", "bash-completion/completions/agentrelay", "_agentrelay", "agentrelay.fish", "apparmor-profile")
	packageDoesItsJob(m, m.Home+"/root/usr/bin")
}

func TestInstalledFromTheRPM(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	built := packageBuilt(m, ".rpm")
	m.Exec(rig.Need(t, "rpm"), "--query", "--package", "--requires", built).OK().Says("git")
	m.Exec("rpm", "--install", "--nodeps", "--noscripts", "--dbpath", m.Home+"/rpmdb", "--badreloc", "--relocate", "/usr="+m.Home+"/usr", built).OK()
	packageDoesItsJob(m, m.Home+"/usr/bin")
}

func TestInstalledFromAClone(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	if !m.Exists(rig.Root() + "/.git") {
		rig.Missing(t, "this test needs the project's git repository")
	}
	clone := m.Home + "/clone"
	m.Git("-c", "safe.directory=*", "clone", "--quiet", "--depth=1", "file://"+rig.Root(), clone)
	install := exec.Command("go", "install", "./cmd/...")
	install.Dir, install.Env = clone, append(os.Environ(), "GOBIN="+m.Home+"/go/bin")
	if out, err := install.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	if err := os.RemoveAll(clone); err != nil {
		t.Fatal(err)
	}
	packageDoesItsJob(m, m.Home+"/go/bin")
}

func TestShellsComplete(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	scripts := rig.Root() + "/packaging/completions/agentrelay"
	m.Terminal("bash", "--norc").Type(". " + scripts + ".bash\nagentrelay stat\t--js\t\n").Expect("agentrelay status --json").Type("exit\n").Wait()
	m.Write(m.Home+"/functions/_agentrelay", m.Read(scripts+".zsh"))
	m.Terminal(rig.Need(t, "zsh"), "-f").Type("fpath=(~/functions $fpath); autoload compinit; compinit -u; echo ready$((1+1))\n").Expect("ready2").
		Type("agentrelay --vers\t\n").Expect("agentrelay 0.").Type("exit\n").Wait()
	m.Exec(rig.Need(t, "fish"), "--no-config", "-c", "source $argv; complete -C 'agentrelay chec'; complete -C 'agentrelay status --js'", scripts+".fish").
		OK().Says("check\n", "checkpoints\n", "--json\n")
}
