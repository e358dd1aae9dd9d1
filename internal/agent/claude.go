package agent

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"agentrelay/classify/toolcall"
	"agentrelay/hooks"
)

var claude = Profile{
	Name: "claude", Title: "Claude Code", Package: "@anthropic-ai/claude-code",
	Housekeeping: []string{"*.anthropic.com", "*.claude.ai", "*.claude.com", "*.datadoghq.com", "*.sentry.io", "*.statsig.com", "*.growthbook.io"},
	Errands:      []string{"xdg-mime"},
	Marker:       "CLAUDECODE",

	// Copilot CLI runs Claude Code's hooks too, with these names and its own arguments.
	Tools: toolcall.Table{
		"Bash":                              {Kind: toolcall.Shell, Argument: "command"},
		"Read NotebookRead":                 {Kind: toolcall.Read, Argument: "file_path notebook_path path"},
		"Grep":                              {Kind: toolcall.Search, Argument: "path paths", Filter: "glob"},
		"Write Edit MultiEdit NotebookEdit": {Kind: toolcall.Write, Argument: "file_path notebook_path path"},
		"WebFetch":                          {Kind: toolcall.Fetch, Argument: "url"},
		`Glob LS WebSearch Agent Task TaskCreate TaskGet TaskList TaskUpdate TaskOutput TaskStop TodoWrite Skill ToolSearch AskUserQuestion
			EnterPlanMode ExitPlanMode ListAgents SendMessage ScheduleWakeup ReportFindings StructuredOutput`: {},
	},
	Dialect:  hooks.NestedPermission,
	HookFile: ".claude/settings.local.json",

	// Editors hold their conversations through a stream on stdin.
	headless: func(a arguments) bool { return a.has("-p", "--print") && a.value("--input-format") != "stream-json" },
	unattended: func(a arguments, turn Turn) arguments {
		a = a.ensure(true, "--print", "-p").set("stream-json", "--output-format").ensure(true, "--verbose").set(turn.Resume, "--resume", "-r")
		if turn.MaxUSD > 0 && !a.has("--max-budget-usd") {
			a = a.set(strconv.FormatFloat(turn.MaxUSD, 'f', -1, 64), "--max-budget-usd")
		}
		return append(a.ensure(turn.SkipPermissions, "--dangerously-skip-permissions", "--permission-mode"), "--", turn.Prompt)
	},
	needs:       claudeNeeds,
	fileOptions: "--mcp-config --plugin-dir --agents --system-prompt-file --append-system-prompt-file",

	events:  []event{{hooks.Start, "SessionStart"}, {hooks.PreTool, "PreToolUse"}, {hooks.PostBatch, "PostToolBatch"}, {hooks.Stop, "Stop"}},
	attach:  claudeAttach,
	lasting: lasting{handler: Hook.inShell},
	obstacles: func(o Owner) []string {
		return append(allHooksDisabled(claudeSettingsFiles(o, o.Dir)...), claudeOverruled(o)...)
	},
}

// claudeManagedSettings is an administrator's file, which no flag overrides.
const claudeManagedSettings = "/etc/claude-code/managed-settings.json"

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
		State:   []string{home},
		Copies:  []string{o.folder("CLAUDE_CONFIG_DIR", "") + "/.claude.json"},
		Private: under(home, "shell-snapshots session-env rm-guard"),
		Settings: append(under(home, "settings.json settings.local.json hooks/ plugins/ agents/ commands/ skills/ local/"),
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
	n.Nests = claudeSandboxes(a, o)
	switch {
	case o.isOn("CLAUDE_CODE_USE_BEDROCK"):
		n.bedrock(o, o.Getenv("ANTHROPIC_BEDROCK_BASE_URL"))
	case o.isOn("CLAUDE_CODE_USE_VERTEX"):
		n.vertex(o, o.Getenv("ANTHROPIC_VERTEX_BASE_URL"), cmp.Or(o.Getenv("CLOUD_ML_REGION"), "us-east5"))
	case o.isOn("CLAUDE_CODE_USE_FOUNDRY"):
		n.Hosts = endpoint(o.Getenv("ANTHROPIC_FOUNDRY_BASE_URL"), o.Getenv("ANTHROPIC_FOUNDRY_RESOURCE")+".services.ai.azure.com")
		n.Keys = append(n.Keys, "ANTHROPIC_FOUNDRY_API_KEY")
	default:
		n.Hosts = endpoint(o.Getenv("ANTHROPIC_BASE_URL"), "api.anthropic.com")
		if o.Getenv("ANTHROPIC_BASE_URL") == "" || o.Getenv("ANTHROPIC_API_KEY")+o.Getenv("ANTHROPIC_AUTH_TOKEN") == "" {
			n.Hosts = append(n.Hosts, "api.anthropic.com", "platform.claude.com", "claude.ai") // for a login
		}
	}
	return n
}

// claudeSandboxes reports whether any of its settings make it run commands in bubblewrap.
func claudeSandboxes(a arguments, o Owner) bool {
	texts := append(readAll(claudeSettingsFiles(o, o.Dir)), claudeFlagSettings(a, o), read(claudeManagedSettings))
	return o.isOn("CLAUDE_CODE_SUBPROCESS_ENV_SCRUB") || slices.ContainsFunc(texts, func(text string) bool {
		var settings struct{ Sandbox struct{ Enabled bool } }
		return json.Unmarshal([]byte(text), &settings) == nil && settings.Sandbox.Enabled
	})
}

func claudeSettingsFiles(o Owner, tree string) []string {
	return append(under(tree+"/.claude", "settings.json settings.local.json"), claudeHome(o)+"/settings.json")
}

// claudeAttach passes the hook in --settings. Only the last of those counts, so the
// owner's is merged in.
func claudeAttach(a *attaching) {
	given := claudeFlagSettings(a.args, a.Owner)
	if file := a.args.value("--settings"); file != "" && given == "" {
		a.fail(fmt.Errorf("--settings names %s, which is missing or empty", file))
	}
	how := Hook.inShell
	if slices.Compare(a.version(), claudeBlocksOnFailure) >= 0 {
		how = claudeWithoutShell
	}
	settings, err := parseObject([]byte(given))
	if err == nil {
		settings, err = settings.withHooks(a.groups(how))
	}
	if err != nil {
		a.fail(fmt.Errorf("reading --settings: %w", err))
	}

	// disableAllHooks is overridden, unless that would wake hooks that the owner put to sleep.
	files := claudeSettingsFiles(a.Owner, a.Tree)
	off, flag := allHooksDisabled(files...), string(settings.get("disableAllHooks"))
	if flag == "true" {
		off = append(off, "--settings sets disableAllHooks")
	}
	if off != nil && flag != "false" && slices.ContainsFunc(append(readAll(files), given), claudeHasOwnHooks) {
		a.obstructed(off...)
	} else {
		settings = settings.with("disableAllHooks", encode(false))
	}
	for _, flag := range []string{"--bare", "--safe-mode"} {
		if a.args.has(flag) {
			a.obstructed(flag + " switches hooks off")
		}
	}
	a.obstructed(claudeOverruled(a.Owner)...)
	claudeSkipShellShim(a)
	rest, _, _ := a.args.take("--settings")
	a.args = slices.Concat(arguments{"--settings", a.write("settings.json", settings.text())}, rest)
}

// claudeOverruled returns the obstacles that no settings of ours can lift.
func claudeOverruled(o Owner) []string {
	obstacles := switchedOff(`"(allowManagedHooksOnly|disableAllHooks)"\s*:\s*true`, "a limit on hooks", claudeManagedSettings)
	for _, name := range []string{"CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"} {
		if o.isOn(name) {
			obstacles = append(obstacles, name+" switches hooks off")
		}
	}
	return obstacles
}

// claudeSkipShellShim has commands start in the owner's shell itself. The hook judges
// each, and the exec watch the shell's arguments, so the shim would be a third look.
func claudeSkipShellShim(a *attaching) {
	const choice = "CLAUDE_CODE_SHELL"
	shell := a.Getenv("SHELL")
	if name := filepath.Base(shell); (name == "bash" || name == "zsh") && a.Local && a.Obstacles == nil && a.Getenv(choice) == "" {
		a.WatchedEnv = append(a.WatchedEnv, choice+"="+shell)
	}
}

// claudeBlocksOnFailure is the first version that can refuse a call whose hook fails.
// Before it, that takes a shell.
var claudeBlocksOnFailure = []int{2, 1, 295}

// claudeWithoutShell saves a process at each event.
func claudeWithoutShell(h Hook, e event) handler {
	run := handler{Command: h.Shim, Args: h.arguments(e.Event), Timeout: e.timeout()}
	if e.Event == hooks.PreTool {
		run.OnFailure = "block"
	}
	return run
}

func claudeHasOwnHooks(text string) bool {
	settings, _ := parseObject([]byte(text))
	settings, _ = settings.withHooks(nil)
	events, _ := parseObject(settings.get("hooks"))
	return len(events) > 0
}
