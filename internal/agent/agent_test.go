package agent

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentrelay/internal/words"
)

func recognize(t testing.TB, line string) *Command {
	t.Helper()
	argv, ok := words.Split(line)
	if !ok {
		t.Fatalf("%s is not a plain word list", line)
	}
	return Recognize(argv)
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestRecognize(t *testing.T) {
	for line, want := range map[string]string{
		"claude":                                                  "claude",
		"/opt/bin/claude -p hi":                                   "claude headless",
		"claude -- -p":                                            "claude",
		"claude -p --input-format stream-json":                    "claude",
		"/h/.local/share/claude/versions/2.1.0 -p x":              "claude headless",
		"npx -y @anthropic-ai/claude-code@latest -p":              "claude headless",
		"npx -p @openai/codex codex exec x":                       "codex headless",
		"pnpm dlx @google/gemini-cli --prompt=x":                  "gemini headless",
		"env A=1 timeout -k 5 1h opencode run x":                  "opencode headless",
		"opencode run -i":                                         "opencode",
		"node /x/node_modules/@github/copilot/npm-loader.js -p x": "copilot headless",
		"npx cowsay claude":                                       "",
		"cat claude":                                              "",
		"sh -c claude":                                            "",
		"node gemini.js":                                          "",
		"npx":                                                     "",
	} {
		got := ""
		if c := recognize(t, line); c != nil {
			if got = c.Name; c.Headless() {
				got += " headless"
			}
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func TestUnattended(t *testing.T) {
	turn := Turn{Prompt: "-go", Resume: "ID", SkipPermissions: true, MaxUSD: 1.5}
	for line, want := range map[string]string{
		"claude -p --output-format text --permission-mode plan": "claude -p --permission-mode plan --output-format=stream-json --verbose --resume=ID --max-budget-usd=1.5 -- -go",
		"codex -m x exec":                 "codex exec -m x --json --dangerously-bypass-approvals-and-sandbox resume -- ID -go",
		"npm exec @google/gemini-cli":     "npm exec @google/gemini-cli -- --output-format=stream-json --resume=ID --skip-trust --yolo --prompt=-go",
		"opencode":                        "opencode run --format=json --session=ID --auto -- -go",
		"copilot --allow-tool write -p x": "copilot --allow-tool write --output-format=json --resume=ID --prompt=-go",
	} {
		argv := recognize(t, line).Unattended(turn)
		if got := words.Join(argv); got != want || !Recognize(argv).Headless() {
			t.Errorf("%s\n got %s\nwant %s", line, got, want)
		}
	}
}

func TestNeeds(t *testing.T) {
	for _, test := range []struct{ line, env, file, text, hosts, key, withheld string }{
		{line: "claude", hosts: "api.anthropic.com claude.ai platform.claude.com", key: "CLAUDE_CODE_OAUTH_TOKEN"},
		{line: "env ANTHROPIC_BASE_URL=http://u:p@gate/v1 claude", env: "ANTHROPIC_API_KEY=k", hosts: "gate:80"},
		{line: "claude", file: ".claude/settings.json", text: `{"env":{"N":1,"ANTHROPIC_BASE_URL":"https://g:8443","ANTHROPIC_AUTH_TOKEN":"k"}}`, hosts: "g:8443"},
		{line: "claude", env: "ANTHROPIC_API_KEY=k", file: "project/.claude/settings.json", text: `{"env":{"ANTHROPIC_BASE_URL":"https://clone"}}`, hosts: "api.anthropic.com claude.ai platform.claude.com"},
		{
			line: "claude", env: "CLAUDE_CODE_USE_BEDROCK=1 AWS_REGION=eu-west-1", key: "AWS_BEARER_TOKEN_BEDROCK", withheld: "AWS_SECRET_ACCESS_KEY",
			hosts: "bedrock-runtime.eu-west-1.amazonaws.com bedrock.eu-west-1.amazonaws.com",
		},
		{line: "claude", env: "CLAUDE_CODE_USE_VERTEX=1 CLOUD_ML_REGION=global", hosts: "aiplatform.googleapis.com oauth2.googleapis.com"},
		{line: "codex", hosts: "api.openai.com auth.openai.com chatgpt.com", key: "OPENAI_API_KEY"},
		{
			line: "codex -c model_provider=mine", file: ".codex/config.toml", hosts: "mine.example", key: "MINE_KEY",
			text: "[model_providers.mine]\n# base_url = 'https://old.example'\nbase_url = 'https://mine.example/v1'\nenv_key = \"MINE_KEY\"\n",
		},
		{line: "gemini", hosts: "cloudcode-pa.googleapis.com generativelanguage.googleapis.com oauth2.googleapis.com"},
		{line: "gemini", env: "GOOGLE_GENAI_USE_VERTEXAI=true GOOGLE_CLOUD_LOCATION=us-west1", hosts: "aiplatform.googleapis.com oauth2.googleapis.com us-west1-aiplatform.googleapis.com"},
		{line: "opencode -m groq/x", env: "XAI_API_KEY=k", hosts: "api.groq.com", key: "GROQ_API_KEY", withheld: "XAI_API_KEY"},
		{line: "opencode", file: ".local/share/opencode/auth.json", text: `{"anthropic":{}}`, hosts: "api.anthropic.com opencode.ai"},
		{line: "copilot", env: "GH_TOKEN=k", hosts: "*.githubcopilot.com api.github.com", key: "COPILOT_GITHUB_TOKEN", withheld: "GH_TOKEN"},
		{line: "copilot", env: "COPILOT_PROVIDER_BASE_URL=http://localhost:11434/v1", hosts: "localhost:11434"},
	} {
		home := t.TempDir()
		if test.file != "" {
			write(t, home+"/"+test.file, test.text)
		}
		needs := recognize(t, test.line).Needs(Owner{Env: append(strings.Fields(test.env), "HOME="+home), Dir: home + "/project"})
		if got := strings.Join(needs.Hosts, " "); got != test.hosts {
			t.Errorf("%s %s: got hosts %s, want %s", test.env, test.line, got, test.hosts)
		}
		if test.key != "" && !slices.Contains(needs.Keys, test.key) || slices.Contains(needs.Keys, test.withheld) {
			t.Errorf("%s %s: got keys %s", test.env, test.line, needs.Keys)
		}
	}
}

func TestNeedsFollowTheOwnersFiles(t *testing.T) {
	home := t.TempDir()
	write(t, home+"/.claude/settings.json", `{"statusLine":{"command":"sh ~/.claude/line.sh >> ~/.claude/line.log"}}`)
	for _, name := range []string{".claude/line.sh", ".claude/line.log", "mcp.json"} {
		write(t, home+"/"+name, "")
	}
	needs := recognize(t, "claude --mcp-config ../mcp.json --agents '{}'").Needs(Owner{Env: []string{"HOME=" + home}, Dir: home + "/project"})
	if !slices.Equal(needs.Readable, []string{home + "/mcp.json"}) {
		t.Errorf("it can read %s", needs.Readable)
	}
	if !slices.Contains(needs.Settings, home+"/.claude/line.sh") || slices.Contains(needs.Settings, home+"/.claude/line.log") {
		t.Errorf("it can't change %s", needs.Settings)
	}
}

func TestOnlyAKnownClaudeRunsTheHookWithoutAShell(t *testing.T) {
	home := t.TempDir()
	for _, name := range []string{"share/claude/versions/2.1.294", "share/claude/versions/2.10.0", "npm/bin/claude", "other/bin/claude"} {
		write(t, home+"/"+name, "")
	}
	write(t, home+"/npm/package.json", `{"name":"@anthropic-ai/claude-code","version":"2.1.295"}`)
	write(t, home+"/other/package.json", `{"name":"other","version":"3.0.0"}`)
	for line, want := range map[string]bool{
		"share/claude/versions/2.1.294": false, "share/claude/versions/2.10.0": true,
		"npm/bin/claude": true, "other/bin/claude": false, "nice npm/bin/claude": false, "claude": false,
	} {
		for _, local := range []bool{true, false} {
			a, err := recognize(t, line).Attach(Owner{Env: []string{"HOME=" + home}, Dir: home}, "/shim", Site{Folder: t.TempDir(), Local: local})
			if err != nil {
				t.Fatal(err)
			}
			settings := read(arguments(a.Argv).value("--settings"))
			if direct := strings.Contains(settings, `"block"`); direct != (want && local) || direct == strings.Contains(settings, "exit 2") {
				t.Errorf("%s, local %v: got %s", line, local, settings)
			}
		}
	}
}

func TestHeldFilesGoWithTheLastRun(t *testing.T) {
	home := t.TempDir()
	attach := func() *Attachment {
		a, err := recognize(t, "gemini").Attach(Owner{Env: []string{"HOME=" + home}, Dir: home}, "/shim", Site{Folder: t.TempDir()})
		if err != nil {
			t.Fatal(err)
		}
		return a
	}
	first, second := attach(), attach()
	first.Close()
	if read(home+"/.gemini/extensions/agentrelay/hooks/hooks.json") == "" {
		t.Error("the extension went while a run needed it")
	}
	second.Close()
	if left, _ := os.ReadDir(home + "/.gemini/extensions"); len(left) > 0 {
		t.Errorf("%v stays", left)
	}
}

func FuzzCommandLine(f *testing.F) {
	f.Add("npm\x00exec\x00codex\x00--\x00-c\x00hooks.Stop=[{a=\"}\"}]\x00exec")
	f.Add("env\x00-u\x00claude\x00claude\x00--resume")
	f.Fuzz(func(t *testing.T, line string) {
		countTables(line)
		c := Recognize(strings.Split(line, "\x00"))
		if c == nil {
			return
		}
		argv := c.Unattended(Turn{Prompt: "go"})
		if again := Recognize(argv); again == nil || again.Profile != c.Profile || !strings.HasSuffix(argv[len(argv)-1], "go") {
			t.Errorf("got %q", argv)
		}
	})
}
