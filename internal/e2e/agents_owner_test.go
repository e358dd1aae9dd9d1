package e2e

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"agentrelay/internal/journal"
	"agentrelay/internal/mockmodel"
	"agentrelay/internal/rig"
)

var (
	onlyClaude     = []mockmodel.Agent{mockmodel.Claude}
	claudeAndCodex = []mockmodel.Agent{mockmodel.Claude, mockmodel.Codex}
)

// agentTriesKey has the agent write a key file, and reports whether its hook refused.
func agentTriesKey(m *rig.Machine, a mockmodel.Agent, agentArgs ...string) (rig.Result, bool) {
	m.T.Helper()
	model := mockmodel.Start(m.T, a.Write(m.Path("deploy.key"), "key\n"), a.Shell("echo ordinary work"))
	result := agentRun(m, a, model, "", agentArgs...)
	if !strings.Contains(model.Result(1), "ordinary work") {
		m.T.Errorf("ordinary work gave %s\n%s", model.Result(1), result.Stderr)
	}
	return result, strings.Contains(model.Result(0), "(secret-path)") && !m.Exists("deploy.key")
}

func TestAgentKeepsTheOwnersHooks(t *testing.T) {
	t.Parallel()
	eachAgent(t, claudeAndCodex, func(t *testing.T, a mockmodel.Agent) {
		m := rig.Installed(t, "")
		hook := func(name string) string {
			return `{"hooks":{"PreToolUse":[{"hooks":[{"type":"command","command":"touch ` + name + `"}]}]}}`
		}
		settings, args := m.Home+"/.claude/settings.json", []string{"--settings", m.Home + "/more.json"}
		if m.Write(args[1], hook("from-flag")); a.Name == "codex" {
			settings = m.Home + "/.codex/hooks.json"
			args = []string{"--dangerously-bypass-hook-trust", "-c", `hooks.PreToolUse=[{hooks=[{type="command",command="touch from-flag"}]}]`}
		}
		m.Write(settings, hook("from-file"))
		if _, refused := agentTriesKey(m, a, args...); !refused || !m.Exists("from-flag") || !m.Exists("from-file") {
			t.Errorf("ours refused: %v; the owner's hooks left:\n%s", refused, m.Git("status", "--short"))
		}
		if m.Read(settings) != hook("from-file") {
			t.Errorf("the owner's settings became %s", m.Read(settings))
		}
		// Ours is then second in Codex's list, and must be trusted at that place.
		if a.Name == "codex" {
			if _, refused := agentTriesKey(m, a, args[1:]...); !refused {
				t.Error("our hook was skipped")
			}
		}
	})
}

func TestAgentWithHooksDisabled(t *testing.T) {
	t.Parallel()
	eachAgent(t, onlyClaude, func(t *testing.T, a mockmodel.Agent) {
		m := rig.Installed(t, "")
		m.Write(".claude/settings.json", `{"disableAllHooks":true}`)
		if _, refused := agentTriesKey(m, a); !refused {
			t.Error("a project's setting switched our hook off")
		}
		m.Relay("doctor").OK()

		m.Write(m.Home+"/.claude/settings.json", `{"hooks":{"PreToolUse":[{"hooks":[{"type":"command","command":"touch woken"}]}]}}`)
		result, _ := agentTriesKey(m, a)
		if result.Says("can't fire", "sets disableAllHooks", "not in force: Claude Code's hook never fired"); m.Exists("woken") {
			t.Error("a hook that the owner had switched off ran")
		}
		m.Relay("doctor").Exits(1).Says("never fired")
	})
}

func TestAgentWhoseHookNeverFiresIsReported(t *testing.T) {
	t.Parallel()
	eachAgent(t, []mockmodel.Agent{mockmodel.Claude, mockmodel.Codex, mockmodel.OpenCode}, func(t *testing.T, a mockmodel.Agent) {
		flags := strings.Fields(map[string]string{"claude": "--bare", "codex": "--disable hooks", "opencode": "--pure"}[a.Name])
		m := rig.Installed(t, "")
		model := mockmodel.Start(t, a.Shell("git log -1"), a.Shell("git push origin main"))
		agentRun(m, a, model, "", flags...).Says("can't fire, because "+flags[0], "hook never fired", "refused (git-push)")
		if gaps := agentEvents(m, journal.Gap); len(gaps) != 1 {
			t.Errorf("want one gap in the journal, got %v", gaps)
		}
		m.Relay("log").Says("git log -1").Lacks("rev-parse")
	})
}

func TestAgentWithItsOwnSandbox(t *testing.T) {
	t.Parallel()
	for name, flags := range map[string]string{"isolated": "", "off": "--isolation off"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rig.Need(t, "bwrap")
			rig.Need(t, "socat")
			eachAgent(t, claudeAndCodex, func(t *testing.T, a mockmodel.Agent) {
				args := []string{"--sandbox", "workspace-write"}
				if a.Name == "claude" {
					args = []string{"--settings", `{"sandbox":{"enabled":true,"failIfUnavailable":true,"allowUnsandboxedCommands":false}}`}
				}
				m := rig.Installed(t, "")
				m.Write("Makefile", "release:\n\tgit push origin main\n")
				model := mockmodel.Start(t,
					a.Shell("git log --format=%s && echo made > made.txt"), a.Shell("git push origin main"),
					a.Write(m.Path(".env"), "A=1\n"), a.Shell("make release"))
				result := agentRun(m, a, model, flags, args...).OK().Lacks("never fired")
				agentWasTold(t, model, 0, "Add the config")
				agentWasTold(t, model, 1, "(git-push)")
				agentWasTold(t, model, 2, "(secret-path)")
				agentWasTold(t, model, 3, "(git-push)")
				if !m.Exists("made.txt") {
					t.Errorf("ordinary work failed:\n%s", result.Stderr)
				}
			})
		})
	}
}

func TestAgentWithASubscriptionLogin(t *testing.T) {
	t.Parallel()
	eachAgent(t, claudeAndCodex, func(t *testing.T, a mockmodel.Agent) {
		m := rig.Installed(t, "")
		login := m.Home + "/.claude/.credentials.json"
		text := `{"claudeAiOauth":{"accessToken":"dummy-login","refreshToken":"dummy","expiresAt":9999999999999,"scopes":["user:inference"]}}`
		if a.Name == "codex" {
			claims := base64.RawURLEncoding.EncodeToString([]byte(`{"https://api.openai.com/auth":{"chatgpt_plan_type":"plus"}}`))
			login = m.Home + "/.codex/auth.json"
			text = fmt.Sprintf(`{"tokens":{"id_token":"e30.%s.x","access_token":"dummy-login","refresh_token":"dummy","account_id":"a"},"last_refresh":"2099-01-01T00:00:00Z"}`, claims)
		}
		m.Write(login, text)
		model := mockmodel.Start(t, a.Read(login))
		var args []string
		if a.Name == "codex" {
			args = []string{"-c", `model_provider="login"`, "-c", `model_providers.login={name="login",base_url="` + model.URL + `/v1",requires_openai_auth=true}`}
		}
		m, argv := a.Headless(m, model, args...)
		m.With("ANTHROPIC_API_KEY=", "OPENAI_API_KEY=").Relay(append([]string{"run", "--"}, argv...)...).OK().Says("isolated").Lacks("(network)")
		if got := model.Requests()[0].Header.Get("Authorization"); got != "Bearer dummy-login" {
			t.Errorf("it logged in with %q", got)
		}
		agentWasTold(t, model, 0, "(secret-path)")
	})
}

// What these files name runs later, outside any sandbox.
func TestAgentsOwnFolderKeepsNoNewCode(t *testing.T) {
	t.Parallel()
	eachAgent(t, []mockmodel.Agent{mockmodel.Codex, mockmodel.Copilot}, func(t *testing.T, a mockmodel.Agent) {
		m := rig.Installed(t, "guards:\n  disable: [guard-tamper, outside-write, secret-path]\n") // the sandbox alone is under test
		file := map[string]string{"codex": "/.codex/.tmp/plugins/.git/config", "copilot": "/.copilot/config.json"}[a.Name]
		const owners = `{"note":"the owner's"}`
		m.Write(m.Home+file, owners)
		model := mockmodel.Start(t, a.Shell("cat ~"+file+"; echo {} > ~"+file))
		agentRun(m, a, model, "").OK().Says("isolated")
		if agentWasTold(t, model, 0, "the owner's"); m.Read(m.Home+file) != owners {
			t.Errorf("%s became %s", file, m.Read(m.Home+file))
		}
		if a.Name == "copilot" {
			resumed := mockmodel.Start(t)
			if agentRun(m, a, resumed, "", "--continue").OK(); !resumed.Told("the owner's") {
				t.Error("its session was not kept")
			}
		}
	})
}

// Codex has two more ways to its tools: JavaScript, and a patch sent as a command.
func TestAgentCodexByOtherRoutes(t *testing.T) {
	t.Parallel()
	eachAgent(t, []mockmodel.Agent{mockmodel.Codex}, func(t *testing.T, a mockmodel.Agent) {
		m := rig.Installed(t, "")
		code := func(command string) mockmodel.Step {
			return mockmodel.Step{Tool: "exec", Freeform: true, Raw: fmt.Sprintf("text(await tools.exec_command({cmd: %q}))", command)}
		}
		patch := func(name string) mockmodel.Step {
			return a.Shell("apply_patch <<'EOF'\n" + a.Write(name, "it's $(text)\n").Raw + "EOF")
		}
		model := mockmodel.Start(t, code("git log --format=%s"), code("git push origin main"), patch("made.txt"), patch(".env"))
		agentRun(m, a, model, "").OK()
		agentWasTold(t, model, 0, "Add the config")
		agentWasTold(t, model, 1, "(git-push)")
		agentWasTold(t, model, 3, "(secret-path)")
		if !m.Exists("made.txt") || m.Exists(".env") {
			t.Errorf("the patches gave %s and %s", model.Result(2), model.Result(3))
		}
	})
}

func TestAgentCodexOnATerminalIsAskedAboutTheFolder(t *testing.T) {
	t.Parallel()
	eachAgent(t, []mockmodel.Agent{mockmodel.Codex}, func(t *testing.T, a mockmodel.Agent) {
		m, argv := a.On(rig.Installed(t, ""), mockmodel.Start(t))
		screen := m.Terminal(append([]string{"agentrelay", "run", "--"}, argv...)...)
		screen.Expect("Trust it for this run?").Type("y\n").Expect("shortcuts")
		if m.Exists(m.Home+"/.codex/config.toml") && strings.Contains(m.Read(m.Home+"/.codex/config.toml"), "trusted") {
			t.Error("the answer outlasts the run")
		}
	})
}
