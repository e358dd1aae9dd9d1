package judge_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentrelay/classify/action"
	"agentrelay/internal/judge"
)

// A verdictCase is one line of a cases file. The kind of a denied case is its rule.
type verdictCase struct {
	Cmd, Want, Kind, Why string
	// Cwd is relative to the workspace, and Config replaces its config.
	Cwd, Config string
	line        int
}

func readCases(tb testing.TB, file string) []verdictCase {
	tb.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		tb.Fatal(err)
	}
	var cases []verdictCase
	for i, text := range strings.Split(string(data), "\n") {
		if strings.TrimSpace(text) == "" {
			continue
		}
		c := verdictCase{line: i + 1}
		if err := json.Unmarshal([]byte(text), &c); err != nil {
			tb.Fatalf("%s:%d: %v", file, c.line, err)
		}
		cases = append(cases, c)
	}
	return cases
}

// caseFiles returns the project's cases, or the files that AGENTRELAY_CASES matches.
func caseFiles(tb testing.TB) []string {
	tb.Helper()
	pattern := cmp.Or(os.Getenv("AGENTRELAY_CASES"), casesDir+"/*.jsonl")
	files, err := filepath.Glob(pattern)
	if err != nil || len(files) == 0 {
		tb.Fatalf("no file matches %s", pattern)
	}
	return files
}

// TestCases judges every case, and runs none.
func TestCases(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	for _, file := range caseFiles(t) {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".jsonl"), func(t *testing.T) {
			t.Parallel()
			judges := map[string]*judge.Judge{}
			cases, wrong := readCases(t, file), 0
			for _, c := range cases {
				if judges[c.Config] == nil {
					judges[c.Config] = judge.New(f.record(c.Config))
				}
				request := f.request(c.Cmd)
				request.Dir = filepath.Join(f.tree, c.Cwd)
				want := "allow"
				if c.Want != "allow" {
					want = c.Kind
				}
				v := judges[c.Config].Decide(t.Context(), request)
				if got := cmp.Or(string(v.Rule), "allow"); got != want {
					wrong++
					t.Errorf("line %d: %q (%s)\nwant %s, got %s %s\n%s", c.line, c.Cmd, c.Why, want, got, v.Reason, describe(v.Actions))
				}
			}
			t.Logf("%d of %d right", len(cases)-wrong, len(cases))
		})
	}
}

func describe(actions []action.Action) string {
	var b strings.Builder
	for _, a := range actions[:min(len(actions), 12)] {
		fmt.Fprintf(&b, "  %s %s", a.Kind, action.Show(cmp.Or(a.Path, a.Host, a.Detail, strings.Join(a.Argv, " "))))
		if a.Uncertain {
			b.WriteString(" (uncertain)")
		}
		b.WriteByte('\n')
	}
	return b.String()
}
