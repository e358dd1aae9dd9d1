package gate

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"agentrelay/internal/config"
)

// hostRunner runs commands unconfined, in a process group.
type hostRunner struct{}

func (hostRunner) Run(ctx context.Context, c Command) (int, error) {
	select {
	case <-c.Ready:
	case <-ctx.Done():
	}
	cmd := exec.CommandContext(ctx, c.Argv[0], c.Argv[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = c.Dir, c.Output, c.Output
	cmd.Env = slices.Concat(os.Environ(), c.Env, []string{"PATH=" + c.Tools + ":" + os.Getenv("PATH")})
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	if err := cmd.Run(); cmd.ProcessState == nil {
		return 0, err
	}
	return cmd.ProcessState.ExitCode(), nil
}

func validate(t *testing.T, dir string, v config.Validator) Result {
	t.Helper()
	g := &Gate{Runner: hostRunner{}, Scratch: t.TempDir(), Main: dir}
	results, err := g.Validate(t.Context(), dir, []config.Validator{v})
	if err != nil {
		t.Fatal(err)
	}
	return results[0]
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestOutcome(t *testing.T) {
	t.Parallel()
	for run, want := range map[string]string{
		`test "$CI" = 1`:           "passed",
		`! read -r line`:           "passed",
		`echo all 12 tests passed`: "passed",
		`exit 3`:                   "failed with exit status 3",
		`false | tail -1`:          "failed with exit status 1",
		"false\ntrue":              "failed with exit status 1",
		`echo '1 failed in 0.01s'`: "exited 0, but tests failed (0 passed, 1 failed)",
		`printf '\e[32m2 passed\e[0m in 0.01s\r\n'`: "passed (2 passed)",
	} {
		if r := validate(t, t.TempDir(), config.Validator{Run: run}); r.Outcome() != want {
			t.Errorf("%q %s, want %s", run, r.Outcome(), want)
		}
	}
}

func TestTimeout(t *testing.T) {
	t.Parallel()
	r := validate(t, t.TempDir(), config.Validator{Run: "sleep 600 & wait", Timeout: 50 * time.Millisecond})
	if r.Passed() || !r.TimedOut {
		t.Errorf("the validator %s", r.Outcome())
	}
}

func TestProgressIsLive(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	g := &Gate{Runner: hostRunner{}, Scratch: t.TempDir(), Progress: func(e Event) {
		if e.Line == "waiting" {
			write(t, dir+"/seen", "")
		}
	}}
	v := config.Validator{Run: "echo waiting; until [ -e seen ]; do sleep 0.02; done", Timeout: time.Minute}
	if results, err := g.Validate(t.Context(), dir, []config.Validator{v}); err != nil || !results[0].Passed() {
		t.Errorf("got %+v, %v", results, err)
	}
}

func TestLongOutputKeepsTheFailure(t *testing.T) {
	t.Parallel()
	r := validate(t, t.TempDir(), config.Validator{Run: "seq 5000; echo 'main.c:3:1: error: no such type'; seq 5000; head -c 300000 /dev/zero | tr '\\0' x; false"})
	if len(r.Output) > 10_000 || len(r.Excerpt) > 2000 || !strings.Contains(r.Excerpt, "no such type") {
		t.Errorf("kept %d bytes, and this excerpt:\n%s", len(r.Output), r.Excerpt)
	}
}

func TestEnvFile(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	write(t, dir+"/ci.env", "PLAIN=swordfish-1\nPEM=\"first-swordfish\nsecond-swordfish\"\n")
	r := validate(t, dir, config.Validator{EnvFile: "ci.env", Run: `printf %s "${PLAIN:0:4}"; echo "${PLAIN:4}"; echo "$PEM"; false`})
	if want := "[redacted]\n[redacted]\n[redacted]"; r.Output != want || r.Excerpt != want {
		t.Errorf("got output %q and excerpt %q", r.Output, r.Excerpt)
	}

	outside := t.TempDir() + "/credentials"
	write(t, outside, "KEY=value\n")
	if err := os.Symlink(outside, dir+"/link.env"); err != nil {
		t.Fatal(err)
	}
	if err := syscall.Mkfifo(dir+"/pipe.env", 0o600); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"link.env", dir + "/link.env", "pipe.env", "missing.env"} {
		if r := validate(t, dir, config.Validator{EnvFile: name, Run: "true"}); r.Passed() || !strings.Contains(r.Error, name) {
			t.Errorf("with %s the validator %s", name, r.Outcome())
		}
	}
}

func TestParseEnv(t *testing.T) {
	t.Parallel()
	got, err := parseEnv("# note\r\n\nexport A = b c # note\nB='x # $y'\nC=\"1\\n\\\"2\" # note\nD=\nE=p#q\nF= # note\nG=$(id)")
	if want := []string{"A=b c", "B=x # $y", "C=1\n\"2", "D=", "E=p#q", "F=", "G=$(id)"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := parseEnv("A=1\nB=\"swordfish\n"); err == nil || err.Error() != "line 2 is not NAME=VALUE" {
		t.Errorf("got %v", err)
	}
}

func TestReportsMustBeFreshAndWhole(t *testing.T) {
	t.Parallel()
	const report = `<testsuite tests="9"><testcase name="a"/><testcase name="b"><skipped/></testcase></testsuite>`
	for run, want := range map[string]string{
		"true":                         "tests not measured",
		"cp old.xml new.xml":           "1 passed, 1 skipped",
		"head -c 50 old.xml > new.xml": "tests not measured",
		"echo '<project/>' > pom.xml":  "tests not measured",
		"echo '<testsuites/>' > a.xml": "0 passed",
	} {
		dir := t.TempDir()
		write(t, dir+"/old.xml", report)
		if got := validate(t, dir, config.Validator{Run: run}).Tests.String(); got != want {
			t.Errorf("%s: got %s, want %s", run, got, want)
		}
	}
}

func FuzzOutput(f *testing.F) {
	f.Add("=== RUN   TestA\n--- FAIL: TestA (0.00s)\nFAIL\tex\t0.1s\n", 3)
	f.Add(`{"Action":"pass","Package":"p","Test":"T/a"}`+"\n", 9)
	f.Add("== short test summary info ==\nPASSED a.py::t[1]\n1 passed in 0.1s\n", 1)
	f.Add("PASS a.js\n  s\n    ✓ t (1 ms)\n\nTests:  1 passed, 1 total\n ✓ a.js > t 1ms\n      Tests  1 passed (1)\n", 40)
	f.Add("# Subtest: a\nok 1 - a # SKIP\n# tests 1\n# pass 1\n# duration_ms 1\ntest a::b ... ok\ntest result: ok. 1 passed; 0 failed; 0 ignored;", 7)
	f.Fuzz(func(t *testing.T, text string, split int) {
		read := func(pieces ...string) string {
			o := newOutput("/tree", func(s string) string { return s }, func(string) {})
			for _, piece := range pieces {
				_, _ = o.Write([]byte(piece))
			}
			r := &Result{Tests: o.finish()}
			if Lost(r, r).Any() {
				t.Errorf("a run lost tests against itself: %+v", r.Tests)
			}
			return r.Tests.String() + o.kept.String() + o.excerpt.String()
		}
		split = min(max(split, 0), len(text))
		if whole, parts := read(text), read(text[:split], text[split:]); whole != parts {
			t.Errorf("whole: %q\nsplit: %q", whole, parts)
		}
	})
}

func FuzzJUnit(f *testing.F) {
	f.Add([]byte(`<testsuites><testsuite><testcase classname="c" name="a[1]"><failure/></testcase></testsuite></testsuites>`))
	f.Fuzz(func(t *testing.T, text []byte) {
		if cases, _ := parseJUnit(text); len(cases) > strings.Count(string(text), "testcase") {
			t.Errorf("invented tests: %v", cases)
		}
	})
}

func FuzzEnvFile(f *testing.F) {
	f.Add("export A=b # c\nB=\"x\\ny\"\nC='z'\n")
	f.Fuzz(func(t *testing.T, text string) {
		pairs, _ := parseEnv(text)
		for _, pair := range pairs {
			if strings.Index(pair, "=") < 1 || strings.Contains(pair, "\x00") {
				t.Errorf("%q is no variable", pair)
			}
		}
	})
}
