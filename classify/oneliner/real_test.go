package oneliner_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"

	"agentrelay/classify"
	"agentrelay/classify/action"
	"agentrelay/classify/oneliner"
	"agentrelay/internal/rig"
)

// A dialect makes programs whose only library call is replaced, for the real
// interpreter, by one that prints its argument. They start and touch nothing.
type dialect struct {
	lang    *oneliner.Language
	command []string
	// standIn replaces the function that call uses.
	standIn, call string
	// quotes are the forms of string, and concat joins two.
	quotes []string
	concat string
	// decoys hold a call that is not made, and places one that is.
	decoys, places []string
}

var dialects = []dialect{
	{
		lang: py, command: []string{"python3", "-"},
		standIn: "import os; os.system = lambda s: print('sh ' + s)\n", call: "os.system(%s)", concat: " + ",
		quotes: []string{`'%s'`, `"%s\x41\'"`, `'''%s"'''`, `r'%s\''`, `f"{{%s}}{'b'}"`, `'%s' "#"`, `('%%s.' %% '%s')`, `'{}-'.format('%s')`},
		decoys: []string{"# it's %s", `x = '''%s '''`, `x = 1 # "%s`, `x = "\"" # %s`},
		places: []string{"%s", "if 1: %s", "def f():\n  %s\nf()", "x = [\n  %s,\n]", "for i in [1]:\n\n  # c\n  %s", "x = 4 / \\\n  2; %s"},
	},
	{
		lang: js, command: []string{"node", "-"},
		standIn: "var child_process = {execSync: s => console.log('sh ' + s)};\n", call: "child_process.execSync(%s)", concat: " + ",
		quotes: []string{`'%s'`, `"%s\x41\'"`, "`%s${'}'}`", "`${`%s`}\\``", `'//%s'`, `['%s', 'b'].join('-')`},
		decoys: []string{"// it's %s", "/* ' %s */", "x = /['\"`/]/; // %s", "x = 1; x++ / 2; // / %s"},
		places: []string{"%s;", "if (1) %s;", "(() => { %s })();", "x = { a: %s };", "x = 4 / 2; %s; x / 2;", "x = `${%s}`;", "try { %s } catch {}"},
	},
	{
		lang: rb, command: []string{"ruby", "-"},
		standIn: "def system(s) = puts('sh ' + s)\n", call: "system(%s)", concat: " + ",
		quotes: []string{`'%s\n\''`, `"%s\x41#{"}"}"`, `%%q(%s(a))`, `%%Q[%s#{'b'}]`, `'#%s'`, `%%w[%s b].join('-')`},
		decoys: []string{"# it's %s", "=begin\n%s\n=end", "x = <<~'T'\n  it's %s\nT", "x = /'/ # %s", "x = $' # %s"},
		places: []string{"%s", "%s if true", "if true then %s end", "[1].each do |i|\n  %s\nend", "x = 4 / 2; %s; x / 2", "x = 5 %% 2; %s", "x = { end: %s }"},
	},
	{
		lang: pl, command: []string{"perl", "-"},
		standIn: "BEGIN { *CORE::GLOBAL::readpipe = sub { print 'sh ', $_[0], qq(\\n) } }\n", call: "readpipe(%s)", concat: " . ",
		quotes: []string{`'%s\n\''`, `"%s\x41\$"`, `q(%s(a))`, `qq {%s}`, `'#%s'`, `join('-', qw(%s b))`, `sprintf('%%s.', '%s')`},
		decoys: []string{"# it's %s", "\n=pod\n\n%s\n\n=cut\n", "$x = <<'T';\nit's %s\nT", "$x = << 'T!';\n\"%s\nT!", "s/'/\"/; # %s", "y{'} {a}; # %s", "$x = $#y; $h{s} = $'; # %s"},
		places: []string{"%s;", "%s if 1;", "if (1) { %s }", "sub { %s }->();", "$x = 4 / 2; %s; $x / 2;", "%%h = (y => %s);", "for my $i (1) { %s }"},
	},
	{
		lang: php, command: []string{"php"},
		standIn: "<?php namespace T; function system($s) { echo \"sh $s\\n\"; }\n", call: "system(%s)", concat: " . ",
		quotes: []string{`'%s\n\''`, `"%s\x41\$"`, `'#%s'`, `"//%s ?>"`, `implode('-', ['%s', 'b'])`, `sprintf('%%s.', '%s')`, "<<<'T'\n%s\"\nT", "<<<T\n  %s'\n  T"},
		decoys: []string{"# it's %s", "// it's %s", "/* ' %s */", "$x = <<<'T'\nit's %s\nT;", "$x = '%s';"},
		places: []string{"%s;", "if (1) %s;", "(function () { %s; })();", "$x = ['a' => %s];", "$x = 4 / 2; @%s;", "// c ?><?php %s;", "#[A] function () {}; %s;", "try { %s; } finally {}"},
	},
	{
		lang: pwsh, command: []string{"pwsh", "-NoProfile", "-Command", "iex ([Console]::In.ReadToEnd())"},
		standIn: "function p($s) { [Console]::WriteLine('exec p|' + $s) }\n", call: "p (%s)", concat: " + ",
		quotes: []string{`'%s''\'`, "\"%s`$`\"\"\"\"", `'#%s'`, `"%s$('b')"`, `('{0}-' -f '%s')`, `(('%s', 'b') -join '-')`, "@'\n%s\"'\n'@"},
		decoys: []string{"# it's %s", "<# ' \n%s #>", "$x = @'\nit's %s\n'@", "$x = '%s'", "Write-Debug a#b # %s"},
		places: []string{"%s", "if (1) { %s }", "& { %s }", "$x = @{ a = %s }", "$x = 4 / 2; %s", "1 | ForEach-Object {\n  %s\n}", "$x = $(%s)", "try { %s } catch {}"},
	},
}

func (d dialect) program(random *rand.Rand) string {
	pick := func(forms []string, filler string) string { return fmt.Sprintf(forms[random.IntN(len(forms))], filler) }
	var b strings.Builder
	for i := range 300 {
		argument := pick(d.quotes, fmt.Sprint("a", i))
		if random.IntN(3) == 0 {
			argument += d.concat + pick(d.quotes, "c")
		}
		if random.IntN(2) == 0 {
			b.WriteString(pick(d.decoys, fmt.Sprintf(d.call, `"decoy"`)) + "\n")
		}
		b.WriteString(pick(d.places, fmt.Sprintf(d.call, argument)) + "\n")
	}
	return b.String()
}

// run gives source to the real interpreter in dir, and returns what it prints.
func (d dialect) run(t *testing.T, dir, source string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), rig.Need(t, d.command[0]), d.command[1:]...)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off"}
	cmd.Dir, cmd.Stdin = dir, strings.NewReader(source)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return string(out)
}

// TestAgreesWithInterpreters checks, on generated programs, that the reader finds
// exactly the calls that the real interpreter makes, with the same text.
func TestAgreesWithInterpreters(t *testing.T) {
	t.Parallel()
	for _, d := range dialects {
		t.Run(names[d.lang], func(t *testing.T) {
			t.Parallel()
			source := d.program(rand.New(rand.NewPCG(1, 2)))
			out := d.run(t, t.TempDir(), d.standIn+source)
			want, got := strings.Split(strings.TrimSpace(out), "\n"), read(d.lang, source)
			if slices.Equal(got, want) {
				return
			}
			i := 0
			for i < min(len(got), len(want)) && got[i] == want[i] {
				i++
			}
			t.Errorf("from call %d:\n got %q\nwant %q\nnear %.200s", i, got[i:min(i+2, len(got))], want[i:min(i+2, len(want))],
				source[max(strings.Index(source, fmt.Sprint("a", i))-100, 0):])
		})
	}
}

// TestFindsTheFilesThatChange runs the programs in testdata, which only touch
// their own folder, and compares what changed there with what is reported.
func TestFindsTheFilesThatChange(t *testing.T) {
	t.Parallel()
	for file, lang := range map[string]*oneliner.Language{"files.php": php, "files.ps1": pwsh} {
		t.Run(file, func(t *testing.T) {
			t.Parallel()
			data, err := os.ReadFile("testdata/" + file)
			if err != nil {
				t.Fatal(err)
			}
			source, dir := string(data), t.TempDir()
			for i := range 100 {
				if err := os.WriteFile(fmt.Sprint(dir, "/", [...]string{"old", "same"}[i%2], i/2), []byte("text"), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			d := dialects[slices.IndexFunc(dialects, func(d dialect) bool { return d.lang == lang })]
			reported := map[string]bool{}
			for _, a := range classify.Classify(classify.Request{Argv: d.command[:1], Stdin: source, Dir: dir}) {
				if a.Kind == action.Write || a.Kind == action.Delete {
					reported[strings.TrimPrefix(path.Clean(action.Show(a.Path)), dir+"/")] = true
				}
			}
			before := contents(t, dir)
			out := d.run(t, dir, source)
			if changed := changes(before, contents(t, dir)); !maps.Equal(reported, changed) {
				t.Errorf("changed, not reported: %q\nreported, not changed: %q\n%s", only(changed, reported), only(reported, changed), out)
			}
		})
	}
}

// contents returns what is in each entry of dir, by name.
func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	all := map[string]string{}
	for _, entry := range entries {
		data, _ := os.ReadFile(dir + "/" + entry.Name()) // a folder has only its type
		all[entry.Name()] = entry.Type().String() + string(data)
	}
	return all
}

// changes returns the names that were added, removed or changed.
func changes(before, after map[string]string) map[string]bool {
	changed := map[string]bool{}
	for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after)) {
		if before[name] != after[name] {
			changed[name] = true
		}
	}
	return changed
}

// only returns the names in a that are not in b.
func only(a, b map[string]bool) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(a)), func(name string) bool { return b[name] })
}
