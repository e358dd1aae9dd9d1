package agent

import (
	"slices"
	"strings"

	"agentrelay/classify/toolcall"
	"agentrelay/hooks"
)

var gemini = Profile{
	Name: "gemini", Title: "Gemini CLI", Package: "@google/gemini-cli",
	Housekeeping: []string{"play.googleapis.com"},
	Marker:       "GEMINI_CLI",

	Tools: toolcall.Table{
		"run_shell_command":               {Kind: toolcall.Shell, Argument: "command", Dir: "dir_path"},
		"read_file":                       {Kind: toolcall.Read, Argument: "file_path absolute_path"},
		"read_many_files":                 {Kind: toolcall.Search, Argument: "include paths"},
		"grep_search search_file_content": {Kind: toolcall.Search, Argument: "dir_path", Filter: "include_pattern"},
		"write_file replace":              {Kind: toolcall.Write, Argument: "file_path"},
		"web_fetch":                       {Kind: toolcall.Fetch, Argument: "prompt url"},
		`glob list_directory google_web_search write_todos update_topic enter_plan_mode exit_plan_mode invoke_agent activate_skill
			ask_user complete_task list_background_processes read_background_output`: {},
	},
	Dialect:  hooks.FlatDecision,
	HookFile: ".gemini/settings.json",
	Approval: "trust this folder in Gemini CLI, which runs no project's hooks until then; --skip-trust is not enough",

	headless: func(a arguments) bool { return a.has("-p", "--prompt") },
	unattended: func(a arguments, turn Turn) arguments {
		a = a.set("stream-json", "--output-format", "-o").set(turn.Resume, "--resume", "-r").ensure(true, "--skip-trust")
		return a.ensure(turn.SkipPermissions, "--yolo", "-y", "--approval-mode").set(turn.Prompt, "--prompt", "-p")
	},
	needs:       geminiNeeds,
	fileOptions: "--policy --admin-policy --session-file",

	events:    []event{{hooks.Start, "SessionStart"}, {hooks.PreTool, "BeforeTool"}, {hooks.PostTool, "AfterTool"}, {hooks.Stop, "AfterAgent"}},
	attach:    geminiAttach,
	lasting:   lasting{handler: geminiHandler},
	obstacles: geminiObstacles,
}

// geminiHandler has its timeout in milliseconds.
func geminiHandler(h Hook, e event) handler {
	return handler{Command: h.Command(e.Event), Timeout: e.timeout() * 1000}
}

func geminiHome(o Owner) string { return o.folder("GEMINI_CLI_HOME", "") + "/.gemini" }

func geminiNeeds(_ arguments, o Owner) Needs {
	home := geminiHome(o)
	n := Needs{Sandbox: Sandbox{
		State:    []string{home},
		Settings: append(under(home, "settings.json .env extensions/ commands/ policies/ agents/ skills/ hooks/"), ".gemini/"),
		Keys:     strings.Fields("GEMINI_API_KEY GOOGLE_API_KEY GOOGLE_GEMINI_BASE_URL GEMINI_CLI_CUSTOM_HEADERS"),
	}}
	login := strings.Join(found(`"selectedType"\s*:\s*"([^"]*)"`, read(home+"/settings.json")), "")
	if login == "vertex-ai" || o.isOn("GOOGLE_GENAI_USE_VERTEXAI") {
		n.vertex(o, o.Getenv("GOOGLE_VERTEX_BASE_URL"), o.Getenv("GOOGLE_CLOUD_LOCATION"))
		return n
	}
	n.Hosts = endpoint(o.Getenv("GOOGLE_GEMINI_BASE_URL"), "generativelanguage.googleapis.com")
	if login != "gemini-api-key" {
		n.Hosts = append(n.Hosts, endpoint(o.Getenv("CODE_ASSIST_ENDPOINT"), "cloudcode-pa.googleapis.com")...)
		n.Hosts = append(n.Hosts, "oauth2.googleapis.com")
	}
	return n
}

func geminiObstacles(o Owner) []string {
	return switchedOff(`"hooksConfig"\s*:\s*\{[^{}]*"enabled"\s*:\s*false`, "hooksConfig.enabled to false",
		geminiHome(o)+"/settings.json", o.path(".gemini/settings.json"))
}

// geminiAttach holds an extension in Gemini CLI's own folder, since no flag or
// variable can name one. Every session loads it, so it acts only where a variable
// names the shim. Gemini CLI never strips a variable with this prefix.
func geminiAttach(a *attaching) {
	const name, shimVar = "agentrelay", "GEMINI_CLI_AGENTRELAY_SHIM"
	// Gemini CLI expands ${NAME:-} and $NAME itself, with no care for quotes, but not this form.
	const shim = `"${` + shimVar + `%/}"`
	extension, _ := object{}.withHooks(a.groups(func(h Hook, e event) handler { // empty settings take any
		run := geminiHandler(h, e)
		run.Command = "[ -z " + shim + " ] || " + h.command(shim, e.Event)
		return run
	}))
	folder := geminiHome(a.Owner) + "/extensions/" + name
	a.hold(folder, "gemini-extension.json", `{"name":"`+name+`","version":"1.0.0"}`+"\n", true)
	a.hold(folder, "hooks/hooks.json", extension.text(), true)
	a.setenv(shimVar, a.Shim)
	if _, chosen, _ := a.args.take("-e", "--extensions"); chosen != nil && !slices.Contains(chosen, name) {
		a.args = a.args.add("--extensions=" + name)
	}
	a.obstructed(geminiObstacles(a.Owner)...)
	a.obstructed(switchedOff(`"allowedExtensions"\s*:\s*\[\s*"`, "security.allowedExtensions", geminiHome(a.Owner)+"/settings.json")...)
	if a.args.has("-s", "--sandbox") || a.Getenv("GEMINI_SANDBOX") != "" && a.Getenv("GEMINI_SANDBOX") != "false" {
		a.obstructed("its container sandbox hides AgentRelay from its hooks")
	}
}
