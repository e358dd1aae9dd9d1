package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentrelay/internal/mockmodel"
	"agentrelay/internal/rig"
)

const benchNative = "isolation:\n  mode: native\n"

// BenchmarkRunNative times `run -- true` with a warm daemon, against other sandboxes.
func BenchmarkRunNative(b *testing.B) {
	codex := rig.NodeTool(b, "codex")
	rig.OfflineBench(b)
	m := rig.Installed(b, benchNative).OnPath(rig.Need(b, "node"))
	run := m.Quiet("agentrelay", "run", "--", "true")
	b.Run("codex", func(b *testing.B) {
		native, _ := filepath.Glob(filepath.Dir(codex) + "/../@openai/codex-*/vendor/*/*/codex")
		if len(native) != 1 {
			b.Fatalf("want the one program that Codex's launcher starts, found %q", native)
		}
		rig.Compare(b, run, rig.Baseline{Name: "codex", Run: m.Quiet(native[0], "sandbox", "--", "true")},
			rig.Baseline{Name: "codex-by-node", Run: m.Quiet(codex, "sandbox", "--", "true")},
			rig.Baseline{Name: "isolation-off", Run: m.Quiet("agentrelay", "run", "--isolation", "off", "--", "true")})
	})
	b.Run("srt", func(b *testing.B) {
		m := m.For(b).OnPath(rig.Need(b, "bwrap"), rig.Need(b, "socat"), rig.Need(b, "rg"))
		rig.Compare(b, run, rig.Baseline{Name: "srt", Run: m.Quiet(rig.NodeTool(b, "srt"), "true")})
	})
}

// BenchmarkRunDocker times `run -- true` with a warm daemon, against a bare container
// of the same image with only the host's programs in it.
func BenchmarkRunDocker(b *testing.B) {
	engine := rig.Docker(b)
	m := rig.Installed(b, "isolation:\n  mode: docker\n").With("DOCKER_HOST=" + engine).OnPath(rig.Need(b, "docker"))
	m.Relay("trust", "--yes").OK()
	m.Relay("run", "--", "true").OK()
	bare := []string{"docker", "run", "--rm", "--network", "none"}
	for _, dir := range []string{"/usr", "/lib", "/lib64"} {
		if info, err := os.Lstat(dir); err == nil && info.IsDir() {
			bare = append(bare, "--volume", dir+":"+dir+":ro")
		}
	}
	image := strings.Fields(m.Exec("docker", "images", "--quiet", "agentrelay-host").OK().Stdout)[0]
	rig.Compare(b, m.Quiet("agentrelay", "run", "--", "true"),
		rig.Baseline{Name: "docker-run", Run: m.Quiet(append(bare, image, rig.Need(b, "true"))...)})
}

// BenchmarkInRun times 1,000 execs inside a run, so a time in ms is also µs an exec.
func BenchmarkInRun(b *testing.B) {
	m, floor := rig.Installed(b, benchNative), rig.Floor(b)
	m.Exec("cp", floor, "floor").OK()
	m.Write("payload", agentPayload(m, "Bash", `{"command":"go test ./... 2>&1 | tail -20"}`))
	loop := func(name, command string) string {
		m.Write(name, "#!/bin/sh\ni=0; while [ $i -lt 1000 ]; do "+command+" || exit; i=$((i+1)); done\n")
		return "./" + name
	}
	inRun := func(program string) func() { return m.Quiet("agentrelay", "run", "--no-gate", "--", program) }
	b.Run("exec", func(b *testing.B) {
		execs := loop("execs", "/bin/true")
		rig.Compare(b, inRun(execs), rig.Baseline{Name: "bare", Run: m.Quiet(execs)})
	})
	b.Run("shim", func(b *testing.B) {
		floors := loop("floors", "./floor /bin/sh -c true")
		rig.Compare(b, inRun(loop("shims", "sh -c true")), rig.Baseline{Name: "go-exec", Run: inRun(floors)})
	})
	b.Run("hook", func(b *testing.B) {
		hooks := loop("hooks", m.State().Shim()+" agent-hook claude pre-tool <payload")
		rig.Compare(b, inRun(hooks), rig.Baseline{Name: "empty-go", Run: inRun(loop("empties", "./floor <payload"))})
	})
}

// BenchmarkBuildIsolated times a build of some packages of Go's standard library.
func BenchmarkBuildIsolated(b *testing.B) {
	m := rig.Installed(b, benchNative).OnPath(rig.GoRoot(b) + "/bin/go").With("CGO_ENABLED=0")
	const build = "go build -a strings"
	rig.Compare(b, m.Quiet("agentrelay", "run", "--no-gate", "--", "sh", "-c", build),
		rig.Baseline{Name: "bare", Run: m.Quiet("sh", "-c", build)})
}

// BenchmarkAgentRun times Claude Code through 50 commands, from a mock model that
// answers at once. The supervised run ends with the gate and a checkpoint.
func BenchmarkAgentRun(b *testing.B) {
	claude := mockmodel.Claude
	rig.NodeTool(b, claude.Name)
	rig.OfflineBench(b)
	guarded, bare := rig.Installed(b, benchNative+gateConfig("true")), rig.New(b)
	round := 0
	ready := func(m *rig.Machine, prefix ...string) func() {
		var steps []mockmodel.Step
		for i := range 10 {
			for _, text := range []string{"echo ROUND >FILE", "git status --short", "grep -rn ROUND --include='*.txt' . | head", "git diff --stat", "ls -la && wc -l FILE"} {
				steps = append(steps, claude.Shell(strings.NewReplacer("ROUND", fmt.Sprint(round), "FILE", fmt.Sprint(i, ".txt")).Replace(text)))
			}
		}
		model := mockmodel.Start(b, steps...)
		m, argv := claude.Headless(m, model)
		run := m.Quiet(append(prefix, argv...)...)
		return func() {
			if run(); !strings.Contains(model.Result(len(steps)-1), "1 9.txt") {
				b.Fatalf("the last command gave %s", model.Result(len(steps)-1))
			}
		}
	}
	var supervised, alone func()
	rig.CompareAfter(b, func() {
		round++
		supervised, alone = ready(guarded, "agentrelay", "run", "--"), ready(bare)
	}, func() { supervised() }, rig.Baseline{Name: "bare", Run: func() { alone() }})
}
