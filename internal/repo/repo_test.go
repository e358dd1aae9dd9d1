package repo_test

import (
	"encoding/json"
	"strings"
	"testing"

	"agentrelay/internal/repo"
	"agentrelay/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// spy leaves a mark when it runs, and passes a filter's input through.
const spy = "#!/bin/sh\necho ran >>\"$HOME/ran\"\ncase $1 in filter) cat ;; *) exit 1 ;; esac\n"

const (
	attributes = "echo '* filter=x diff=x' >.git/info/attributes;"
	nested     = "git init -q in; cd in; echo 1 >README.md; git add -A; git commit -qm In; (cd ..; git add in 2>&1; git commit -qm In);" +
		`printf '[submodule "in"]\npath = in\nignore = none\n' >../.gitmodules;`
)

func TestPlantedProgramsNeverRun(t *testing.T) {
	t.Parallel()
	commands := [][]string{
		{"status"}, {"status", "--ignore-submodules=none"}, {"diff", "HEAD"}, {"add", "-A"}, {"commit", "-m", "x"}, {"log", "-p"}, {"reset", "--keep", "HEAD^"},
		{"worktree", "add", "../there"}, {"cat-file", "-p", strings.Repeat("1", 40)},
	}
	for name, plant := range map[string]string{
		"hooks":            "for h in pre-commit post-index-change reference-transaction post-checkout; do cp ~/spy .git/hooks/$h; done",
		"hooksPath":        "mkdir ~/h; cp ~/spy ~/h/post-index-change; git config core.hooksPath ~/h",
		"fsmonitor":        "git config core.fsmonitor ~/spy",
		"filter":           attributes + "git config filter.x.clean '~/spy filter'; git config filter.x.smudge '~/spy filter'",
		"nameless filter":  "echo '* filter=' >.git/info/attributes; git config filter..clean '~/spy filter'",
		"global filter":    attributes + "git config --global filter.x.clean '~/spy filter'",
		"included filter":  attributes + "git config --file ../more filter.x.clean '~/spy filter'",
		"worktree config":  attributes + "git config extensions.worktreeConfig true; git config --worktree filter.x.clean '~/spy filter'",
		"diff drivers":     attributes + "git config diff.x.textconv ~/spy; git config diff.external ~/spy",
		"signing":          "git config commit.gpgSign true; git config gpg.program ~/spy",
		"lazy fetch":       "git config remote.origin.promisor true; git config remote.origin.uploadpack ~/spy; git config protocol.file.allow always",
		"nested filter":    nested + attributes + "git config filter.x.clean '~/spy filter'; echo 2 >README.md",
		"nested fsmonitor": nested + "git config core.fsmonitor ~/spy",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := rig.New(t)
			m.Write("../spy", spy)
			m.Git("config", "include.path", "~/more")
			r := m.Repo()
			m.Sh("set -e; echo changed >README.md;" + plant).OK()
			for _, args := range commands {
				if _, err := r.Output(t.Context(), args...); (err != nil) != (args[0] == "cat-file") || m.Exists("../ran") {
					t.Fatalf("git %s: error %v, program ran: %v", args, err, m.Exists("../ran"))
				}
			}
			m.Write("another", "to commit\n")
			for _, args := range commands {
				m.Exec(append([]string{"git"}, args...)...)
			}
			if !m.Exists("../ran") {
				t.Error("plain git does not run the program either, so this proves nothing")
			}
		})
	}
}

func TestTrustedFilterIsHeldToItsValue(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Sh("echo '*.up filter=up' >.gitattributes; echo x >a.up; git config filter.up.clean 'tr a-z A-Z'").OK()
	r, want := m.Repo(), m.Git("hash-object", "a.up")
	for _, value := range []string{"tr a-z A-Z", "rev; echo", ""} {
		m.Git("config", "filter.up.clean", value)
		if got, err := r.Line(t.Context(), "hash-object", "a.up"); got != want {
			t.Errorf("with %q: got %s, %v; want %s", value, got, err, want)
		}
	}
	m.Sh("echo '* filter=new' >.gitattributes; git config filter.new.clean rev; git config filter.new.required true").OK()
	if _, err := r.Output(t.Context(), "add", "a.up"); err == nil || !strings.Contains(err.Error(), "agentrelay trust") {
		t.Errorf("got %v, want the advice to trust a required filter", err)
	}
}

func TestFoldersArePinned(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	r, want := m.Repo(), m.Git("ls-files")
	r.Env = m.With("GIT_DIR="+m.Remote, "GIT_INDEX_FILE=/nonexistent", "GIT_CONFIG_PARAMETERS=broken").Env
	m.Git("config", "core.worktree", m.Home)
	if got, err := r.Line(t.Context(), "ls-files"); got != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
	m.Write(".git/commondir", m.Remote)
	if _, err := r.Output(t.Context(), "rev-parse", "HEAD"); err == nil || !strings.Contains(err.Error(), "commondir") {
		t.Errorf("got %v, want a refusal to follow commondir", err)
	}
}

func FuzzPathSurvivesJSON(f *testing.F) {
	for _, seed := range []string{"a", "bad\xff", `"quoted"`, "new\nline", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, name string) {
		var back repo.Path
		text, _ := json.Marshal(repo.Path(name))
		if err := json.Unmarshal(text, &back); err != nil || string(back) != name {
			t.Errorf("%q came back as %q, %v", name, back, err)
		}
	})
}
