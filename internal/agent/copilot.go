package agent

import (
	"cmp"
	"strings"
)

var copilot = Profile{
	Name: "copilot", Title: "Copilot CLI", Package: "@github/copilot",
	Housekeeping: []string{"*.githubcopilot.com", "copilot-telemetry.githubusercontent.com", "*.exp-tas.com"},
	Marker:       "COPILOT_CLI",

	headless: func(a arguments) bool { return a.has("-p", "--prompt") },
	unattended: func(a arguments, turn Turn) arguments {
		a = a.set("json", "--output-format").set(turn.Resume, "--resume", "-r")
		return a.ensure(turn.SkipPermissions, "--yolo", "--allow-all", "--allow-all-tools", "--allow-tool").set(turn.Prompt, "--prompt", "-p")
	},
	needs: copilotNeeds,
}

func copilotHome(o Owner) string { return o.folder("COPILOT_HOME", ".copilot") }

func copilotNeeds(_ arguments, o Owner) Needs {
	home := copilotHome(o)
	n := Needs{Sandbox: Sandbox{
		State: []string{home},
		Settings: append(under(home, "settings.json mcp-config.json lsp-config.json hooks/ installed-plugins/ extensions/ agents/ skills/ pkg/"),
			".github/hooks/", ".github/copilot/", ".github/extensions/", ".claude/", ".mcp.json"),
		Keys: strings.Fields("COPILOT_GITHUB_TOKEN COPILOT_PROVIDER_BASE_URL COPILOT_PROVIDER_API_KEY COPILOT_PROVIDER_BEARER_TOKEN COPILOT_PROVIDER_HEADERS"),
	}}
	if n.Hosts = hostsOf(o.getenv("COPILOT_PROVIDER_BASE_URL")); n.Hosts != nil {
		return n
	}
	n.Hosts = []string{"*.githubcopilot.com", "api.github.com"}
	if host := strings.TrimPrefix(cmp.Or(o.getenv("COPILOT_GH_HOST"), o.getenv("GH_HOST")), "https://"); host != "" && host != "github.com" {
		n.Hosts = append(n.Hosts, "api."+host, "copilot-api."+host)
	}
	if o.getenv("COPILOT_GITHUB_TOKEN") == "" && o.getenv("GH_TOKEN")+o.getenv("GITHUB_TOKEN") != "" {
		n.Advice = []string{"GH_TOKEN and GITHUB_TOKEN may be able to push, so the sandbox withholds them: " +
			"set COPILOT_GITHUB_TOKEN to a token that has only the Copilot Requests permission"}
	}
	return n
}
