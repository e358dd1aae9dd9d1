package agent

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"agentrelay/classify/toolcall"
	"agentrelay/hooks"
)

var codex = Profile{
	Name: "codex", Title: "Codex", Package: "@openai/codex",
	Housekeeping: []string{"chatgpt.com", "*.chatgpt.com", "*.oaistatic.com", "*.sentry.io", "api.github.com"},
	Errands:      []string{"https://github.com/openai/plugins.git"}, // it can get this catalogue from chatgpt.com
	Marker:       "CODEX_THREAD_ID",

	Tools: toolcall.Table{
		"Bash":        {Kind: toolcall.Shell, Argument: "command"},
		"apply_patch": {Kind: toolcall.Patch, Argument: "command"},
		"view_image":  {Kind: toolcall.Read, Argument: "path"},
		`update_plan wait sleep request_user_input request_user_input_async send_message_to_user_async list_agent_models
			spawn_agent wait_agent list_agents send_message followup_task interrupt_agent`: {},
	},
	Dialect:  hooks.NestedPermission,
	HookFile: ".codex/hooks.json",
	Approval: "trust this project in Codex, then approve the new hooks with /hooks: it silently skips any that you have not",

	headless: func(a arguments) bool { return a.has("exec", "e") },
	unattended: func(a arguments, turn Turn) arguments {
		a = slices.Concat(arguments{"exec"}, a.without("exec", "e")).ensure(true, "--json")
		a = a.ensure(turn.SkipPermissions, "--dangerously-bypass-approvals-and-sandbox", "--yolo", "--sandbox", "-s", "--approve-for-me")
		if turn.Resume != "" {
			return append(a, "resume", "--", turn.Resume, turn.Prompt)
		}
		return append(a, "--", turn.Prompt)
	},
	needs:       codexNeeds,
	fileOptions: "-i --image --output-schema",

	events:    []event{{hooks.Start, "SessionStart"}, {hooks.PreTool, "PreToolUse"}, {hooks.PostTool, "PostToolUse"}, {hooks.Stop, "Stop"}},
	attach:    codexAttach,
	lasting:   lasting{handler: Hook.inShell},
	obstacles: codexObstacles,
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
			Private:  under(home, "shell_snapshots"),
			Settings: append(under(home, "config.toml hooks.json .env rules/ plugins/ packages/ .tmp/"), ".codex/"),
			Keys:     append(found(`\benv_key\s*=\s*["']?(\w+)`, config), "OPENAI_API_KEY", "CODEX_API_KEY", "CODEX_ACCESS_TOKEN"),
		},
	}
	n.Nests = !a.has("--dangerously-bypass-approvals-and-sandbox", "--yolo") && a.value("-s", "--sandbox") != "danger-full-access"
	providers := found(`\bmodel_provider\s*=\s*["']?([\w-]+)`, config)
	if a.has("--oss") || slices.Contains(providers, "ollama") || slices.Contains(providers, "lmstudio") {
		n.Hosts = append(n.Hosts, endpoint(o.Getenv("CODEX_OSS_BASE_URL"), "localhost:11434", "localhost:1234")...)
	}
	if slices.Contains(providers, "amazon-bedrock") {
		n.bedrock(o, "")
	}
	if providers == nil || slices.Contains(providers, "openai") {
		n.Hosts = append(n.Hosts, "api.openai.com", "chatgpt.com", "auth.openai.com")
	}
	return n
}

func codexObstacles(o Owner) []string {
	return switchedOff(`(?m)^\s*(features\.)?(codex_)?hooks\s*=\s*false`, "hooks = false", codexHome(o)+"/config.toml")
}

// codexAttach passes the hook in -c options, after the owner's own for the same keys.
func codexAttach(a *attaching) {
	rest, given, at := a.args.take("-c", "--config")
	config := codexOverrides(given)
	config.addHooks(a.Hook)
	converses := a.args.works() && !a.headless(a.args)
	// Its own question about the folder can't be got past, since the answer goes in a read-only file.
	if folder := string(encode(a.Main)); converses && a.Confined && a.Confirm != nil &&
		!strings.Contains(read(codexHome(a.Owner)+"/config.toml")+strings.Join(given, " "), folder) &&
		a.Confirm("Codex asks whether you trust this folder, and can't save the answer from a sandbox. Trust it for this run?") {
		config.extend("projects", "{}", folder+`={trust_level="trusted"}`)
	}

	var options arguments
	for _, override := range config {
		options = append(options, "-c", override)
	}
	a.args = slices.Insert(rest, at, options...)
	// Its shared background server would run the commands, outside of this run.
	if converses && !a.args.has("--no-daemon", "--remote") {
		a.args = slices.Insert(a.args, 0, "--no-daemon")
	}
	a.obstructed(codexObstacles(a.Owner)...)
	if _, disabled, _ := a.args.take("--disable"); slices.Contains(disabled, "hooks") {
		a.obstructed("--disable hooks switches hooks off")
	}
}

// codexOverrides are the values of -c, each KEY=TOML. The last for a key counts.
type codexOverrides []string

// extend adds items to the list or table that a key is given, and returns what that held.
func (c *codexOverrides) extend(key, brackets, items string) (owners string) {
	for _, override := range *c {
		if name, value, _ := strings.Cut(override, "="); strings.TrimSpace(name) == key {
			value = strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(value), brackets[:1]), brackets[1:])
			owners = strings.Trim(value, ", \t\n")
		}
	}
	*c = append(*c, key+"="+brackets[:1]+strings.TrimPrefix(owners+","+items, ",")+brackets[1:])
	return owners
}

// addHooks adds ours. Codex skips a hook unless it is told its place and the hash of its very text.
func (c *codexOverrides) addHooks(h Hook) {
	var trusted []string
	for _, e := range h.events {
		command := encode(h.Command(e.Event))
		owners := c.extend("hooks."+e.name, "[]", fmt.Sprintf(`{hooks=[{type="command",command=%s,timeout=%d}]}`, command, e.timeout()))
		key := strings.ToLower(strings.Join(found(`([A-Z][a-z]*)`, e.name), "_"))
		identity := fmt.Sprintf(`{"event_name":%q,"hooks":[{"async":false,"command":%s,"timeout":%d,"type":"command"}]}`, key, command, e.timeout())
		trusted = append(trusted, fmt.Sprintf(`"/<session-flags>/config.toml:%s:%d:0"={trusted_hash="sha256:%x"}`,
			key, countTables(owners), sha256.Sum256([]byte(identity))))
	}
	c.extend("hooks.state", "{}", strings.Join(trusted, ","))
}

// countTables counts the outermost inline tables in TOML text.
func countTables(text string) (count int) {
	depth := 0
	for _, c := range regexp.MustCompile(`"(\\.|[^"\\])*"|'[^']*'`).ReplaceAllString(text, "") {
		switch c {
		case '{':
			depth++
		case '}':
			if depth--; depth == 0 {
				count++
			}
		}
	}
	return count
}
