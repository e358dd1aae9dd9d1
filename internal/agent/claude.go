package agent

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
)

var claude = Profile{
	Name: "claude", Title: "Claude Code", Package: "@anthropic-ai/claude-code",
	Housekeeping: []string{"*.anthropic.com", "*.claude.ai", "*.claude.com", "*.datadoghq.com", "*.sentry.io", "*.statsig.com", "*.growthbook.io"},
	Marker:       "CLAUDECODE",

	// Editors hold their conversations through a stream on stdin.
	headless: func(a arguments) bool { return a.has("-p", "--print") && a.value("--input-format") != "stream-json" },
	unattended: func(a arguments, turn Turn) arguments {
		a = a.ensure(true, "--print", "-p").set("stream-json", "--output-format").ensure(true, "--verbose").set(turn.Resume, "--resume", "-r")
		return append(a.ensure(turn.SkipPermissions, "--dangerously-skip-permissions", "--permission-mode"), "--", turn.Prompt)
	},
	needs: claudeNeeds,
}

func claudeHome(o Owner) string { return o.folder("CLAUDE_CONFIG_DIR", ".claude") }

// claudeFlagSettings returns the text of the settings that --settings gives.
func claudeFlagSettings(a arguments, o Owner) string {
	value := a.value("--settings")
	if value == "" || strings.HasPrefix(strings.TrimSpace(value), "{") {
		return value
	}
	return read(o.path(value))
}

func claudeNeeds(a arguments, o Owner) Needs {
	home := claudeHome(o)
	n := Needs{Sandbox: Sandbox{
		State:  []string{home},
		Copies: []string{o.folder("CLAUDE_CONFIG_DIR", "") + "/.claude.json"},
		Settings: append(under(home, "settings.json settings.local.json CLAUDE.md hooks/ plugins/ agents/ commands/ skills/ local/"),
			".claude/", ".mcp.json"),
		Keys: strings.Fields("ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN ANTHROPIC_BASE_URL ANTHROPIC_CUSTOM_HEADERS CLAUDE_CODE_OAUTH_TOKEN"),
	}}
	for _, text := range []string{read(home + "/settings.json"), claudeFlagSettings(a, o)} {
		var settings struct{ Env map[string]string }
		_ = json.Unmarshal([]byte(text), &settings) // Claude Code reports its own bad settings
		for name, value := range settings.Env {
			o.Env = append(slices.Clip(o.Env), name+"="+value)
		}
	}
	switch {
	case o.isOn("CLAUDE_CODE_USE_BEDROCK"):
		n.bedrock(o, o.getenv("ANTHROPIC_BEDROCK_BASE_URL"))
	case o.isOn("CLAUDE_CODE_USE_VERTEX"):
		n.vertex(o, o.getenv("ANTHROPIC_VERTEX_BASE_URL"), cmp.Or(o.getenv("CLOUD_ML_REGION"), "us-east5"))
	case o.isOn("CLAUDE_CODE_USE_FOUNDRY"):
		n.Hosts = endpoint(o.getenv("ANTHROPIC_FOUNDRY_BASE_URL"), o.getenv("ANTHROPIC_FOUNDRY_RESOURCE")+".services.ai.azure.com")
		n.Keys = append(n.Keys, "ANTHROPIC_FOUNDRY_API_KEY")
	default:
		n.Hosts = endpoint(o.getenv("ANTHROPIC_BASE_URL"), "api.anthropic.com")
		if o.getenv("ANTHROPIC_BASE_URL") == "" || o.getenv("ANTHROPIC_API_KEY")+o.getenv("ANTHROPIC_AUTH_TOKEN") == "" {
			n.Hosts = append(n.Hosts, "platform.claude.com", "claude.ai") // a login is renewed here
		}
	}
	return n
}
