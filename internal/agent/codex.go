package agent

import (
	"slices"
	"strings"
)

var codex = Profile{
	Name: "codex", Title: "Codex", Package: "@openai/codex",
	Housekeeping: []string{"chatgpt.com", "*.chatgpt.com", "*.oaistatic.com", "*.sentry.io"},
	Marker:       "CODEX_THREAD_ID",

	headless: func(a arguments) bool { return a.has("exec", "e") },
	unattended: func(a arguments, turn Turn) arguments {
		a = slices.Concat(arguments{"exec"}, a.without("exec", "e")).ensure(true, "--json")
		a = a.ensure(turn.SkipPermissions, "--dangerously-bypass-approvals-and-sandbox", "--yolo", "--sandbox", "-s", "--approve-for-me")
		if turn.Resume != "" {
			return append(a, "resume", "--", turn.Resume, turn.Prompt)
		}
		return append(a, "--", turn.Prompt)
	},
	needs: codexNeeds,
}

func codexHome(o Owner) string { return o.folder("CODEX_HOME", ".codex") }

func codexNeeds(a arguments, o Owner) Needs {
	home := codexHome(o)
	_, overrides, _ := a.take("-c", "--config")
	config := read(home+"/config.toml") + "\n" + strings.Join(overrides, "\n")
	if profile := a.value("-p", "--profile"); profile != "" {
		config += "\n" + read(home+"/"+profile+".config.toml")
	}
	config = strings.Join(found(`(?m)^\s*([^#\s].*)`, config), "\n")
	n := Needs{
		Hosts: hostsOf(found(`base_url\s*=\s*["']?([^"'\s,}]+)`, config)...),
		Sandbox: Sandbox{
			State:    []string{home},
			Settings: append(under(home, "config.toml hooks.json .env AGENTS.md rules/ plugins/ packages/"), ".codex/"),
			Keys:     append(found(`\benv_key\s*=\s*["']?(\w+)`, config), "OPENAI_API_KEY", "CODEX_API_KEY", "CODEX_ACCESS_TOKEN"),
		},
	}
	providers := found(`\bmodel_provider\s*=\s*["']?([\w-]+)`, config)
	if a.has("--oss") || slices.Contains(providers, "ollama") || slices.Contains(providers, "lmstudio") {
		n.Hosts = append(n.Hosts, endpoint(o.getenv("CODEX_OSS_BASE_URL"), "localhost:11434", "localhost:1234")...)
	}
	if slices.Contains(providers, "amazon-bedrock") {
		n.bedrock(o, "")
	}
	if providers == nil || slices.Contains(providers, "openai") {
		n.Hosts = append(n.Hosts, "api.openai.com", "chatgpt.com", "auth.openai.com")
	}
	return n
}
