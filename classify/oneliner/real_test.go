package oneliner_test

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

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

// TestAgreesWithInterpreters checks, on generated programs, that the reader finds
// exactly the calls that the real interpreter makes, with the same text.
func TestAgreesWithInterpreters(t *testing.T) {
	t.Parallel()
	for _, d := range dialects {
		t.Run(d.lang.String(), func(t *testing.T) {
			t.Parallel()
			rig.Need(t, d.command[0])
			source := d.program(rand.New(rand.NewPCG(1, 2)))
			cmd := exec.CommandContext(t.Context(), d.command[0], d.command[1:]...)
			cmd.Dir, cmd.Stdin = t.TempDir(), strings.NewReader(d.standIn+source)
			out, err := cmd.CombinedOutput()
			if err != nil {
				t.Fatalf("%v\n%s", err, out)
			}
			want, got := strings.Split(strings.TrimSpace(string(out)), "\n"), read(d.lang, source)
			if slices.Equal(got, want) {
				return
			}
			i := 0
			for i < min(len(got), len(want)) && got[i] == want[i] {
				i++
			}
			t.Errorf("from call %d:\n got %q\nwant %q", i, got[i:min(i+2, len(got))], want[i:min(i+2, len(want))])
		})
	}
}
