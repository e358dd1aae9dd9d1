package gate

import (
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"agentrelay/internal/config"
	"agentrelay/internal/rig"
)

func projects(t *testing.T) string {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/projects.txtar")
	dir := t.TempDir()
	if err == nil {
		err = txtar.Write(archive, dir)
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func tool(t *testing.T, name string) string {
	if name == "jest" || name == "vitest" {
		return rig.NodeTool(t, name)
	}
	rig.Need(t, name)
	return name
}

func TestRealRunners(t *testing.T) {
	t.Parallel()
	const goCounts, jsCounts = "2 passed, 2 failed, 1 skipped", "1 passed, 1 failed, 2 skipped"
	for _, c := range []struct{ project, tool, args, counts, failure string }{
		{"go", "go", "test ./...", goCounts, "TestSubs/negative (ex/calc)"},
		{"go", "go", "-C calc test -json", goCounts, "TestSubs/negative (ex/calc)"},
		{"go", "make", "test", goCounts, "TestSubs/negative (ex/calc)"},
		{"go", "go", "test ./... -run Adds", "1 passed", ""},
		{"go", "go", "test ./... -run Nothing", "0 passed", ""},
		{"go", "go", "test ./empty", "0 passed", ""},
		{"python", "pytest-3", "", "3 passed, 1 failed, 2 skipped", "test_subs (test_calc.py)"},
		{"python", "pytest-3", "-q -k 'nothing' || true", "0 passed", ""},
		{"python", "pytest-3", "-qq --junitxml=out/r.xml", "3 passed, 1 failed, 2 skipped", "test_subs (test_calc)"},
		{"jest", "jest", "-i --colors", "2 passed, 1 failed, 2 skipped", "calc > subs"},
		{"jest", "jest", "^nothing --passWithNoTests", "0 passed", ""},
		{"vitest", "vitest", "--globals", jsCounts, "calc > subs (calc.test.mjs)"},
		{"vitest", "vitest", "nothing --passWithNoTests", "0 passed", ""},
		{"node", "node", "--test --test-reporter=tap", jsCounts, "calc > subs"},
		{"node", "node", "--test --test-reporter=spec", jsCounts, "calc > subs"},
		{"cargo", "cargo", "test --offline", "2 passed, 1 failed, 1 skipped", "subs (tests)"},
	} {
		t.Run(c.tool+" "+c.args, func(t *testing.T) {
			t.Parallel()
			r := validate(t, projects(t)+"/"+c.project, config.Validator{Run: tool(t, c.tool) + " " + c.args})
			if got := r.Tests.String(); got != c.counts || !r.Tests.named() {
				t.Fatalf("got %s in %+v, want %s, all named:\n%s", got, r.Tests, c.counts, r.Output)
			}
			if c.failure == "" {
				return
			}
			if !slices.Contains(r.Tests.Failures(), c.failure) {
				t.Errorf("the failures are %q, want %q", r.Tests.Failures(), c.failure)
			}
			if !strings.Contains(r.Excerpt, "got 1, want 3") || strings.Contains(r.Excerpt, "=== RUN") {
				t.Errorf("poor excerpt:\n%s", r.Excerpt)
			}
		})
	}
}

func TestMakingATestFileLoadLosesNoTests(t *testing.T) {
	t.Parallel()
	const python = "import calc\ndef test_adds(): pass\n"
	for _, c := range []struct{ tool, args, test, text, missing string }{
		{"pytest-3", "", "test_calc.py", python, "calc.py"},
		{"pytest-3", "-qq --junitxml=r.xml", "test_calc.py", python, "calc.py"},
		{"node", "--test", "calc.test.js", `require("./calc.js"); require("node:test")("adds", () => {})`, "calc.js"},
	} {
		t.Run(c.tool+" "+c.args, func(t *testing.T) {
			t.Parallel()
			dir, v := t.TempDir(), config.Validator{Run: tool(t, c.tool) + " " + c.args}
			write(t, dir+"/"+c.test, c.text)
			before := validate(t, dir, v)
			write(t, dir+"/"+c.missing, "")
			if now := validate(t, dir, v); before.Passed() || now.Tests.String() != "1 passed" || Lost(&before, &now).Any() {
				t.Errorf("it %s, then %s, and lost %+v", before.Outcome(), now.Outcome(), Lost(&before, &now))
			}
		})
	}
}

func TestGoResultsAreFresh(t *testing.T) {
	t.Parallel()
	const run = "go test ./calc -run Adds"
	r := validate(t, projects(t)+"/go", config.Validator{Run: run + "; " + run})
	if got := r.Tests.String(); got != "2 passed" || strings.Contains(r.Output, "cached") || strings.Contains(r.Output, "chatter") {
		t.Errorf("got %s:\n%s", got, r.Output)
	}
}

func TestQuietGoIsNotZeroTests(t *testing.T) {
	t.Parallel()
	if r := validate(t, projects(t)+"/go", config.Validator{Run: "go test -v=false ./... -run Adds"}); r.Tests != nil {
		t.Errorf("got %s:\n%s", r.Tests, r.Output)
	}
}
