package doctor

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"agentrelay/hooks"
	"agentrelay/install"
	"agentrelay/internal/agent"
	"agentrelay/internal/journal"
	"agentrelay/internal/shim"
)

// checkAgents examines each installed hook, and each agent's latest run.
func checkAgents(ctx context.Context, s Subject) []Finding {
	var findings []Finding
	for _, hook := range install.Agents(s.Record) {
		findings = append(findings, tryAgentHook(ctx, s, hook))
	}
	for _, p := range silentAgents(s) {
		findings = append(findings, failed(p.Name+" run", "in its latest run, "+p.NeverFired(),
			"run it again without what switches its hooks off; docs/agents.md lists those flags and settings"))
	}
	return findings
}

func tryAgentHook(ctx context.Context, s Subject, hook agent.Hook) Finding {
	name := hook.Name + " hook"
	text, _ := os.ReadFile(filepath.Join(s.Record.Main, hook.HookFile)) // a missing file has no hook
	if want, err := hook.Install(string(text)); err != nil {
		return failed(name, fmt.Sprintf("%s is damaged: %v", hook.HookFile, err), "mend it, then "+reinstall)
	} else if want != string(text) {
		return failed(name, "missing from "+hook.HookFile+", or out of date", reinstall)
	}
	if obstacles := hook.Obstacles(agent.Owner{Env: os.Environ(), Dir: s.Record.Main}); obstacles != nil {
		return failed(name, "it can't fire, because "+strings.Join(obstacles, ", and "), "remove that setting")
	}
	const nonce = "agent-hook-trial"
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", hook.Command(hooks.PreTool))
	cmd.Dir, cmd.Env = s.Record.Main, append(os.Environ(), shim.ProbeVar+"="+nonce)
	if out, _ := cmd.CombinedOutput(); !strings.Contains(string(out), nonce) { // a trial is always refused
		return failed(name, "its command gets no verdict: "+strings.TrimSpace(string(out)), reinstall)
	}
	reader := journal.Reader{Dir: s.Record.State.Journal(), Kinds: []journal.Kind{journal.Note}}
	for event := range reader.Events() {
		if event.Text == hook.Started() {
			return passed(name, "answers, and "+hook.Title+" has run it")
		}
	}
	if hook.Approval != "" {
		return failed(name, "it answers, but has never fired", hook.Approval)
	}
	return passed(name, "answers; "+hook.Title+" has not run it yet")
}

// silentAgents returns those whose hook never fired in their latest run.
func silentAgents(s Subject) []*agent.Profile {
	silent := map[*agent.Profile]bool{}
	reader := journal.Reader{Dir: s.Record.State.Journal(), Kinds: []journal.Kind{journal.Gap, journal.Note}}
	for event := range reader.Events() {
		for _, p := range agent.All() {
			if event.Run != "" && (event.Text == p.NeverFired() || event.Text == p.Started()) {
				silent[p] = event.Kind == journal.Gap
			}
		}
	}
	return slices.DeleteFunc(agent.All(), func(p *agent.Profile) bool { return !silent[p] })
}
