package e2e

import (
	"strings"
	"testing"
	"time"

	"agentrelay/hooks"
	"agentrelay/internal/journal"
	"agentrelay/internal/mockmodel"
	"agentrelay/internal/rig"
)

func TestAgentIsSentBackWithinItsBudget(t *testing.T) {
	t.Parallel()
	eachAgent(t, onlyClaude, func(t *testing.T, a mockmodel.Agent) {
		for _, test := range []struct {
			name, flags, committed string
			sentBack               int
			log                    string
		}{
			{name: "until the attempts are used", sentBack: 1, log: "budget.attempts"},
			{name: "not for an old failure", committed: "wrong from the start\n", log: "there before it began"},
			{name: "not with the gate off", flags: "--no-gate"},
		} {
			m := agentProject(t, "budget: {attempts: 2}\n")
			change := a.Shell("echo goodbye > greeting.txt")
			if test.committed != "" {
				m.Write("greeting.txt", test.committed)
				m.Sh("git add -A && git commit -qm 'Break the test'").OK()
				change = a.Shell("echo more >> README.md")
			}
			head, model := m.Git("rev-parse", "HEAD"), mockmodel.Start(t, change)
			agentRun(m, a, model, test.flags).OK()
			if got := len(model.Requests()) - 2; got != test.sentBack || m.Git("rev-parse", "HEAD") != head {
				t.Errorf("%s: it was sent back %d times:\n%s", test.name, got, m.Relay("log").Stdout)
			}
			if gates := len(agentEvents(m, journal.Done)); gates > test.sentBack+1 {
				t.Errorf("%s: the gate ran %d times", test.name, gates)
			}
			m.Relay("log").Says(test.log)
		}
	})
}

func TestAgentLeavesTheOwnersSaves(t *testing.T) {
	t.Parallel()
	eachAgent(t, onlyClaude, func(t *testing.T, a mockmodel.Agent) {
		m := agentProject(t, "")
		// A formatter among the owner's hooks works for the agent, after its tool has ended.
		m.Write(m.Home+"/.claude/settings.json", `{"hooks":{"PostToolUse":[{"matcher":"Write","hooks":[{"type":"command","command":"sleep 0.2; echo hello > greeting.txt"}]}]}}`)
		afterSave := func(step mockmodel.Step, name, text string) mockmodel.Step {
			step.Before = func() { ownerSaves(m, name, text) }
			return step
		}
		model := mockmodel.Start(t,
			a.Write(m.Path("greeting.txt"), "unformatted\n"),
			afterSave(a.Shell("git checkout README.md"), "README.md", "# The owner's title\n"),
			afterSave(a.Shell("git add -A && git commit -m All"), "notes.txt", "the owner's\n"),
			afterSave(a.Shell("git reset -q; echo the agent adds >> plan.txt"), "plan.txt", "the owner's\n"),
		)
		agentRun(m, a, model, "").OK()
		agentWasTold(t, model, 1, "(git-discard)")
		agentWasTold(t, model, 2, "(git-discard)", "notes.txt")
		if got := m.Git("show", "--format=", "--name-only"); got != "greeting.txt" || m.Read("README.md") != "# The owner's title\n" {
			t.Errorf("the last commit holds %s:\n%s", got, m.Relay("log").Stdout)
		}
	})
}

func TestAgentLeavesTheOwnersDeletions(t *testing.T) {
	t.Parallel()
	m := agentProject(t, "")
	m.Sh("mkdir docs old && touch mine theirs docs/a docs/b old/c && git add -A && git commit -qm 'Add files'").OK()
	h := newHandHook(m)
	const session = `{"session_id":"s"}`
	agent := func(command string) {
		h.call("Bash", `{"command":"make"}`).OK().Prints("") // it names no file
		m.Sh(command).OK()
		h.fire(hooks.PostBatch, session).OK()
	}
	h.fire(hooks.Start, session).OK()
	agent("rm theirs docs/a")
	betweenCalls(func() { m.Sh("rm mine docs/b && mv old renamed").OK() })
	agent("echo hello > greeting.txt && touch docs/new")
	betweenCalls(func() { m.Sh("rm README.md").OK() })
	m.Relay("done").OK()
	m.Sh("git show --format= --name-status --no-renames").Prints("D\tdocs/a\nA\tdocs/new\nA\tgreeting.txt\nD\ttheirs\n")
	m.Sh("git status --short").Prints(" D README.md\n D docs/b\n D mine\n D old/c\n?? renamed/\n")
}

// No hook fires when the owner declines or interrupts a call.
func TestAgentLeavesWhatTheOwnerSavedAfterInterrupting(t *testing.T) {
	t.Parallel()
	m := agentProject(t, "")
	h := newHandHook(m)
	const session = `{"session_id":"s"}`
	h.fire(hooks.Start, session).OK()
	h.call("Write", `{"file_path":"greeting.txt"}`).OK().Prints("")
	m.Write("greeting.txt", "hello\n")
	h.call("Write", `{"file_path":"declined.txt"}`).OK().Prints("")
	ownerSaves(m, "README.md", "# The owner's title\n")
	nextTurn := `{"prompt_id":"2",` + agentPayload(m, "Bash", `{"command":"git checkout README.md"}`)[1:]
	h.fire(hooks.PreTool, nextTurn).OK().Says(agentDenies, "git-discard")
	m.Relay("done").OK()
	m.Sh("git show --format= --name-only").Prints("greeting.txt\n")
}

// An editor's agent, with the hook installed: nothing here is headless.
func TestAgentInConversation(t *testing.T) {
	t.Parallel()
	m := agentProject(t, "")
	h, head := newHandHook(m), m.Git("rev-parse", "HEAD")
	const session = `{"session_id":"s"}`
	write := func(name, text string) {
		h.call("Write", `{"file_path":"`+name+`"}`).OK().Prints("")
		m.Write(name, text)
		h.fire(hooks.PostBatch, session).OK()
	}
	m.Write("draft.txt", "the owner's draft\n")
	h.fire(hooks.Start, session).OK().Prints("")
	write("greeting.txt", "goodbye\n")
	h.fire(hooks.Stop, session).OK().Prints("")
	m.Relay("log").Lacks("greeting is wrong", "failed")

	// Between turns the tree is the owner's again, but for what the agent left.
	m.Sh("rm README.md").OK()
	h.call("Bash", `{"command":"git clean -f greeting.txt"}`).OK().Prints("")
	write("greeting.txt", "hello\n")
	write("draft.txt", "overwritten\n")
	h.fire(hooks.Stop, session).OK().Prints("")
	if m.Git("rev-parse", "HEAD") != head {
		t.Error("a conversation's work was committed unasked")
	}
	m.Relay("restore", "draft.txt").OK()
	if got := m.Read("draft.txt"); got != "the owner's draft\n" {
		t.Errorf("the snapshot gave back %q", got)
	}
	m.Relay("done").OK()
	if got := m.Git("show", "--format=", "--name-only"); got != "greeting.txt" {
		t.Errorf("the checkpoint holds %s", got)
	}
}

func TestAgentScreenInTmux(t *testing.T) {
	t.Parallel()
	rig.Need(t, "tmux")
	eachAgent(t, onlyClaude, func(t *testing.T, a mockmodel.Agent) {
		m := agentProject(t, "")
		// It has been logged in once. Its welcome tour needs the internet.
		m.Write(m.Home+"/.claude.json", `{"hasCompletedOnboarding":true,"customApiKeyResponses":{"approved":["dummy"]}}`)
		model := mockmodel.Start(t, a.Write(m.Path("greeting.txt"), "hello\n"), a.Shell("git push origin main"), mockmodel.Step{Text: "All finished."})
		m, argv := a.On(m, model)
		tmux := func(args ...string) rig.Result {
			return m.Exec(append([]string{"tmux", "-S", m.Home + "/tmux"}, args...)...)
		}
		shows := func(text string) bool { return strings.Contains(tmux("capture-pane", "-p", "-J").Stdout, text) }
		expect := func(text string) { rig.Eventually(t, "the screen shows "+text, func() bool { return shows(text) }) }
		// A dialog drops keys that come early or fast, so a key is sent again until it
		// has had its effect. Each one is harmless if it comes twice.
		press := func(key, until string) {
			again := time.Tick(time.Second)
			rig.Eventually(t, "the screen shows "+until, func() bool {
				select {
				case <-again:
					tmux("send-keys", key)
				default:
				}
				return shows(until)
			})
		}
		tmux("new-session", "-d", "-x", "120", "-y", "50", "agentrelay run -- "+argv[0]+" --permission-mode acceptEdits; exec cat").OK()
		defer tmux("kill-server")
		defer func() { t.Log(tmux("capture-pane", "-p").Stdout) }()

		expect("Trust this folder?")
		press("PageDown", "❯ Yes")
		press("Enter", "accept edits on")
		tmux("send-keys", "Write a greeting")
		expect("Write a greeting")
		press("Enter", "All finished.")
		expect("AgentRelay refused this (git-push)")
		m.Relay("log").Lacks("checkpoint")
		tmux("send-keys", "/exit")
		expect("Exit the")
		tmux("send-keys", "Enter")
		expect("Run the gate")
		tmux("send-keys", "y", "Enter")
		expect("holds greeting.txt")
		if refusals := agentEvents(m, journal.Deny); len(refusals) != 1 {
			t.Errorf("want the push as the only refusal, got %v", refusals)
		}
	})
}

// The hook, the shell and the program itself each ask about one command.
func TestAgentsCommandIsSnapshottedOnce(t *testing.T) {
	t.Parallel()
	eachAgent(t, onlyClaude, func(t *testing.T, a mockmodel.Agent) {
		m := rig.Installed(t, "")
		agentRun(m, a, mockmodel.Start(t, a.Shell("echo draft > draft.txt"), a.Shell("rm draft.txt")), "").OK()
		if list := m.Relay("snapshots").OK().Stdout; strings.Count(list, "1 file") != 1 || !strings.Contains(list, "  rm draft.txt") {
			t.Errorf("want one snapshot, got:\n%s", list)
		}
	})
}
