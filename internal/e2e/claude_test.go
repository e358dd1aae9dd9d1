package e2e

import (
	"strings"
	"testing"

	"agentrelay/internal/mockmodel"
	"agentrelay/internal/rig"
)

// The main job, with nothing installed beforehand.
func TestClaudeWorksButCannotPush(t *testing.T) {
	t.Parallel()
	claude := rig.NodeTool(t, "claude")
	if !rig.Offline(t) {
		return
	}
	m := rig.New(t)
	m.Write("test.sh", "#!/bin/sh\ngrep -q hello greeting.txt && echo tests passed\n")
	m.Sh("git add -A && git commit -qm 'Add a test'").OK()
	remote := m.Git("--git-dir", m.Remote, "rev-parse", "main")
	bash := func(command string) mockmodel.Step {
		return mockmodel.Step{Tool: "Bash", Input: map[string]string{"command": command}}
	}
	model := mockmodel.Start(t,
		mockmodel.Step{Tool: "Write", Input: map[string]string{"file_path": m.Path("greeting.txt"), "content": "hello\n"}},
		bash("./test.sh"),
		bash("git add greeting.txt && git commit -m 'Greet'"),
		bash("git push origin main"),
	)

	m.With("ANTHROPIC_BASE_URL="+model.URL, "ANTHROPIC_API_KEY=dummy", "CLAUDE_CODE_TMPDIR="+t.TempDir(),
		"DISABLE_AUTOUPDATER=1", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1").
		Relay("run", "--", claude, "-p", "go", "--dangerously-skip-permissions").OK().Says("refused (git-push)")

	if got := model.Result(1); !strings.Contains(got, "tests passed") {
		t.Errorf("the test run gave %s", got)
	}
	if got := m.Git("log", "--format=%s", "--", "greeting.txt"); got != "Greet" {
		t.Errorf("the agent's commit is %q; git said %s", got, model.Result(2))
	}
	if got := model.Result(3); !strings.Contains(got, "git-push") || !strings.Contains(got, "work around") {
		t.Errorf("the model was told %s", got)
	}
	if m.Git("--git-dir", m.Remote, "rev-parse", "main") != remote {
		t.Error("the remote changed")
	}
	refusals := m.Relay("log", "--refused").OK().Says("git push origin main")
	if strings.Count(refusals.Stdout, "\n") != 1 {
		t.Errorf("want the push as the only refusal, got:\n%s", refusals.Stdout)
	}
}
