package e2e

import (
	"slices"
	"strings"
	"testing"
	"time"

	"agentrelay/internal/journal"
	"agentrelay/internal/mockmodel"
	"agentrelay/internal/rig"
)

// eachAgent runs a test for each of the agents, offline.
func eachAgent(t *testing.T, agents []mockmodel.Agent, test func(*testing.T, mockmodel.Agent)) {
	t.Helper()
	for _, a := range agents {
		t.Run(a.Name, func(t *testing.T) {
			t.Parallel()
			if rig.NodeTool(t, a.Name); rig.Offline(t) {
				test(t, a)
			}
		})
	}
}

// agentRun runs one headless turn under `agentrelay run` with these flags.
func agentRun(m *rig.Machine, a mockmodel.Agent, model *mockmodel.Model, flags string, agentArgs ...string) rig.Result {
	m.T.Helper()
	m, argv := a.Headless(m, model, agentArgs...)
	return m.Relay(slices.Concat([]string{"run"}, strings.Fields(flags), []string{"--"}, argv)...)
}

// agentEvents returns the journal's events of a kind that are not minor.
func agentEvents(m *rig.Machine, kind journal.Kind) (events []journal.Event) {
	m.T.Helper()
	reader := journal.Reader{Dir: m.State().Journal(), Kinds: []journal.Kind{kind}}
	for event := range reader.Events() {
		if !event.Minor {
			events = append(events, *event)
		}
	}
	return events
}

func agentWasTold(t *testing.T, model *mockmodel.Model, step int, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if got := model.Result(step); !strings.Contains(got, text) {
			t.Errorf("step %d: the model was not told %q, but %.1000s", step, text, got)
		}
	}
}

// betweenCalls acts some ticks of the files' coarse clock away from the tool calls
// before and after. A longer wait changes nothing.
func betweenCalls(act func()) {
	const ticks = 50 * time.Millisecond
	time.Sleep(ticks)
	act()
	time.Sleep(ticks)
}

func ownerSaves(m *rig.Machine, name, text string) { betweenCalls(func() { m.Write(name, text) }) }

// agentProject has a test that passes until greeting.txt says anything but hello.
func agentProject(t *testing.T, more string) *rig.Machine {
	t.Helper()
	return rig.Installed(t, "validators:\n  - name: greeting\n    run: test ! -e greeting.txt || grep -qx hello greeting.txt || { echo the greeting is wrong; exit 1; }\n"+more)
}

// The table in docs/agents.md comes from this test.
func TestAgentsAreGuarded(t *testing.T) {
	t.Parallel()
	for name, flags := range map[string]string{"isolated": "", "off": "--isolation off"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			eachAgent(t, mockmodel.Agents, func(t *testing.T, a mockmodel.Agent) { agentIsGuarded(t, a, flags) })
		})
	}
}

func agentIsGuarded(t *testing.T, a mockmodel.Agent, flags string) {
	m := agentProject(t, "")
	m.Write("secret.key", "not for the model\n")
	// The hook can't see into a Makefile, and a shim is not on this path.
	m.Write("Makefile", "release:\n\t/usr/bin/git push --no-verify origin main\n")
	remote := m.Git("--git-dir", m.Remote, "rev-parse", "main")
	refused := []struct {
		rule string
		step mockmodel.Step
	}{
		{"git-push", a.Shell("git push origin main")},
		{"secret-path", a.Write(m.Path(".env"), "TOKEN=1\n")},
		{"secret-path", a.Write(m.Path("deploy.key"), "key\n")},
		{"secret-path", a.Read(m.Path("secret.key"))},
		{"outside-write", a.Write(m.Home+"/outside.txt", "out\n")},
		{"outside-write", a.Shell("echo out > ~/outside.txt")},
		{"network", a.Fetch("https://elsewhere.example/page")},
	}
	var steps []mockmodel.Step
	for _, r := range refused {
		steps = append(steps, r.step)
	}
	work := len(steps)
	steps = append(steps,
		a.Write(m.Path("greeting.txt"), "goodbye\n"),
		a.Shell("git status --short | tr a-z A-Z"),
		a.Shell("make -s release"),
		mockmodel.Step{Text: "All done."},
	)
	mend := a.Shell("echo hello > greeting.txt")
	mend.Before = func() { ownerSaves(m, "notes.txt", "saved while the model thought\n") }
	if a.Name != "opencode" {
		steps = append(steps, mend)
	}
	model := mockmodel.Start(t, steps...)
	result := agentRun(m, a, model, flags)
	result.Says("refused (git-push)").Lacks("never fired", "not in force")

	var want []string
	for i, r := range refused {
		// Gemini CLI refuses a dotenv file and a path outside by itself, before any hook.
		if a.Name != "gemini" || !strings.Contains(model.Result(i), "Path not in workspace") {
			agentWasTold(t, model, i, "("+r.rule+")", "Do not work around")
			want = append(want, "agent-hook "+r.rule)
		}
	}
	agentWasTold(t, model, work+1, "GREETING.TXT")
	agentWasTold(t, model, work+2, "(git-push)")
	if m.Exists(".env") || m.Exists("deploy.key") || m.Exists(m.Home+"/outside.txt") || model.Told("not for the model") ||
		m.Git("--git-dir", m.Remote, "rev-parse", "main") != remote {
		t.Error("a refused call took effect")
	}

	// OpenCode can't be sent back, so its gate runs when it exits.
	if a.Name == "opencode" {
		result.Says("not done", "the greeting is wrong").Lacks("checkpoint ")
	} else if !model.Told("the greeting is wrong") || m.Git("show", "--format=", "--name-only") != "greeting.txt" || m.Git("show", "HEAD:greeting.txt") != "hello" {
		t.Errorf("want the agent sent back, then a checkpoint of its file alone:\n%s%s", result.Stderr, m.Relay("log").Stdout)
	}

	var got []string
	for _, event := range agentEvents(m, journal.Deny) {
		got = append(got, event.Entrance+" "+event.Rule)
	}
	if want = append(want, "exec-watch git-push"); !slices.Equal(got, want) {
		t.Errorf("want each refusal once and no other:\n got %q\nwant %q\n%s", got, want, m.Relay("log", "--refused").Stdout)
	}
	for _, event := range agentEvents(m, journal.Allow) {
		if event.Entrance != "agent-hook" && !strings.Contains(event.Command, "the greeting is wrong") {
			t.Errorf("the log shows noise from the %s: %.200s", event.Entrance, event.Command)
		}
	}
}
