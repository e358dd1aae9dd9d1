package e2e

import (
	"strings"
	"testing"

	"agentrelay/internal/rig"
)

func BenchmarkShim(b *testing.B) {
	m := rig.Installed(b, "").Shimmed()
	floor := rig.Floor(b)
	m.Exec("sh", "-c", "true").OK()
	compare := func(b *testing.B, prepare func(), program string, args ...string) {
		bare := append([]string{rig.Need(b, program)}, args...)
		rig.CompareAfter(b, prepare, m.Quiet(append([]string{program}, args...)...),
			rig.Baseline{Name: "go-exec", Run: m.Quiet(append([]string{floor}, bare...)...)},
			rig.Baseline{Name: "bare", Run: m.Quiet(bare...)})
	}
	b.Run("sh", func(b *testing.B) { compare(b, func() {}, "sh", "-c", "true") })
	b.Run("git", func(b *testing.B) { compare(b, func() {}, "git", "status", "--short") })
	b.Run("no-daemon", func(b *testing.B) { compare(b, m.Quiet("agentrelay", "stop"), "sh", "-c", "true") })
}

// BenchmarkAgentHook times the verdict on one tool call, against a Go program
// that does nothing and against cc-safety-net's.
func BenchmarkAgentHook(b *testing.B) {
	peer := rig.NodeTool(b, "cc-safety-net")
	rig.OfflineBench(b)
	m := rig.Installed(b, "").OnPath(rig.Need(b, "node"))
	floor, shim := rig.Floor(b), m.State().Shim()
	compare := func(name, tool, input, baseline string, argv ...string) {
		b.Run(name, func(b *testing.B) {
			stdin := m.Input(agentPayload(m, tool, input))
			rig.Compare(b, m.QuietFrom(stdin, shim, "agent-hook", "claude", "pre-tool"),
				rig.Baseline{Name: baseline, Run: m.QuietFrom(stdin, argv...)})
		})
	}
	const shell, line = `{"command":"go test ./... 2>&1 | tail -20"}`, `a line of code here\n`
	compare("shell", "Bash", shell, "empty-go", floor)
	compare("write", "Write", `{"file_path":"new.go","content":"`+strings.Repeat(line, 200)+`"}`, "empty-go", floor)
	compare("edit", "Edit", `{"file_path":"README.md","old_string":"a","new_string":"b"}`, "empty-go", floor)
	compare("refusal", "Bash", `{"command":"git push origin main"}`, "empty-go", floor)
	compare("peer", "Bash", shell, "cc-safety-net", peer, "hook", "--claude-code")
	compare("10MB", "Bash", `{"command":"cat >new.txt <<'END'\n`+strings.Repeat(line, 500_000)+`END"}`, "cc-safety-net", peer, "hook", "--claude-code")
}

// BenchmarkPrePush times a push with AgentRelay installed and without, in a
// repository with no pre-push hook of its own and in one with.
func BenchmarkPrePush(b *testing.B) {
	lefthook := rig.NodeTool(b, "lefthook")
	rig.OfflineBench(b)
	push := []string{"git", "push", "--dry-run", "origin", "main"}
	bare, guarded, peer := rig.Installed(b, githookAllowPushes), rig.Installed(b, githookAllowPushes), rig.New(b).OnPath(rig.Need(b, "node"))
	bare.Relay("uninstall").OK()
	peer.Write("lefthook.yml", "pre-push:\n  commands:\n    nothing:\n      run: 'true'\n")
	peer.Sh("git add -A && git commit -qm 'Add a hook'").OK()
	peer.Exec(lefthook, "install").OK()
	compare := func(b *testing.B) {
		rig.Compare(b, guarded.Quiet(push...), rig.Baseline{Name: "bare", Run: bare.Quiet(push...)}, rig.Baseline{Name: "lefthook", Run: peer.Quiet(push...)})
	}
	b.Run("alone", compare)
	bare.Write(".git/hooks/pre-push", "#!/bin/sh\n")
	guarded.Write(".git/hooks/pre-push", "#!/bin/sh\n")
	b.Run("chained", compare)
}

// BenchmarkPreCommit times a commit by the owner and by an agent, whose staged files
// are judged, against one with AgentRelay not installed.
func BenchmarkPreCommit(b *testing.B) {
	commit := []string{"/usr/bin/git", "commit", "--quiet", "--allow-empty", "--message=Next"}
	bare, guarded := rig.Installed(b, ""), rig.Installed(b, "")
	bare.Relay("uninstall").OK()
	baseline := rig.Baseline{Name: "bare", Run: bare.Quiet(commit...)}
	b.Run("owner", func(b *testing.B) { rig.Compare(b, guarded.Quiet(commit...), baseline) })
	b.Run("agent", func(b *testing.B) { rig.Compare(b, guarded.Shimmed().Quiet(commit...), baseline) })
}

// BenchmarkCommand times the commands that no other benchmark does.
func BenchmarkCommand(b *testing.B) {
	m := gateProject(b, gateConfig("true"))
	m.Relay("run", "--yes", "--", "sh", "-c", "echo a >a; echo b >b; rm b").OK()
	empty := rig.Baseline{Name: "empty-go", Run: m.Quiet(rig.Floor(b))}
	for _, args := range []string{
		"--version", "env", "status", "check -- make", "log", "checkpoints", "snapshots", "report", "install --yes", "doctor",
	} {
		b.Run(strings.Fields(args)[0], func(b *testing.B) {
			rig.Compare(b, m.For(b).Quiet(strings.Fields("agentrelay "+args)...), empty)
		})
	}
}
