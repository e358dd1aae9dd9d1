package e2e

import (
	"strings"
	"testing"

	"agentrelay/internal/journal"
	"agentrelay/internal/mockmodel"
	"agentrelay/internal/rig"
)

// agentUnwrapped runs one headless turn without `agentrelay run`, with the project's
// hooks approved as its owner would have in the agent.
func agentUnwrapped(m *rig.Machine, a mockmodel.Agent, model *mockmodel.Model, prefix ...string) rig.Result {
	m.T.Helper()
	approval := map[string]string{"codex": "--trust --dangerously-bypass-hook-trust", "copilot": "--trust-folder"}[a.Name]
	m, argv := a.Headless(m.With("GEMINI_CLI_TRUST_WORKSPACE=true"), model, strings.Fields(approval)...)
	return m.Exec(append(prefix, argv...)...)
}

func TestAgentInstalledForGood(t *testing.T) {
	t.Parallel()
	eachAgent(t, mockmodel.Agents, func(t *testing.T, a mockmodel.Agent) {
		m := agentProject(t, "")
		m.Write("notes.txt", "the owner's\n")
		// Copilot CLI runs Claude Code's hooks as well as its own.
		m.Relay("install", "--agent", a.Name, "--agent", "claude").OK()
		model := mockmodel.Start(t, a.Write(m.Path("deploy.key"), "key\n"), a.Shell("git push origin main"), a.Write(m.Path("greeting.txt"), "hello\n"))
		agentUnwrapped(m, a, model).OK()
		agentWasTold(t, model, 0, "(secret-path)")
		agentWasTold(t, model, 1, "(git-push)")
		if refusals := agentEvents(m, journal.Deny); len(refusals) != 2 || !m.Exists("greeting.txt") {
			t.Errorf("want two refusals and a greeting:\n%s%s", m.Relay("log").Stdout, model.Result(2))
		}
		if a.Name == "opencode" {
			m.Relay("done").OK()
		}
		if got := m.Git("show", "--format=", "--name-only"); got != "greeting.txt" {
			t.Errorf("the last commit holds %s:\n%s", got, m.Relay("log").Stdout)
		}
	})
}

func TestAgentInstalledAndRunRefusesOnce(t *testing.T) {
	t.Parallel()
	eachAgent(t, claudeAndCodex, func(t *testing.T, a mockmodel.Agent) {
		m := rig.Installed(t, "")
		m.Relay("install", "--agent", a.Name).OK()
		m.Write(m.Home+"/.codex/config.toml", "[projects.\""+m.Project+"\"]\ntrust_level = \"trusted\"\n")
		var args []string
		if a.Name == "codex" {
			args = []string{"--dangerously-bypass-hook-trust"}
		}
		if _, refused := agentTriesKey(m, a, args...); !refused || len(agentEvents(m, journal.Deny)) != 1 {
			t.Errorf("want one refusal:\n%s", m.Relay("log").Stdout)
		}
	})
}

// Each agent lets a call through when its hook merely fails.
func TestAgentIsRefusedWhenTheShimIsMissing(t *testing.T) {
	t.Parallel()
	eachAgent(t, mockmodel.Agents, func(t *testing.T, a mockmodel.Agent) {
		m := rig.Installed(t, "")
		m.Relay("install", "--agent", a.Name).OK()
		m.Exec("rm", m.State().Shim()).OK()
		model := mockmodel.Start(t, a.Write(m.Path("made.txt"), "made\n"))
		if agentUnwrapped(m, a, model); m.Exists("made.txt") {
			t.Error("the call went through")
		}
		agentWasTold(t, model, 0, "its hook failed")
	})
}

// Under `run`, no shell stands between Claude Code and the shim to turn a failure into a refusal.
func TestAgentIsRefusedWhenTheShimFailsInARun(t *testing.T) {
	t.Parallel()
	eachAgent(t, onlyClaude, func(t *testing.T, a mockmodel.Agent) {
		m := rig.Installed(t, "")
		shim := m.State().Shim()
		missing, killed := a.Write(m.Path("made.txt"), "made\n"), a.Write(m.Path("made.txt"), "made\n")
		missing.Before = func() { m.Exec("rm", shim).OK() }
		killed.Before = func() { m.Write(shim, "#!/bin/sh\nkill -KILL $$\n") }
		model := mockmodel.Start(t, missing, killed)
		if agentRun(m, a, model, "--isolation off"); m.Exists("made.txt") {
			t.Error("a call went through")
		}
		agentWasTold(t, model, 0, "onFailure")
		agentWasTold(t, model, 1, "onFailure")
	})
}

func TestAgentUninstallLeavesSettingsAsTheyWere(t *testing.T) {
	t.Parallel()
	m := rig.Installed(t, "")
	const owners = "{ \"permissions\" : {\"allow\":[\"Bash(ls)\"]},\r\n\t\"hooks\": {} }"
	m.Write(".claude/settings.local.json", owners)
	m.Write(".gemini/settings.json", `{"theme":"old"}`)
	m.Write(".git/info/exclude", "*.tmp")
	m.Sh("chmod 600 .claude/settings.local.json").OK()
	const survey = `find . -name .git -prune -o -printf '%p %m\n' | sort; cat .git/info/exclude .claude/*`
	before := m.Sh(survey).OK().Stdout

	m.Relay("install", "--agent", "claude,codex,gemini,opencode,copilot").OK().Says("/hooks")
	m.Relay("install", "--agent", "claude").OK().Says("already has the hook")
	if status := m.Git("status", "--short"); status != "" {
		t.Errorf("git sees %s", status)
	}
	m.Relay("doctor").Exits(1).Says("Claude Code has not run it yet", "has never fired")
	m.Sh("rm .codex/hooks.json && sed -i s/old/new/ .gemini/settings.json").OK()
	m.Relay("doctor").Says("missing from .codex/hooks.json")
	m.Relay("install").OK().Says("add the hook for Codex")

	m.Relay("uninstall").OK().Says("remove the hook for Claude Code")
	m.Sh(survey).Prints(before)
	if got := strings.Join(strings.Fields(m.Read(".gemini/settings.json")), ""); got != `{"theme":"new"}` {
		t.Errorf("the settings that the owner changed became %s", got)
	}
}

func TestAgentInstallDeclines(t *testing.T) {
	t.Parallel()
	m := rig.Installed(t, "")
	m.Write(".gemini/settings.json", "{}")
	m.Write(m.Home+"/shared/hooks.json", "{}")
	m.Sh("ln -s ../shared .codex && git add -A && git commit -qm 'Add settings'").OK()
	m.Write(".claude/settings.local.json", "{oops")
	m.Relay("install", "--agent", "gemini").Exits(2).Says("tracked by git", "agentrelay run -- gemini")
	m.Relay("install", "--agent", "codex").Exits(2).Says("symlink")
	m.Relay("install", "--agent", "claude").Exits(2).Says("not plain JSON")
	m.Relay("install", "--agent", "clippy").Exits(2).Says("claude, codex")
	m.Sh("cat .gemini/* .codex/* .claude/*; git status --short").Prints("{}{}{oops?? .claude/\n")
}
