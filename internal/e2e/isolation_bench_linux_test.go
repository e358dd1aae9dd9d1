package e2e

import (
	"os/exec"
	"strings"
	"testing"

	"agentrelay/internal/rig"
)

// BenchmarkRunNative times `run -- true` with a warm daemon, against Codex's sandbox.
func BenchmarkRunNative(b *testing.B) {
	codex := rig.NodeTool(b, "codex")
	m := rig.Installed(b, "isolation:\n  mode: native\n").OnPath(rig.Need(b, "node"))
	m.Relay("run", "--", "true").OK()
	rig.Compare(b, m.Quiet("agentrelay", "run", "--", "true"),
		rig.Baseline{Name: "codex", Run: m.Quiet(codex, "sandbox", "--", "true")},
		rig.Baseline{Name: "off", Run: m.Quiet("agentrelay", "run", "--isolation", "off", "--", "true")})
}

// BenchmarkExecWatch times 1,000 execs, so the difference in ms is µs an exec.
func BenchmarkExecWatch(b *testing.B) {
	m := rig.Installed(b, "isolation:\n  mode: native\n")
	m.Write("loop", "#!/bin/sh\ni=0; while [ $i -lt 1000 ]; do /bin/true; i=$((i+1)); done\n")
	rig.Compare(b, m.Quiet("agentrelay", "run", "--no-gate", "--", "./loop"),
		rig.Baseline{Name: "bare", Run: m.Quiet("./loop")},
		rig.Baseline{Name: "empty-run", Run: m.Quiet("agentrelay", "run", "--no-gate", "--", "true")})
}

// BenchmarkBuildIsolated times a build of some packages of Go's standard library.
func BenchmarkBuildIsolated(b *testing.B) {
	root, err := exec.Command(rig.Need(b, "go"), "env", "GOROOT").Output()
	if err != nil {
		b.Fatal(err)
	}
	m := rig.Installed(b, "isolation:\n  mode: native\n").OnPath(strings.TrimSpace(string(root)) + "/bin/go").With("CGO_ENABLED=0")
	const build = "go build -a encoding/json"
	rig.Compare(b, m.Quiet("agentrelay", "run", "--no-gate", "--", "sh", "-c", build),
		rig.Baseline{Name: "bare", Run: m.Quiet("sh", "-c", build)})
}
