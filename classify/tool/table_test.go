package tool

import (
	"io/fs"
	"maps"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"agentrelay/classify/action"
)

// recorder is a Host with no files. It follows programs, but not shell text.
type recorder struct {
	actions []action.Action
	scripts []string
	started int
}

func (r *recorder) Do(a action.Action) { r.actions = append(r.actions, a) }

func (r *recorder) Exec(c Call) string {
	if r.started++; r.started > 20 {
		return action.Unknown
	}
	return Run(c)
}

func (r *recorder) Shell(_ Call, text string) string {
	r.scripts = append(r.scripts, text)
	return action.Unknown
}

func (*recorder) ReadFile(string) (string, bool)    { return "", false }
func (*recorder) Written(string) (string, bool)     { return "", false }
func (*recorder) Stat(string) (fs.FileMode, bool)   { return 0, false }
func (*recorder) ReadDir(string) ([]Entry, bool)    { return nil, false }
func (*recorder) Wrote(string, string)              {}
func (*recorder) MadeDir(string)                    {}
func (*recorder) Linked(string, string)             {}
func (*recorder) GitConfig(string, string) []string { return nil }

func recordCall(stdin string, argv ...string) (*recorder, string) {
	r := &recorder{}
	env := editedEnv{values: map[string]*string{"HOME": new("/home/dev")}}
	return r, Run(Call{Argv: argv, Dir: "/home/dev/project", Env: env, Stdin: stdin, Host: r})
}

// everyCommand calls visit with the words that select each row.
func everyCommand(t *testing.T, rows []Tool, words []string, visit func([]string)) {
	t.Helper()
	seen := map[string]bool{}
	for i := range rows {
		names := strings.Fields(rows[i].Names)
		for _, name := range names {
			if seen[name] {
				t.Errorf("%q has two rows for %s", words, name)
			}
			seen[name] = true
		}
		command := append(slices.Clone(words), names[0])
		visit(command)
		everyCommand(t, rows[i].Subs, command, visit)
	}
}

func TestNoProgramHasTwoRows(t *testing.T) {
	t.Parallel()
	seen := map[string]bool{}
	for _, rows := range groups {
		for i := range rows {
			for name := range strings.FieldsSeq(rows[i].Names) {
				if seen[name] {
					t.Errorf("%s has two rows", name)
				}
				seen[name] = true
			}
		}
	}
}

// TestEveryRowTakesOddArguments also compiles each row, which checks its roles.
func TestEveryRowTakesOddArguments(t *testing.T) {
	t.Parallel()
	odd := []string{"", "-", "--", "/", "a", "=", "@", ":", action.Unknown, "-" + action.Unknown}
	for _, rows := range groups {
		everyCommand(t, rows, nil, func(command []string) {
			checkCall(t, "", command)
			for _, first := range odd {
				checkCall(t, action.Unknown, append(slices.Clone(command), first))
				for _, second := range odd {
					checkCall(t, "", append(slices.Clone(command), first, second))
				}
			}
		})
	}
}

// checkCall holds a call to the contract of actions: paths are absolute, and a
// connection has a host.
func checkCall(t *testing.T, stdin string, argv []string) {
	t.Helper()
	r, _ := recordCall(stdin, argv...)
	for _, a := range r.actions {
		if a.Path != "" && a.Path[0] != '/' && a.Path[0] != 0 || a.Kind == action.Connect && a.Host == "" {
			t.Errorf("%q gives %+v", argv, a)
		}
	}
}

var helpOption = regexp.MustCompile(`(?m)^\s+(?:-\w, )?\s*--([a-z][a-z0-9.-]+)(=| <| [A-Z]+\b)?`)

// TestRowsAgreeWithHelp holds rows to the installed programs' own lists. A flag
// must not pass for an abbreviation of another option, nor a value for an operand.
func TestRowsAgreeWithHelp(t *testing.T) {
	t.Parallel()
	for _, name := range strings.Fields("rm cp mv ln install touch mkdir truncate shred head tail sort cut grep sed diff patch curl") {
		argv := []string{"--help"}
		if name == "curl" {
			argv = append(argv, "all")
		}
		help, _ := exec.Command(name, argv...).Output() // BSD tools have no such list
		spec := lookup(name).compiled(nil)
		if name == "curl" {
			spec = curlOptions(nil).spec
		}
		for _, m := range helpOption.FindAllStringSubmatch(string(help), -1) {
			long, known := m[1], spec.find(m[1])
			if other := spec.abbreviated(long); known == nil && other != nil {
				t.Errorf("%s --%s is read as --%s", name, long, other.name)
			}
			if name == "curl" && m[2] == " <" && long != "help" && (known == nil || known.arity == noValue) {
				t.Errorf("curl --%s takes a value", long)
			}
		}
	}
}

// TestOutputIsTheRealProgramsOutput runs only programs that do nothing but print.
func TestOutputIsTheRealProgramsOutput(t *testing.T) {
	t.Parallel()
	for _, argv := range [][]string{
		{"echo", "a", "", "b"}, {"echo", "-n", "a"}, {"echo", "-ne", `a\tb\x41\0101\\`}, {"echo", "--", "-n"}, {"echo", `a\n`},
		{"printf", `%s-%s\n`, "a", "b", "c"}, {"printf", `100%%\101\x42\q`}, {"printf", "%b|%d", `a\nb`, "12"}, {"printf", "--", "-%s"},
		{"dirname", "a", "a/b", "/a", "/", "a/b//", "a//b"}, {"basename", "a/b.go", ".go"}, {"basename", "-a", "a/b/", "c"},
	} {
		want, err := exec.Command("bash", append([]string{"-c", `"$@"`, "bash"}, argv...)...).Output()
		if err != nil {
			t.Fatalf("%q: %v", argv, err)
		}
		if _, got := recordCall("", argv...); got != string(want) {
			t.Errorf("%q prints %q, want %q", argv, got, want)
		}
	}
}

// TestLargeInputsFinish would run for minutes if a scanner were quadratic.
func TestLargeInputsFinish(t *testing.T) {
	t.Parallel()
	for _, unit := range []string{"s/[/", "a", "'", "$a$", "/*", "{a,", `print "a" `, "x=x x;", "\\", "%s", "a/\n", "[[:"} {
		text := strings.Repeat(unit, 1<<18/len(unit))
		for _, argv := range [][]string{{"sed", text}, {"awk", text + ">"}, {"psql", "-c", text}, {"curl", text}, {"printf", text, "a"}, {"head"}, {"mongosh"}} {
			checkCall(t, text, argv)
		}
	}
}

func FuzzRun(f *testing.F) {
	names := slices.Sorted(maps.Keys(table()))
	for i := range names {
		f.Add(uint(i), "-o\n/a\n--file=b\nc:d\n--\ne", "text")
	}
	f.Fuzz(func(t *testing.T, row uint, words, stdin string) {
		checkCall(t, stdin, append([]string{names[row%uint(len(names))]}, strings.Split(words, "\n")...))
	})
}

// fuzzText feeds arbitrary text to a parser, as a command's last argument.
func fuzzText(f *testing.F, seed string, command ...string) {
	f.Add(seed)
	f.Fuzz(func(t *testing.T, text string) { checkCall(t, text, append(slices.Clone(command), text)) })
}

func FuzzSed(f *testing.F) { fuzzText(f, `/a[/]/{s|b|c|ew d`+"\n"+`};1a\`+"\nx", "sed", "-e") }
func FuzzAwk(f *testing.F) {
	fuzzText(f, `/a/{f="x" $1; print $2/2 > f; "ls" | getline y; system("a")}`, "awk")
}
func FuzzSQL(f *testing.F) {
	fuzzText(f, `select E'\'', $a$b$a$; /* c */ do $$ drop table "d" $$; \i e`, "psql", "-c")
}
func FuzzCurl(f *testing.F) {
	fuzzText(f, "url = \"http://u@{a,b}:1/c\"\n-o d", "curl", "-K", "-")
}
func FuzzPrintf(f *testing.F) { fuzzText(f, `%s\x41\u00e9%5d%%`, "printf") }
func FuzzPatch(f *testing.F)  { fuzzText(f, "--- a/b\n+++ /dev/null\n", "patch", "-p1", "-F") }

func BenchmarkRun(b *testing.B) {
	for _, line := range []string{"sed -n 1,40p src/app.py", "grep -rn pattern src", "curl -fsSL -o out https://example.com/a", "npm --workspace ui publish"} {
		argv := strings.Fields(line)
		b.Run(argv[0], func(b *testing.B) {
			for b.Loop() {
				recordCall("", argv...)
			}
		})
	}
}
