package forbid

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentrelay/internal/config"
	"agentrelay/internal/realpath"
)

func write(t *testing.T, file, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// TestPatternsAgreeWithGit holds seeded lists of patterns to git check-ignore.
func TestPatternsAgreeWithGit(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	git := func(stdin string, args ...string) string {
		cmd := exec.Command("git", args...)
		cmd.Dir, cmd.Env, cmd.Stdin = dir, []string{"HOME=" + dir, "GIT_CONFIG_NOSYSTEM=1"}, strings.NewReader(stdin)
		out, err := cmd.Output()
		if err != nil && cmd.ProcessState.ExitCode() != 1 {
			t.Fatalf("git %s: %v", args, err)
		}
		return string(out)
	}
	git("", "init", "-q", "--template=")
	folders := []string{"a", "b", "a/b", "a/a", "a/b/a", "b/ab"}
	paths := slices.Clone(folders)
	for _, folder := range append(folders, ".") {
		for _, name := range []string{"x", "a.c", "B", "x y", "x ", "{a,b}", "[a]", "#x", "!x", "1", "-", "é", "*"} {
			paths = append(paths, filepath.Join(folder, name))
			write(t, filepath.Join(dir, folder, name), "")
		}
	}
	pieces := []string{
		"a", "b", "x", "*", "**", "a*", "*.c", "?.c", "[ab]", "[!a]", "[^b]*", "[a-c]", "[]a]", "[a-]", "[[:upper:]]", "[[:digit:]x]",
		`\[a]`, "{a,b}", `\#x`, "#x", `\!x`, `x\ `, "x ", "x y", "é", `\*`, "[a", "a[.-0]b", "*b",
	}
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(list ...string) string { return list[random.IntN(len(list))] }
	for range 400 {
		lines := make([]string, 1+random.IntN(3))
		for i := range lines {
			lines[i] = pick("", "", "", "/", "!", "!/") + pick(pieces...)
			for range random.IntN(3) {
				lines[i] += "/" + pick(pick(pieces...), "a", "b", "*", "**")
			}
			lines[i] += pick("", "", "/")
		}
		write(t, dir+"/.git/info/exclude", strings.Join(lines, "\n")+"\n")
		// After "./", git takes no name for a pattern.
		ignored := strings.Split(git("./"+strings.Join(paths, "\x00./"), "check-ignore", "--no-index", "--stdin", "-z"), "\x00")
		list := compile(lines, realpath.Exact)
		for _, path := range paths {
			if _, got := list.match(path, slices.Contains(folders, path)); got != slices.Contains(ignored, "./"+path) {
				t.Fatalf("%q on %q: got %v, unlike git", lines, path, got)
			}
		}
	}
}

func TestBuiltIn(t *testing.T) {
	t.Parallel()
	home := realpath.Resolve(t.TempDir())
	tree := home + "/project"
	write(t, tree+"/server.pem", "-----BEGIN EC PRIVATE KEY-----\n")
	write(t, tree+"/ca.pem", "-----BEGIN CERTIFICATE-----\n")
	write(t, tree+"/venv/.env/pyvenv.cfg", "")
	write(t, home+"/dotfiles/netrc", "")
	if err := os.Symlink("dotfiles/netrc", home+"/.netrc"); err != nil {
		t.Fatal(err)
	}
	list := New(config.Guards{}, tree, home)
	for name, want := range map[string]bool{
		".env": true, "a/.env.local": true, "prod.env": true, "tls.key": true, "id_ed25519": true, "server.pem": true,
		"../.ssh/work": true, "../.aws/credentials": true, "../dotfiles/netrc": true,
		".env.example": false, ".envoy": false, "ca.pem": false, "id_rsa.pub": false, "venv/.env": false,
		"node_modules/a/.env": false, "../.ssh/known_hosts": false, "../.aws/config": false, ".ssh/notes": false,
	} {
		if _, got := list.Find(filepath.Join(tree, name)); got != want {
			t.Errorf("%s: got %v", name, got)
		}
	}
	if got := list.StoreBeneath(home); got != home+"/.netrc" {
		t.Errorf("the store beneath the home folder is %q", got)
	}
}

func TestCase(t *testing.T) {
	t.Parallel()
	guards := config.Guards{ForbidPath: []string{"secrets/"}}
	for _, names := range []realpath.Case{realpath.Exact, realpath.Folded} {
		list := NewWithCase(guards, "/no/tree", "/no/home", names)
		for _, file := range []string{"/no/TREE/Secrets/a", "/no/home/.SSH/work"} {
			if _, got := list.Match(file, false); got != bool(names) {
				t.Errorf("%s, folded %v: got %v", file, names, got)
			}
		}
	}
}

func FuzzPattern(f *testing.F) {
	f.Add("a/**/[!b-d]?\\*", "a/x/ab*")
	f.Fuzz(func(t *testing.T, line, path string) {
		_, matched := compile([]string{line}, realpath.Exact).match(path, false)
		if _, again := compile([]string{"!" + line, line}, realpath.Exact).match(path, false); matched && !again {
			t.Errorf("an earlier pattern won over %q on %q", line, path)
		}
	})
}
