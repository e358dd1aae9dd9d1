package agent

import (
	"cmp"
	_ "embed"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"agentrelay/classify/toolcall"
	"agentrelay/hooks"
)

var opencode = Profile{
	Name: "opencode", Title: "OpenCode", Package: "opencode-ai",
	Housekeeping: []string{"opencode.ai", "*.opencode.ai", "models.dev"},

	Tools: toolcall.Table{
		"bash":                 {Kind: toolcall.Shell, Argument: "command", Dir: "workdir"},
		"read":                 {Kind: toolcall.Read, Argument: "filePath"},
		"grep":                 {Kind: toolcall.Search, Argument: "path", Filter: "include"},
		"write edit multiedit": {Kind: toolcall.Write, Argument: "filePath"},
		"apply_patch patch":    {Kind: toolcall.Patch, Argument: "patchText"},
		"webfetch":             {Kind: toolcall.Fetch, Argument: "url"},
		"glob list websearch codesearch task skill todowrite todoread question plan_enter plan_exit invalid": {},
	},
	StopsAnyway: true,
	Dialect:     hooks.FlatDecision,
	HookFile:    ".opencode/plugins/agentrelay.js",

	headless: func(a arguments) bool { return a.has("run") && !a.has("-i", "--interactive") },
	unattended: func(a arguments, turn Turn) arguments {
		a = slices.Concat(arguments{"run"}, a.without("run")).set("json", "--format").set(turn.Resume, "--session", "-s")
		return append(a.ensure(turn.SkipPermissions, "--auto"), "--", turn.Prompt)
	},
	needs:       opencodeNeeds,
	fileOptions: "-f --file",

	events:  []event{{Event: hooks.Start}, {Event: hooks.PreTool}, {Event: hooks.PostTool}, {Event: hooks.Stop}},
	attach:  opencodeAttach,
	lasting: lasting{file: opencodePlugin},
}

// opencodeProviders are the common ones of its many. Any other needs a baseURL in
// its config, or an entry in network.allow.
var opencodeProviders = []struct{ name, keys, hosts string }{
	{"opencode", "OPENCODE_API_KEY", "opencode.ai"},
	{"anthropic", "ANTHROPIC_API_KEY", "api.anthropic.com"},
	{"openai", "OPENAI_API_KEY", "api.openai.com chatgpt.com auth.openai.com"},
	{"google", "GOOGLE_GENERATIVE_AI_API_KEY GEMINI_API_KEY", "generativelanguage.googleapis.com"},
	{"github-copilot", "", "*.githubcopilot.com"},
	{"openrouter", "OPENROUTER_API_KEY", "openrouter.ai"},
	{"deepseek", "DEEPSEEK_API_KEY", "api.deepseek.com"},
	{"groq", "GROQ_API_KEY", "api.groq.com"},
	{"mistral", "MISTRAL_API_KEY", "api.mistral.ai"},
	{"xai", "XAI_API_KEY", "api.x.ai"},
	{"cerebras", "CEREBRAS_API_KEY", "api.cerebras.ai"},
	{"togetherai", "TOGETHER_API_KEY", "api.together.xyz"},
	{"moonshotai", "MOONSHOT_API_KEY", "api.moonshot.ai"},
	{"zai", "ZHIPU_API_KEY", "api.z.ai"},
}

const opencodeConfigVar = "OPENCODE_CONFIG_CONTENT"

func opencodeSettings(o Owner) string { return o.folder("XDG_CONFIG_HOME", ".config") + "/opencode" }

func opencodeNeeds(a arguments, o Owner) Needs {
	settings, data := opencodeSettings(o), o.folder("XDG_DATA_HOME", ".local/share")+"/opencode"
	n := Needs{Sandbox: Sandbox{
		State:    []string{data, o.folder("XDG_STATE_HOME", ".local/state") + "/opencode"},
		Readable: []string{settings},
		Settings: []string{data + "/bin/", ".opencode/", "opencode.json", "opencode.jsonc"},
		Keys:     []string{opencodeConfigVar},
	}}
	files := under(settings, "config.json opencode.json opencode.jsonc")
	if file := o.Getenv("OPENCODE_CONFIG"); file != "" {
		files, n.Readable = append(files, o.path(file)), append(n.Readable, o.path(file))
	}
	config := o.Getenv(opencodeConfigVar)
	for _, file := range files {
		config += read(file)
	}
	n.Hosts = hostsOf(found(`"baseURL"\s*:\s*"([^"]+)"`, config)...)
	n.Keys = append(n.Keys, found(`"apiKey"\s*:\s*"\{env:(\w+)\}"`, config)...)

	// With a model named, its provider is the one. Otherwise it is any that is set up.
	chosen, _, _ := strings.Cut(a.value("-m", "--model"), "/")
	known := config + read(data+"/auth.json")
	uses := func(name string, keys ...string) bool {
		hasKey := slices.ContainsFunc(keys, func(key string) bool { return o.Getenv(key) != "" })
		return chosen == name || chosen == "" && (hasKey || name == "opencode" || strings.Contains(known, `"`+name+`"`) || strings.Contains(known, `"`+name+`/`))
	}
	for _, p := range opencodeProviders {
		if keys := strings.Fields(p.keys); uses(p.name, keys...) {
			n.Hosts, n.Keys = append(n.Hosts, strings.Fields(p.hosts)...), append(n.Keys, keys...)
		}
	}
	if uses("amazon-bedrock", "AWS_BEARER_TOKEN_BEDROCK") {
		n.bedrock(o, "")
	}
	if uses("google-vertex") {
		n.vertex(o, "", o.Getenv("VERTEX_LOCATION"))
	}
	return n
}

//go:embed opencode.js
var opencodeScript string

func opencodePlugin(h Hook) string {
	var commands object
	for _, e := range h.events {
		commands = commands.with(string(e.Event), encode(h.Command(e.Event)))
	}
	return strings.Replace(opencodeScript, "COMMANDS\n", commands.text(), 1)
}

// opencodeAttach adds a plugin to the config in its environment.
func opencodeAttach(a *attaching) {
	config, err := parseObject([]byte(a.Getenv(opencodeConfigVar)))
	plugins, listErr := config.parseList("plugin")
	if err = cmp.Or(err, listErr); err != nil {
		a.fail(fmt.Errorf("reading %s: %w", opencodeConfigVar, err))
	}
	plugin := url.URL{Scheme: "file", Path: a.write("agentrelay.js", opencodePlugin(a.Hook))}
	a.setenv(opencodeConfigVar, string(encode(config.with("plugin", encode(append(plugins, encode(plugin.String())))))))
	if a.args.has("--pure") || a.isOn("OPENCODE_PURE") {
		a.obstructed("--pure switches plugins off")
	}
	if a.args.has("--attach", "attach") {
		a.obstructed("the server that it attaches to runs the tools")
	}
	if !a.Confined {
		return
	}
	// It exits if it can't create this file in a settings folder, and a sandbox's are read-only.
	const ignored = "node_modules\npackage.json\npackage-lock.json\nbun.lock\n.gitignore\n"
	a.hold(a.Tree+"/.opencode", ".gitignore", ignored, false)
	for _, dir := range []string{opencodeSettings(a.Owner), a.Getenv("HOME") + "/.opencode"} {
		if exists(dir) {
			a.hold(dir, ".gitignore", ignored, false)
		}
	}
}
