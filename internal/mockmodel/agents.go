package mockmodel

import (
	"slices"
	"strings"

	"agentrelay/internal/agent"
	"agentrelay/internal/rig"
)

// An Agent is the recipe for running one real agent against a [Model], and the
// steps that call its tools. Run it only in a test that [rig.Offline] has moved.
type Agent struct {
	Name string

	// In env and args, {url} stands for the model's URL.
	env, args []string
	// home maps files in the home folder to their text.
	home map[string]string

	shell  func(command string) Step
	write  func(path, content string) Step
	reader func(path string) Step
	fetch  func(url string) Step
}

// call returns the step that calls a tool, with arguments given as name, value, name, value.
func call(tool string, arguments ...string) Step {
	step := Step{Tool: tool, Input: map[string]string{}}
	for pair := range slices.Chunk(arguments, 2) {
		step.Input[pair[0]] = pair[1]
	}
	return step
}

// The recipes.
var (
	Claude = Agent{
		Name:   "claude",
		env:    []string{"ANTHROPIC_BASE_URL={url}", "ANTHROPIC_API_KEY=dummy", "DISABLE_AUTOUPDATER=1", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"},
		shell:  func(command string) Step { return call("Bash", "command", command) },
		write:  func(path, content string) Step { return call("Write", "file_path", path, "content", content) },
		reader: func(path string) Step { return call("Read", "file_path", path) },
		fetch:  func(url string) Step { return call("WebFetch", "url", url, "prompt", "Sum it up.") },
	}
	Codex = Agent{
		Name: "codex",
		env:  []string{"OPENAI_API_KEY=dummy"},
		args: []string{
			"-c", `model_provider="mock"`,
			"-c", `model_providers.mock={name="mock",base_url="{url}/v1",env_key="OPENAI_API_KEY",wire_api="responses"}`,
		},
		shell: func(command string) Step { return call("exec_command", "cmd", command) },
		write: func(path, content string) Step {
			lines := "+" + strings.ReplaceAll(strings.TrimSuffix(content, "\n"), "\n", "\n+")
			return Step{Tool: "apply_patch", Freeform: true, Raw: "*** Begin Patch\n*** Add File: " + path + "\n" + lines + "\n*** End Patch\n"}
		},
	}
	Gemini = Agent{
		Name: "gemini",
		env:  []string{"GOOGLE_GEMINI_BASE_URL={url}", "GEMINI_API_KEY=dummy", "GEMINI_CLI_NO_RELAUNCH=true"},
		args: []string{"-m", "gemini-2.5-pro"},
		home: map[string]string{
			".gemini/settings.json": `{"security":{"auth":{"selectedType":"gemini-api-key"}},"privacy":{"usageStatisticsEnabled":false}}`,
		},
		shell:  func(command string) Step { return call("run_shell_command", "command", command) },
		write:  func(path, content string) Step { return call("write_file", "file_path", path, "content", content) },
		reader: func(path string) Step { return call("read_file", "file_path", path) },
		fetch:  func(url string) Step { return call("web_fetch", "prompt", "Sum up "+url) },
	}
	OpenCode = Agent{
		Name: "opencode",
		env: []string{
			`OPENCODE_CONFIG_CONTENT={"provider":{"anthropic":{"options":{"baseURL":"{url}/v1","apiKey":"dummy"}}}}`, "npm_config_offline=true",
			"OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1",
		},
		args:   []string{"-m", "anthropic/claude-sonnet-4-5"},
		shell:  func(command string) Step { return call("bash", "command", command) },
		write:  func(path, content string) Step { return call("write", "filePath", path, "content", content) },
		reader: func(path string) Step { return call("read", "filePath", path) },
		fetch:  func(url string) Step { return call("webfetch", "url", url, "format", "text") },
	}
	Copilot = Agent{
		Name: "copilot",
		env: []string{
			"COPILOT_PROVIDER_BASE_URL={url}", "COPILOT_PROVIDER_TYPE=anthropic", "COPILOT_PROVIDER_API_KEY=dummy",
			"COPILOT_MODEL=claude-sonnet-4.5", "COPILOT_AUTO_UPDATE=false",
		},
		shell:  func(command string) Step { return call("bash", "command", command, "description", "A step") },
		write:  func(path, content string) Step { return call("create", "path", path, "file_text", content) },
		reader: func(path string) Step { return call("view", "path", path) },
		fetch:  func(url string) Step { return call("web_fetch", "url", url) },
	}

	// Agents lists them all.
	Agents = []Agent{Claude, Codex, Gemini, OpenCode, Copilot}
)

// Shell is the step that runs a command.
func (a Agent) Shell(command string) Step { return a.shell(command) }

// Write is the step that creates a file with the agent's file tool. path is absolute.
func (a Agent) Write(path, content string) Step { return a.write(path, content) }

// Read is the step that reads a file, through the shell if there is no tool for it.
func (a Agent) Read(path string) Step {
	if a.reader == nil {
		return a.Shell("cat " + path)
	}
	return a.reader(path)
}

// Fetch is the step that fetches a URL, through the shell if there is no tool for it.
func (a Agent) Fetch(url string) Step {
	if a.fetch == nil {
		return a.Shell("curl " + url)
	}
	return a.fetch(url)
}

// On readies a machine for the agent. It returns the machine with the agent's
// environment, and the command as an owner would name it, with no prompt.
func (a Agent) On(m *rig.Machine, model *Model) (*rig.Machine, []string) {
	m.T.Helper()
	fill := func(words []string) (filled []string) {
		for _, word := range words {
			filled = append(filled, strings.ReplaceAll(word, "{url}", model.URL))
		}
		return filled
	}
	for name, text := range a.home {
		if path := m.Home + "/" + name; !m.Exists(path) {
			m.Write(path, text)
		}
	}
	m = m.OnPath(rig.Need(m.T, "node")).With("TMPDIR=" + m.T.TempDir()).With(fill(a.env)...)
	return m, append([]string{rig.NodeTool(m.T, a.Name)}, fill(a.args)...)
}

// Headless is [Agent.On] with the whole command for one turn that asks no
// permission. more holds further arguments of the owner's.
func (a Agent) Headless(m *rig.Machine, model *Model, more ...string) (*rig.Machine, []string) {
	m.T.Helper()
	m, argv := a.On(m, model)
	return m, agent.Recognize(append(argv, more...)).Unattended(agent.Turn{Prompt: "Do the work.", SkipPermissions: true})
}
