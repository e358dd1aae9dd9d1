package config

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
)

const sample = `guards:
  forbid_path: [secrets/]
  forbid_cmd: [make "deploy all"]
  disable: [publish]
  push: verified
network:
  allow: [localhost:5432]
validators:
  - name: test
    run: go test ./...
isolation:
  mode: off
  memory: 1.5g
  cpus: 2
budget: {usd: 5, time: 90m}
`

func sampleConfig() *Config {
	c := Default()
	c.Guards.ForbidPath, c.Guards.ForbidCmd = []string{"secrets/"}, []Words{{"make", "deploy all"}}
	c.Guards.Disable, c.Guards.Push = []Rule{Publish}, PushVerified
	c.Network.Allow = []string{"localhost:5432"}
	c.Validators = []Validator{{Name: "test", Run: "go test ./...", Timeout: DefaultTimeout}}
	c.Isolation = Isolation{Mode: ModeOff, Memory: 3 << 29, CPUs: 2}
	c.Budget.USD, c.Budget.Time = 5, 90*time.Minute
	return c
}

func TestFilesAsPeopleSaveThemReadAlike(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sample)
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"clean":            sample,
		"BOM and CRLF":     "\uFEFF" + strings.ReplaceAll(sample, "\n", "\r\n"),
		"UTF-16":           utf16,
		"no final newline": strings.TrimSpace(sample),
		"document marks":   "# ours\n---\n" + sample + "---\n",
		"single values":    strings.NewReplacer("[", "", "]", "", "  - name", "    name").Replace(sample),
		"empty sections":   sample + "setup:\nnotify:\n",
	} {
		if got, err := Parse([]byte(text)); err != nil || !reflect.DeepEqual(got, sampleConfig()) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestPatternsMayStartWithADot(t *testing.T) {
	got, err := Parse([]byte(`guards: {forbid_path: [./secrets/, "!./secrets/a", .keys/]}`))
	if want := []string{"/secrets/", "!/secrets/a", ".keys/"}; err != nil || !reflect.DeepEqual(got.Guards.ForbidPath, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestEmptyFilesAreTheDefaults(t *testing.T) {
	for _, text := range []string{"", "# nothing\n", "---\n", "guards:\n  forbid_path:\n    # - old/\nnetwork:\n"} {
		if got, err := Parse([]byte(text)); err != nil || !reflect.DeepEqual(got, Default()) {
			t.Errorf("%q: got %+v, %v", text, got, err)
		}
	}
	if got, err := Parse([]byte("network: {allow: []}")); err != nil || len(got.Network.Allow) != 0 {
		t.Errorf("an empty list: got %+v, %v", got, err)
	}
}

func TestFaultsNameTheirLineAndCause(t *testing.T) {
	for _, test := range []struct {
		text  string
		line  int
		cause string
	}{
		{"guards:\n  forbid_paths: [a]", 2, `did you mean "forbid_path"`},
		{"agent: x\nforbid_path: [a]", 2, `belongs under "guards"`},
		{"guards:\n  network: {}", 2, "top level"},
		{"guards:\n  forbid_path:\n    - !keep", 3, "quotes"},
		{"guards:\n  forbid_path:\n    - a\n    - *.pem", 4, "quotes"},
		{"guards:\n  writable:\n    - ~", 3, "empty item"},
		{"agent: a\n---\nagent: b", 2, "second document"},
		{"agent: a\nagent: b", 2, "already set at line 1"},
		{"guards:\n\tpush: never", 2, "tab"},
		{"network:\n  allow:", 2, "no value"},
		{"network:\n  allow:\n    - a.example\n    - https://b.example/", 4, "not a host"},
		{"network:\n  allow: a.example b.example", 2, "not a host"},
		{"guards:\n  forbid_path: secrets/, keys/", 2, "one item"},
		{"guards:\n  forbid_path:\n    -secrets/\n    -keys/", 3, "one item"},
		{"guards:\n  forbid_cmd: |\n    make deploy\n    make ship", 2, "one item"},
		{"guards:\n  forbid_path: [a, “*.pem”]", 2, "curly"},
		{"guards:\n  forbid_path:\n    - a\n    - a/./secrets", 4, "match nothing"},
		{"guards: {forbid_path: [../keys]}", 1, "match nothing"},
		{`guards: {forbid_path: [config\prod.json]}`, 1, "backslash"},
		{"guards: {writable: [$HOME/data]}", 1, "write ~"},
		{"agent: claude | tee log", 1, "plain list of words"},
		{"validators:\n  - run: x\n    timeout: 0", 3, "above zero"},
		{"network:\n  allow:\n    - localhost: 5432", 3, "single value"},
		{"guards: {disable: [git-psuh]}", 1, `did you mean "git-push"`},
		{"guards: {push: always}", 1, "never, verified"},
		{"guards: {forbid_cmd: ['ls; rm x']}", 1, "plain list of words"},
		{"validators:\n  - name: a", 2, "run: COMMAND"},
		{"validators:\n  - {name: a, run: x}\n  - {name: a, run: y}", 3, "two validators"},
		{"validators:\n  - run: x\n    timeout: 10", 3, "10m"},
		{"isolation: {memory: 4}", 1, "4g"},
		{"isolation: {pass_env: [KEY=hunter22]}", 1, "names"},
		{"budget: {attempts: 0}", 1, "from 1"},
		{"budget: {usd: NaN}", 1, "plain number"},
		{"agent: a\n# caf\xe9\n", 2, "UTF-8"},
		{"```yaml\nagent: a\n```", 1, "fence"},
		{"agent: a\nsetup:\u00a0b\nnotify: c", 2, "no-break"},
		{"just words", 1, "key: value"},
		{"agent: 'open\n", 2, "quotes"},
		{"#" + strings.Repeat("x", MaxSize), 1, "larger than"},
	} {
		_, err := Parse([]byte(test.text))
		fault, ok := errors.AsType[*Error](err)
		if !ok || fault.Line != test.line || !strings.Contains(fault.Cause, test.cause) || strings.Contains(fault.Cause, "hunter22") {
			t.Errorf("%.60q: got %v, want line %d and %q", test.text, err, test.line, test.cause)
		}
	}
}

func TestOnlyAMissingFileIsNoConfig(t *testing.T) {
	root := t.TempDir()
	path := filepath.Join(root, File)
	if text, err := Read(root); text != nil || err != nil {
		t.Errorf("missing: got %q, %v", text, err)
	}
	if err := os.Mkdir(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	for name, create := range map[string]func() error{
		"dangling link": func() error { return os.Symlink("nowhere", path) },
		"folder":        func() error { return os.Mkdir(path, 0o755) },
		"pipe":          func() error { return syscall.Mkfifo(path, 0o600) },
	} {
		if err := create(); err != nil {
			t.Fatal(err)
		}
		if _, err := Read(root); err == nil {
			t.Errorf("%s: no error", name)
		}
		_ = os.Remove(path)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(sample))
	f.Add([]byte("guards: &a {forbid_path: *a}"))
	f.Fuzz(func(t *testing.T, text []byte) {
		c, err := Parse(text)
		if fault, ok := errors.AsType[*Error](err); (c == nil) != ok || ok && fault.Line < 1 {
			t.Errorf("got %v, %v", c, err)
		}
	})
}
