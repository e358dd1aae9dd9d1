package install

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"agentrelay/internal/config"
	"agentrelay/internal/project"
	"agentrelay/internal/state"
	"agentrelay/internal/trust"
)

// installed returns the record of a new repository, after its first Ensure.
func installed(t testing.TB) *trust.Record {
	t.Helper()
	base, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	git, err := exec.LookPath("git")
	must(t, err)
	r := &trust.Record{
		Main: base + "/repo", CommonDir: base + "/repo/.git", Home: base, Git: git, State: state.Dir(base + "/state"),
		Env: []string{"HOME=" + base, "PATH=/usr/bin:/bin", "GIT_CONFIG_NOSYSTEM=1"},
	}
	cmd := exec.Command(git, "init", "-q", r.Main)
	cmd.Env = r.Env
	must(t, cmd.Run())
	_, err = Ensure(t.Context(), r)
	must(t, err)
	return r
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestEnsureStartsNoGitWhenNothingIsMissing(t *testing.T) {
	t.Parallel()
	r := installed(t)
	r.Git = "/nonexistent/git"
	if changes, err := Ensure(t.Context(), r); err != nil || len(changes) > 0 {
		t.Errorf("got %q, %v", changes, err)
	}
}

func TestEnsureRepairs(t *testing.T) {
	t.Parallel()
	r := installed(t)
	hooks := folderIn(r.CommonDir).hooks()
	for _, c := range []struct {
		damage func() error
		repair string
	}{
		{func() error { return os.Remove(r.State.Shims() + "/git") }, "add the shims"},
		{func() error { return os.RemoveAll(string(r.State)) }, "copy the shim binary"},
		{func() error { return os.Truncate(r.State.Shim(), 10) }, "copy the shim binary"},
		{func() error { return os.Chmod(string(r.State), 0o755) }, "make the state folder private"},
		{func() error { return os.Chmod(hooks+"/pre-push", 0o644) }, "add the pre-push hook"},
		{func() error { return os.WriteFile(hooks+"/pre-commit", []byte("#!/bin/sh\n"), 0o755) }, "add the pre-commit hook"},
		{func() error { return os.RemoveAll(filepath.Dir(hooks)) }, "add the pre-push hook"},
		{func() error { return editConfig(r.CommonDir+"/config", withoutInclude) }, "point git to AgentRelay's hooks"},
	} {
		must(t, c.damage())
		if changes, err := Ensure(t.Context(), r); err != nil || !slices.Contains(changes, c.repair) {
			t.Errorf("want %q, got %q, %v", c.repair, changes, err)
		}
		if changes, err := Ensure(t.Context(), r); err != nil || len(changes) > 0 {
			t.Errorf("after %q, still pending: %q, %v", c.repair, changes, err)
		}
	}
}

func TestIncludeComesOutExactly(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"[core]", "\n", "\r\n", "\tbare = false", "# note", includeHeader, "\tpath = x", "\xff", " "})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(pieces).Draw(t, "config"), "")
		with := withInclude(text, rapid.SampledFrom([]string{"agentrelay/config", `"/a b/.git/agentrelay/config"`}).Draw(t, "target"))
		if got := withoutInclude(with); got != text {
			t.Fatalf("%q came back as %q", text, got)
		}
	})
}

func TestRemovingTheIncludeKeepsLaterChanges(t *testing.T) {
	with := withInclude("[core]\n", "agentrelay/config")
	for added, want := range map[string]string{
		"[user]\n\tname = x\n": "[core]\n[user]\n\tname = x\n",
		"\tpath = other\n":     "[core]\n" + includeHeader + "\n\tpath = other\n",
	} {
		if got := withoutInclude(with + added); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestStarterSaysWhatWasDetected(t *testing.T) {
	for _, facts := range []project.Facts{{}, {
		Tests: []config.Validator{{Name: "go", Run: "go test $(go list -m -f '{{.Dir}}/...')"}, {Name: "node", Run: "npm test"}},
		Setup: "npm ci && uv sync --frozen",
		Ports: []project.Port{{Number: 5432, Service: "db\nnotify: evil"}},
	}} {
		got, err := config.Parse(Starter(facts, config.UnsupervisedAllow))
		must(t, err)
		sameTests := slices.EqualFunc(got.Validators, facts.Tests, func(a, b config.Validator) bool { return a.Run == b.Run })
		if !sameTests || got.Setup != facts.Setup || got.Notify != "" || got.Guards.UnsupervisedPush != config.UnsupervisedAllow ||
			!slices.Equal(got.Network.Allow, config.Default().Network.Allow) {
			t.Errorf("%+v gave %+v", facts, got)
		}
	}
}

func BenchmarkEnsureWithNothingToDo(b *testing.B) {
	r := installed(b)
	for b.Loop() {
		if changes, err := Ensure(b.Context(), r); err != nil || len(changes) > 0 {
			b.Fatal(changes, err)
		}
	}
}
