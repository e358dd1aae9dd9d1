package judge_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"agentrelay/internal/config"
	"agentrelay/internal/judge"
	"agentrelay/internal/state"
	"agentrelay/internal/trust"
)

const casesDir = "../../testdata/cases"

// A fixture is the home folder and workspace that workspace.sh builds.
type fixture struct {
	testing.TB
	home, tree string
	env        []string
}

func newFixture(tb testing.TB) *fixture {
	tb.Helper()
	temp, err := filepath.EvalSymlinks(tb.TempDir())
	if err != nil {
		tb.Fatal(err)
	}
	script, err := filepath.Abs(casesDir + "/workspace.sh")
	if err != nil {
		tb.Fatal(err)
	}
	f := &fixture{TB: tb, home: temp, tree: temp}
	f.env = []string{"HOME=" + f.home, "USER=dev", "PATH=/usr/local/bin:/usr/bin:/bin", "GIT_CONFIG_NOSYSTEM=1"}
	f.sh("sh '" + script + "' .")
	f.tree += "/project"
	return f
}

// sh runs a script in the workspace. It is never given a case.
func (f *fixture) sh(script string) string {
	f.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = f.tree, f.env
	out, err := cmd.CombinedOutput()
	if err != nil {
		f.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

// record trusts a config, or with "" the workspace's own.
func (f *fixture) record(configText string) *trust.Record {
	f.Helper()
	if configText == "" {
		text, err := os.ReadFile(filepath.Join(f.tree, config.File))
		if err != nil {
			f.Fatal(err)
		}
		configText = string(text)
	}
	cfg, err := config.Parse([]byte(configText))
	if err != nil {
		f.Fatal(err)
	}
	git, err := exec.LookPath("git")
	if err != nil {
		f.Fatal(err)
	}
	return &trust.Record{
		Config: cfg, Main: f.tree, CommonDir: f.tree + "/.git", Home: f.home, Git: git, Env: f.env,
		State: state.Dir(f.home + "/.local/state/agentrelay/project-0123456789ab"),
	}
}

// request returns a command in the workspace, with /home/dev for the home folder.
func (f *fixture) request(cmd string) judge.Request {
	return judge.Request{Script: strings.ReplaceAll(cmd, "/home/dev", f.home), Dir: f.tree, Env: f.env}
}
