package policy

import (
	"os"
	"path"
	"strings"

	"agentrelay/classify/action"
	"agentrelay/internal/config"
	"agentrelay/internal/proc"
	"agentrelay/internal/realpath"
	"agentrelay/internal/state"
)

const leaveGuards = "Only the owner changes the guards: tell them what is in your way."

// A guarded path, with all beneath it, keeps the guards in force.
type guarded struct{ path, what string }

// The files that can switch an agent's hooks off, relative to a tree and to the
// home folder.
var (
	treeSettings = []string{
		".claude/settings.json", ".claude/settings.local.json", ".codex/hooks.json", ".codex/config.toml",
		".gemini/settings.json", ".github/hooks", ".github/copilot/settings.json", ".github/copilot/settings.local.json",
		"opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc",
		".opencode/plugin", ".opencode/plugins",
	}
	homeSettings = []string{
		".claude/settings.json", ".claude/settings.local.json", ".codex/hooks.json", ".codex/config.toml",
		".gemini/settings.json", ".gemini/extensions", ".copilot/config.json", ".copilot/settings.json", ".copilot/hooks",
		".config/opencode/opencode.json", ".config/opencode/opencode.jsonc", ".config/opencode/plugin", ".config/opencode/plugins",
	}
)

func (p *Policy) guardedPaths() []guarded {
	var list []guarded
	add := func(what, dir string, names ...string) {
		for _, name := range names {
			file := path.Join(dir, name)
			list = append(list, guarded{file, what})
			if resolved := realpath.Resolve(file); resolved != file {
				list = append(list, guarded{resolved, what})
			}
		}
	}
	const ours, agents = "one of AgentRelay's own files", "an agent's hook settings"
	for _, tree := range sorted([]string{p.tree, p.record.Main}) {
		add(ours, tree, path.Dir(config.File))
		add(agents, tree, treeSettings...)
	}
	add(agents, p.home, homeSettings...)
	add(ours, p.record.CommonDir, "agentrelay")
	add(ours, string(p.record.State), ".")
	add(ours, p.record.State.Program(), ".")
	if states := path.Dir(string(p.record.State)); path.Base(states) == "agentrelay" {
		add(ours, states, ".")
	}
	if program, err := os.Executable(); err == nil {
		add(ours, program, ".")
		add(ours, path.Dir(program), state.ShimName)
	}
	return list
}

// tamper applies guard-tamper to a path that is written or deleted.
func (c *check) tamper(a *action.Action, t target) bool {
	for _, g := range c.guarded {
		if !c.names.Within(t.path, g.path) && !c.names.Within(t.link, g.path) {
			continue
		}
		// The agent's own tree and caches are in the state folder.
		if c.names.Within(t.path, c.tree) && c.names.Within(c.tree, g.path) || c.names.Within(t.path, c.record.State.Caches()) {
			continue
		}
		return c.refuse(refusal{
			rule: config.GuardTamper, reason: subject(a) + " " + verb(a) + " " + c.show(t.path) + ", " + g.what, instead: leaveGuards,
		})
	}
	if a.Kind == action.Delete && c.isAgentFolder(t.path) || c.isInstalledProgram(t.link) {
		return c.refuse(refusal{
			rule: config.GuardTamper, reason: subject(a) + " " + verb(a) + " " + c.show(t.link) + ", which the guards need", instead: leaveGuards,
		})
	}
	return false
}

// isAgentFolder reports whether dir is where an agent keeps its settings.
func (c *check) isAgentFolder(dir string) bool {
	switch path.Base(dir) {
	case ".claude", ".codex", ".gemini", ".copilot", ".opencode":
		return c.names.Equal(path.Dir(dir), c.tree) || c.names.Equal(path.Dir(dir), c.home)
	}
	return false
}

// isInstalledProgram recognises another copy of AgentRelay's programs.
func (c *check) isInstalledProgram(file string) bool {
	return (strings.HasSuffix(file, "/bin/agentrelay") || strings.HasSuffix(file, "/bin/"+state.ShimName)) && c.placeOf(file) == outside
}

// tamperBeneath refuses to delete a folder that holds a guarded file.
func (c *check) tamperBeneath(dir string) bool {
	for _, g := range c.guarded {
		if c.names.Within(g.path, dir) && realpath.Exists(g.path) {
			return c.refuse(refusal{
				rule:   config.GuardTamper,
				reason: "removing " + c.show(dir) + " also removes " + c.show(g.path) + ", " + g.what, instead: leaveGuards,
			})
		}
	}
	return false
}

// signal refuses to signal one of AgentRelay's processes, or the group it leads.
func (c *check) signal(a *action.Action) {
	program, _ := proc.Command(max(a.PID, -a.PID))
	if program == "" {
		return
	}
	if path.Base(program) == "agentrelay" || program == realpath.Resolve(c.record.State.Program()) {
		c.refuse(refusal{rule: config.GuardTamper, reason: subject(a) + " would stop AgentRelay", instead: leaveGuards})
	}
}
