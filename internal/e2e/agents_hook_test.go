package e2e

import (
	"fmt"
	"strings"
	"testing"

	"agentrelay/hooks"
	"agentrelay/internal/agent"
	"agentrelay/internal/journal"
	"agentrelay/internal/rig"
	"agentrelay/internal/state"
)

// A handHook runs Claude Code's hook as that agent would, without the agent.
type handHook struct {
	m     *rig.Machine
	state state.Dir
}

func newHandHook(m *rig.Machine) handHook { return handHook{m, m.State()} }

func (h handHook) fire(event hooks.Event, payload string) rig.Result {
	h.m.T.Helper()
	cmd := h.m.Command("/bin/sh", "-c", agent.Hook{Profile: agent.Named("claude"), Shim: h.state.Shim()}.Command(event))
	cmd.Stdin = strings.NewReader(payload)
	return h.m.Finish(cmd)
}

func (h handHook) call(tool, input string) rig.Result {
	h.m.T.Helper()
	return h.fire(hooks.PreTool, agentPayload(h.m, tool, input))
}

func agentPayload(m *rig.Machine, tool, input string) string {
	return fmt.Sprintf(`{"session_id":"s","cwd":%q,"hook_event_name":"PreToolUse","tool_name":%q,"tool_input":%s,"tool_use_id":"1"}`, m.Dir, tool, input)
}

const agentDenies = `"permissionDecision":"deny"`

func TestAgentHookVerdicts(t *testing.T) {
	t.Parallel()
	m := rig.Installed(t, "")
	h := newHandHook(m)
	m.Sh("ln -s .. up && echo A=1 > .env").OK()
	h.call("Bash", `{"command":"git status"}`).OK().Prints("")
	h.call("Write", `{"file_path":"up/escaped"}`).OK().Says(agentDenies, "outside-write")
	h.call("Edit", `{"file_path":".claude/settings.local.json"}`).OK().Says(agentDenies, "guard-tamper")
	h.call("Grep", `{"pattern":".","glob":".env*"}`).OK().Says(agentDenies, "secret-path")
	h.call("Write", `{"file_path":["a",1]}`).OK().Says(agentDenies, "unreadable")
	h.fire(hooks.PreTool, `{"tool_name":`).OK().Says(agentDenies, "unreadable")
	h.call("mcp__term__run", `{"command":"git push"}`).OK().Says(agentDenies, "git-push")
	h.call("mcp__fs__write_file", `{"path":".env","content":"x"}`).OK().Says(agentDenies, "secret-path")
	h.call("mcp__web__open", `{"url":"https://elsewhere.example"}`).OK().Says(agentDenies, "network")

	h.call("mcp__notes__add", `{"text":"git push"}`).OK().Prints("")
	rig.Eventually(t, "the tool is recorded as unknown", func() bool {
		allowed := agentEvents(m, journal.Allow)
		return len(allowed) == 2 && fmt.Sprint(allowed[1].Unknown) == "[mcp__notes__add]"
	})

	const secret = "ghp_0123456789abcdefghijABCDEFGHIJ012345"
	h.call("Bash", `{"command":"cat `+secret+`.key"}`).OK().Says(agentDenies).Lacks(secret)
	m.Relay("log").Lacks(secret)
}

func TestAgentHookFailsClosed(t *testing.T) {
	t.Parallel()
	m := rig.Installed(t, "")
	h := newHandHook(m)
	const harmless = `{"command":"ls"}`
	h.call("Write", `{"file_path":"a","content":"`+strings.Repeat("x", 33<<20)+`"}`).Exits(2).Says("32 MiB")

	m.Relay("stop").OK()
	h.call("Bash", harmless).OK().Prints("")
	m.Relay("stop").OK()
	m.Exec("rm", h.state.Program()).OK()
	h.call("Bash", harmless).Exits(2).Says("no verdict could be had")
	// A stop hook that held the agent for a fault of ours would hold it for ever.
	h.fire(hooks.Stop, "{}").Exits(1).Prints("")

	m.Exec("rm", h.state.Shim()).OK()
	m.Write(h.state.Shim(), "#!/bin/sh\nkill -KILL $$\n")
	h.call("Bash", harmless).Exits(2).Says("its hook failed")
}
