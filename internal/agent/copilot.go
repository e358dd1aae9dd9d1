package agent

import (
	"cmp"
	"slices"
	"strings"

	"agentrelay/classify/toolcall"
	"agentrelay/hooks"
)

var copilot = Profile{
	Name: "copilot", Title: "Copilot CLI", Package: "@github/copilot",
	Housekeeping: []string{"*.githubcopilot.com", "copilot-telemetry.githubusercontent.com", "*.exp-tas.com", "api.github.com"},
	Marker:       "COPILOT_CLI",

	Tools: toolcall.Table{
		"bash":        {Kind: toolcall.Shell, Argument: "command"},
		"view":        {Kind: toolcall.Read, Argument: "path"},
		"grep rg":     {Kind: toolcall.Search, Argument: "paths path", Filter: "glob"},
		"create edit": {Kind: toolcall.Write, Argument: "path"},
		"apply_patch": {Kind: toolcall.Patch, Argument: "input patch"},
		"web_fetch":   {Kind: toolcall.Fetch, Argument: "url"},
		`glob read_bash stop_bash list_bash skill sql session_store_sql task task_complete read_agent write_agent list_agents ask_user
			report_intent update_todo semantic_code_search fetch_copilot_cli_documentation web_search`: {},
	},
	Dialect:  hooks.FlatPermission,
	HookFile: ".github/hooks/agentrelay.json",
	Approval: "trust this folder in Copilot CLI, which runs no repository's hooks until then; --yolo is not enough",

	headless: func(a arguments) bool { return a.has("-p", "--prompt") },
	unattended: func(a arguments, turn Turn) arguments {
		a = a.set("json", "--output-format").set(turn.Resume, "--resume", "-r")
		return a.ensure(turn.SkipPermissions, "--yolo", "--allow-all", "--allow-all-tools", "--allow-tool").set(turn.Prompt, "--prompt", "-p")
	},
	needs:       copilotNeeds,
	fileOptions: "--plugin-dir --additional-mcp-config --attachment",

	events: []event{
		{hooks.Start, "sessionStart"}, {hooks.PreTool, "preToolUse"},
		{hooks.PostTool, "postToolUse"}, {hooks.PostTool, "postToolUseFailure"}, {hooks.Stop, "agentStop"},
	},
	attach:    copilotAttach,
	lasting:   lasting{file: copilotHooks},
	obstacles: copilotObstacles,
}

func copilotHome(o Owner) string { return o.folder("COPILOT_HOME", ".copilot") }

func copilotNeeds(_ arguments, o Owner) Needs {
	home := copilotHome(o)
	settings := under(home, "settings.json mcp-config.json lsp-config.json hooks/ installed-plugins/ extensions/ agents/ skills/ pkg/")
	// It does not start unless it can replace config.json, which lists plugins and can
	// hold hooks. So its folder is a throwaway one, and only the sessions last.
	n := Needs{Sandbox: Sandbox{
		Private:  []string{home},
		State:    under(home, "session-state logs"),
		Copies:   under(home, "config.json permissions-config.json"),
		Readable: append(under(home, "copilot-instructions.md instructions mcp-oauth-config"), settings...),
		Settings: append(settings, ".github/hooks/", ".github/copilot/", ".github/extensions/", ".claude/", ".mcp.json"),
		Keys:     strings.Fields("COPILOT_GITHUB_TOKEN COPILOT_PROVIDER_BASE_URL COPILOT_PROVIDER_API_KEY COPILOT_PROVIDER_BEARER_TOKEN COPILOT_PROVIDER_HEADERS"),
	}}
	if n.Hosts = hostsOf(o.Getenv("COPILOT_PROVIDER_BASE_URL")); n.Hosts != nil {
		return n
	}
	n.Hosts = []string{"*.githubcopilot.com", "api.github.com"}
	if host := strings.TrimPrefix(cmp.Or(o.Getenv("COPILOT_GH_HOST"), o.Getenv("GH_HOST")), "https://"); host != "" && host != "github.com" {
		n.Hosts = append(n.Hosts, "api."+host, "copilot-api."+host)
	}
	if o.Getenv("COPILOT_GITHUB_TOKEN") == "" && o.Getenv("GH_TOKEN")+o.Getenv("GITHUB_TOKEN") != "" {
		n.Advice = []string{"GH_TOKEN and GITHUB_TOKEN may be able to push, so the sandbox withholds them: " +
			"set COPILOT_GITHUB_TOKEN to a token that has only the Copilot Requests permission"}
	}
	return n
}

func copilotObstacles(o Owner) []string {
	return allHooksDisabled(append(under(o.path(".github/copilot"), "settings.json settings.local.json"), copilotHome(o)+"/settings.json")...)
}

func copilotHooks(h Hook) string {
	var events object
	for _, e := range h.events {
		entry := object{{"type", encode("command")}, {"bash", encode(h.Command(e.Event))}, {"timeoutSec", encode(e.timeout())}}
		events = events.with(e.name, encode([]object{entry}))
	}
	return object{{"version", encode(1)}, {"hooks", encode(events)}}.text()
}

// copilotAttach makes the run's folder a plugin.
func copilotAttach(a *attaching) {
	a.write("plugin.json", `{"name":"agentrelay","hooks":"hooks.json"}`+"\n")
	a.write("hooks.json", copilotHooks(a.Hook))
	a.args = slices.Concat(arguments{"--plugin-dir", a.Folder}, a.args)
	a.obstructed(copilotObstacles(a.Owner)...)
}
