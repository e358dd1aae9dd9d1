package gate

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"agentrelay/internal/config"
)

// run makes a result from words such as "a", "!failed", "~skipped", "pkg:a" and
// "group/sub". "?" is a test without a name, and "-" is no measurement.
func run(spec string) Result {
	r := Result{Name: "test", Key: "key"}
	if spec == "-" {
		return r
	}
	r.Tests = &Tests{}
	for word := range strings.FieldsSeq(spec) {
		c := Case{Name: strings.TrimLeft(word, "!~"), Status: Passed}
		switch word[0] {
		case '!':
			c.Status, r.Exit = Failed, 1
		case '~':
			c.Status = Skipped
		}
		if in, name, ok := strings.Cut(c.Name, ":"); ok {
			c.In, c.Name = in, name
		}
		if group, _, ok := strings.Cut(c.Name, "/"); ok {
			c.Group = group
		}
		if r.Tests.count("test", c.Status, 1); c.Name != "?" {
			r.Tests.name(c)
		}
	}
	return r
}

func TestDecide(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ before, now, want string }{
		{"a", "a b", ""},
		{"!a", "a", ""},
		{"a ~b", "a", ""},
		{"p:a", "q:a", ""},
		{"g g/1234", "g g/5678", ""},
		{"-", "-", ""},
		{"a b", "a", "vanished since the baseline: b;"},
		{"a !b", "a c", "vanished since the baseline: b;"},
		{"p:a q:a", "q:a", "vanished since the baseline: a (p);"},
		{"g/1 g/2", "g/1", "vanished since the baseline: g/2;"},
		{"g/1 !g/2", "g/1 g/3", "vanished since the baseline: g/2;"},
		{"a b", "a ~b c", "skipped since the baseline: b;"},
		{"a b", "a ~?", "skipped since the baseline: b;"},
		{"? ? ?", "? ?", `vanished since the baseline: 1 test of "test";`},
		{"? ?", "? ~?", `skipped since the baseline: 1 test of "test";`},
		{"a", "-", "which now reports none"},
		{"", "", "zero tests ran"},
		{"~a", "~a", "zero tests ran"},
		{"a !b", "a !b", "as it did before this unit began"},
	} {
		e := &Evidence{Results: []Result{run(c.now)}}
		e.Compare([]Result{run(c.before)}, nil)
		e.Decide()
		if e.Passed() != (c.want == "") || !strings.Contains(e.Feedback(), c.want) || len(e.Reasons) > 1 {
			t.Errorf("%q then %q: got %q, want %q", c.before, c.now, e.Feedback(), c.want)
		}
	}
}

func TestPreexisting(t *testing.T) {
	t.Parallel()
	lint := func(excerpt string) Result { return Result{Key: "key", Exit: 1, Excerpt: excerpt} }
	for i, c := range []struct {
		before, now Result
		want        bool
	}{
		{run("!a !b"), run("a !b"), true},
		{run("a !b"), run("!a !b"), false},
		{run("a !b"), run("!a b"), false},
		{run("a !b"), run("!b"), false},
		{lint("a.go:3: unused x (0.1s)"), lint("a.go:9: unused x (0.3s)"), true},
		{lint("a.go:3: unused x"), lint("a.go:3: unused y"), false},
	} {
		e := &Evidence{Results: []Result{c.now}}
		e.Compare([]Result{c.before}, nil)
		if e.Decide(); e.Preexisting() != c.want || e.Passed() {
			t.Errorf("case %d: got %q", i, e.Feedback())
		}
	}
}

func TestDeletedTestsOfABrokenBaseline(t *testing.T) {
	t.Parallel()
	e := &Evidence{Results: []Result{run("a")}}
	e.Compare([]Result{{Key: "key", Exit: 1}}, []string{"b_test.go"})
	if e.Decide(); !e.Only(TestsLost) || len(e.Baseline.Unmeasured) != 1 {
		t.Errorf("got %+v", e)
	}
	e.Baseline.Accepted = true
	if e.Decide(); !e.Passed() {
		t.Errorf("once accepted: %s", e.Feedback())
	}
}

func TestStoreFindsResultsOfTheExactTreeAndCommand(t *testing.T) {
	t.Parallel()
	store, tree := Store(t.TempDir()), strings.Repeat("a", 40)
	unit, other := config.Validator{Run: "unit"}, config.Validator{Run: "other"}
	for i, e := range []*Evidence{{Tree: tree}, {Tree: tree}, {Tree: tree, Moved: []string{"x"}}, {Tree: tree[:39] + "b"}} {
		e.Time, e.Results = time.Unix(2e9+int64(i), 0), []Result{{Key: Key(unit), Name: fmt.Sprint(i)}}
		if err := store.Save(e); err != nil {
			t.Fatal(err)
		}
		if loaded, err := store.Load(e.ID); err != nil || loaded.Results[0].Name != fmt.Sprint(i) {
			t.Fatalf("got %+v, %v", loaded, err)
		}
	}
	found, missing := store.Results(tree, []config.Validator{unit, other})
	if len(found) != 1 || found[0].Name != "1" || !slices.Equal(missing, []config.Validator{other}) {
		t.Errorf("found %+v, missing %+v", found, missing)
	}
	if _, err := store.Load("../trust"); err == nil {
		t.Error("a path passed for an id")
	}
}

func TestKindsOfFile(t *testing.T) {
	t.Parallel()
	validators := []config.Validator{{Run: "cd web && sh ./scripts/check.sh"}}
	for _, c := range []struct {
		is      func(string) bool
		yes, no string
	}{
		{IsTest, "a_test.go test_a.py src/a.spec.ts tests/a.rs src/FooTest.java p/testdata/x", "contest.go latest/a.go main.go"},
		{func(f string) bool { return DefinesTests(f, validators) }, "Makefile a/package.json vitest.config.ts web/scripts/check.sh", "check.sh src/web README.md"},
		{func(f string) bool { return IsArtefact(f, false) }, "a/__pycache__/b.pyc coverage.out .coverage junit.xml target/debug/x", "gen.go notes.txt Cargo.lock coverage.go"},
	} {
		for _, file := range strings.Fields(c.yes + " " + c.no) {
			if want := slices.Contains(strings.Fields(c.yes), file); c.is(file) != want {
				t.Errorf("%s: want %v", file, want)
			}
		}
	}
}

func TestACommandsSourceFilesAreNoSetUp(t *testing.T) {
	t.Parallel()
	for run, want := range map[string]string{
		"./check && cc -c main.c":                            "check",
		"CI=1 timeout 60 python3 -u verify.py main.c":        "verify.py",
		"bash -c './check' && node --check app.js":           "check",
		"bash -c 'python verify.py'":                         "verify.py",
		"python -m py_compile verify.py; grep -q x app.js":   "",
		"test -f main.c && test -e check":                    "",
		"go run verify.py | diff - expected.txt":             "verify.py expected.txt",
		"mocha --require app.js && tsc --project=build.json": "app.js build.json",
		"make -f check main.c":                               "check",
	} {
		files := slices.DeleteFunc(strings.Fields("check main.c verify.py app.js expected.txt build.json"), func(file string) bool {
			return !DefinesTests(file, []config.Validator{{Run: run}})
		})
		if got := strings.Join(files, " "); got != want {
			t.Errorf("%s: got %q, want %q", run, got, want)
		}
	}
}
