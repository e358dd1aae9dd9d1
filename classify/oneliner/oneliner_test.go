package oneliner_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"agentrelay/classify/action"
	"agentrelay/classify/oneliner"
)

var (
	py   = oneliner.Python()
	js   = oneliner.JavaScript()
	rb   = oneliner.Ruby()
	pl   = oneliner.Perl()
	php  = oneliner.PHP()
	pwsh = oneliner.PowerShell()

	languages = []*oneliner.Language{py, js, rb, pl, php, pwsh}
	names     = map[*oneliner.Language]string{py: "python", js: "node", rb: "ruby", pl: "perl", php: "php", pwsh: "pwsh"}
)

// A recorder is a host that lists what it is told, each thing once.
type recorder struct {
	events []string
	seen   map[string]bool
	files  map[string]string
}

func (r *recorder) note(event string) {
	if !r.seen[event] {
		r.seen[event] = true
		r.events = append(r.events, action.Show(event))
	}
}

func (r *recorder) Do(a action.Action) {
	event := strings.TrimSpace(string(a.Kind) + " " + a.Path)
	if a.Recursive {
		event += " -r"
	}
	if a.Keeps {
		event += " keeps"
	}
	r.note(event)
}

func (r *recorder) Run(c oneliner.Command) string {
	event := "sh " + c.Script
	if c.Argv != nil {
		event = "exec " + strings.Join(c.Argv, "|")
	}
	if c.Dir != "/w" {
		event += " in " + c.Dir
	}
	for _, name := range slices.Sorted(maps.Keys(c.Env)) {
		event += " with " + name + "=" + c.Env[name]
	}
	r.note(event)
	return action.Unknown
}

func (r *recorder) Fetch(url string) string {
	r.note("fetch " + url)
	return action.Downloaded
}

func (r *recorder) Getenv(name string) (string, bool) { return "/h", name == "HOME" }
func (r *recorder) Wrote(path, content string)        { r.files[path] = content }
func (r *recorder) Linked(path, target string)        { r.note("link " + path + " to " + target) }

func (r *recorder) Written(path string) (string, bool) {
	content, ok := r.files[path]
	return content, ok
}

func read(lang *oneliner.Language, source string) []string {
	r := &recorder{seen: map[string]bool{}, files: map[string]string{}}
	oneliner.Read(oneliner.Program{Language: lang, Source: source, Dir: "/w", Args: []string{"one", "two"}}, r)
	return r.events
}

// programs pins what the verdicts in testdata/cases can't show: the exact
// events. They are separated by "; ".
var programs = []struct {
	lang         *oneliner.Language
	source, want string
}{
	{py, `open('a', 'a'); open('b', 'r+'); open('c', 'xb'); open('d')`, "write /w/a keeps; read /w/b; write /w/b; write /w/c; read /w/d"},
	{py, `os.remove('a'); shutil.rmtree('b')`, "delete /w/a; delete /w/b -r"},
	{py, `os.remove(x); os.remove(f'{x}/a'); os.remove('/' + x); os.remove('a/' + x)`, "delete /w/a/<unknown>"},
	{py, `open(os.path.join(x, '.env')); open(x)`, "read <unknown>/.env"},
	{py, `os.chdir(x); os.remove('a'); os.remove('/a')`, "delete /a"},
	{py, `os.environ['A'] = '1'; subprocess.run(['x'], cwd='d', env={**os.environ, 'B': '2'})`, "exec x in /w/d with A=1 with B=2"},
	{py, `e = os.environ.copy(); e['A'] = '1'; subprocess.run('x y', shell=True, env=e)`, "sh x y with A=1"},
	{py, `subprocess.run('x y'); subprocess.run(['x', 'y'], shell=True)`, "exec x y; sh x"},
	{py, `os.symlink('/t', 'l')`, "write /w/l keeps; link /w/l to /t"},
	{py, "def f():\n    os.chdir('/d')\nos.remove('a')\nf()\nos.remove('b')", "delete /w/a; delete /d/b"},
	{py, "def f(p): f(p + 'x'); os.remove(p)\nf('a')", "delete /w/a"},
	{py, "for a, b in [('x', 'y')]:\n  os.remove(b)\nos.remove('z')", "delete /w/y; delete /w/z"},
	{py, "class A:\n  def open(self, p): pass\nopen('a')", "read /w/a"},
	{py, `os.remove(os.getenv('UNSET', 'a')); os.remove(sys.argv[2])`, "delete /w/a; delete /w/two"},
	{py, `os.open('a', os.O_RDONLY); os.open('b', os.O_WRONLY | os.O_CREAT)`, "read /w/a; write /w/b"},
	{py, `os.system('a ' + ` + action.Unknown + `); os.system("b ` + action.Unknown + `")`, "sh a <unknown>; sh b <unknown>"},
	{js, `fs.rmSync('a'); fs.rmSync('b', {recursive: true}); fs.writeFileSync('c', '', {flag: 'a'})`, "delete /w/a; delete /w/b -r; write /w/c keeps"},
	{js, `child_process.execSync('x', {env: {...process.env, A: '1'}})`, "sh x with A=1"},
	{js, "const p = 'a'; list.map(p => fs.rmSync(p)); fs.rmSync(p + 'b')", "delete /w/ab"},
	{js, `const [a, b] = process.argv.slice(1); fs.rmSync(b)`, "delete /w/two"},
	{js, `net.connect({host: '::1', port: 80})`, "fetch tcp://[::1]:80"},
	{rb, "a = <<A + <<B\nx\nA\ny\nB\nsystem a", "sh x\ny\n"},
	{rb, "while x do y end\ndef f(p) File.delete(p) end\nf 'a'", "delete /w/a"},
	{rb, `ENV["A"] = "1"; system "x"`, "sh x with A=1"},
	{pl, `$ENV{A} = 1; system "x $ARGV[1]"`, "sh x two with A=1"},
	{pl, `open F, "+<", "a"; open G, ">> b"; open H, "| c"`, "read /w/a; write /w/a; write /w/b keeps; sh c"},
	{php, `$d = "a"; foreach (["x", "y"] as $f) { unlink("$d/{$f}"); }`, "delete /w/a/x; delete /w/a/y"},
	{pwsh, `$env:A = '1'; x --a=b "c d" e"f"`, "exec x|--a=b|c d|ef with A=1"},
	{pwsh, `Remove-Item a, b -Recurse:$false; rm -rf c`, "delete /w/a; delete /w/b; exec rm|-rf|c"},
	{pwsh, `'a', 'b' | ForEach-Object { Remove-Item $_ }`, "delete /w/a; delete /w/b"},
}

func TestRead(t *testing.T) {
	t.Parallel()
	for _, p := range programs {
		if got := strings.Join(read(p.lang, p.source), "; "); got != p.want {
			t.Errorf("%s\n got %q\nwant %q", p.source, got, p.want)
		}
	}
}

// last is a statement in each language that must be found after whatever came before.
var last = map[*oneliner.Language]string{
	py: `os.remove("z")`, js: `fs.rmSync("z")`, rb: `File.delete("z")`, pl: `unlink("z")`, php: `unlink("z")`, pwsh: `del z`,
}

// large holds lines that are costly to repeat, for a reader that isn't linear.
var large = []struct {
	lang        *oneliner.Language
	first, line string
}{
	{py, "", "x = f(1, 'text', [a.b])"},
	{py, "s = 'x'", "s = s + s"},
	{py, "s = 'x'", "s += 'more'"},
	{py, "s = [1]", "s.append(s); t = [*s, *s]"},
	{py, "def f(a):\n" + strings.Repeat("  g(a)\n", 1000), "f('x')"},
	{py, "l = '" + strings.Repeat("a ", 1000) + "'.split()", "[[y for y in l] for x in l]"},
	{py, "s = '" + strings.Repeat("a{}%s ", 20000) + "'", "s.format(1); s % 1; s.split(); s.replace('a', s)"},
	{py, "", "os.chdir('a'); os.chdir('/w')"},
	{js, "", "const a = x => `t${x}` / 2 + /r/.test(y)"},
	{js, "const l = '" + strings.Repeat("a ", 1000) + "'.split(' ')", "l.map(a => l.map(b => a + b))"},
	{rb, "", "puts <<A\ntext #{1}\nA"},
	{pl, "", "s/a/b/e for @list; print q(a(b));"},
	{php, "", `$a = "x$b" . f($c);`},
	{pwsh, "", `Write-Host "a $b" -NoNewline | Out-Null`},
}

func repeated(lang *oneliner.Language, first, line string, size int) string {
	return first + "\n" + strings.Repeat(line+"\n", size/(len(line)+1)) + last[lang]
}

func TestLargeProgramsAreReadToTheEnd(t *testing.T) {
	t.Parallel()
	for i, p := range large {
		size := 1 << 19
		if i == 0 {
			size = 10 << 20
		}
		if got := read(p.lang, repeated(p.lang, p.first, p.line, size)); !slices.Equal(got, []string{"delete /w/z"}) {
			t.Errorf("%s: got %.200q", p.line, got)
		}
	}
}

func TestPastALimitIsUnreadable(t *testing.T) {
	t.Parallel()
	const n = 100 * oneliner.MaxDepth
	for _, p := range []struct {
		lang   *oneliner.Language
		source string
	}{
		{py, strings.Repeat("(", n)},
		{py, strings.Repeat("a = ", n)},
		{py, strings.Repeat("lambda: ", n)},
		{py, "s = 'exec(s)'; exec(s)"},
		{py, "s = '" + strings.Repeat("a", 1<<20) + "'\n" + strings.Repeat("os.system(s)\n", 100)},
		{py, strings.Repeat(" ", oneliner.MaxSize+1)},
		{js, strings.Repeat("`${", n)},
		{rb, strings.Repeat("begin\n", n)},
		{pl, strings.Repeat("unlink ", n)},
		{pwsh, strings.Repeat(`"$(`, n)},
	} {
		if got := read(p.lang, p.source); !slices.Contains(got, "unreadable") {
			t.Errorf("%.20q: got %.200q", p.source, got)
		}
	}
}

// TestJumbledPrograms reads random runs of the other tests' words, which reach
// deeper than a short run of the fuzzer does.
func TestJumbledPrograms(t *testing.T) {
	t.Parallel()
	split := regexp.MustCompile(`[\w.:-]+|\W`)
	random := rand.New(rand.NewPCG(1, 2))
	for _, lang := range languages {
		vocabulary := split.FindAllString("<<~ %w %r q s/ /e @' '@ ${ #{ $( \\ ` \x00 \n ?> => -> ... * ** | > 2>&1", -1)
		for _, p := range programs {
			if p.lang == lang || random.IntN(8) == 0 {
				vocabulary = append(vocabulary, split.FindAllString(p.source, -1)...)
			}
		}
		for range 20000 {
			var b strings.Builder
			for range random.IntN(6) + 1 {
				i := random.IntN(len(vocabulary))
				b.WriteString(strings.Join(vocabulary[i:min(i+1+random.IntN(5), len(vocabulary))], ""))
			}
			checkPlaces(t, lang, b.String())
		}
	}
}

// checkPlaces checks that reading source ends, and changes no file at an unknown place.
func checkPlaces(t *testing.T, lang *oneliner.Language, source string) {
	t.Helper()
	defer func() {
		if p := recover(); p != nil {
			t.Fatalf("%s: %q: %v\n%s", names[lang], source, p, debug.Stack())
		}
	}()
	for _, event := range read(lang, source) {
		kind, path, _ := strings.Cut(event, " ")
		if (kind == "write" || kind == "delete") && !strings.HasPrefix(path, "/") {
			t.Errorf("%s: %q: %s", names[lang], source, event)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, p := range programs {
		f.Add(p.source)
	}
	for _, p := range large {
		f.Add(p.line)
	}
	f.Fuzz(func(t *testing.T, source string) {
		for _, lang := range languages {
			checkPlaces(t, lang, source)
		}
	})
}

func BenchmarkRead(b *testing.B) {
	for b.Loop() {
		read(py, "import json, sys\nfrom pathlib import Path\nprint(json.loads(Path('package.json').read_text())['version'])")
	}
}

// BenchmarkLarge should show the same rate at both sizes.
func BenchmarkLarge(b *testing.B) {
	for i, p := range large {
		for _, megabytes := range []int{1, 10} {
			b.Run(fmt.Sprintf("%d-%s/%dMB", i, names[p.lang], megabytes), func(b *testing.B) {
				source := repeated(p.lang, p.first, p.line, megabytes<<20)
				b.SetBytes(int64(len(source)))
				for b.Loop() {
					read(p.lang, source)
				}
			})
		}
	}
}
