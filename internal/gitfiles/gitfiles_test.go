package gitfiles

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func git(t *testing.T, home, dir string, args ...string) string {
	t.Helper()
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Env = dir, []string{"HOME=" + home, "GIT_CONFIG_NOSYSTEM=1"}
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("git %s: %v", args, err)
	}
	return string(out)
}

func write(t *testing.T, file, text string) {
	t.Helper()
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// listed reads the output of git config --list -z.
func listed(out string) []Setting {
	var settings []Setting
	for record := range strings.SplitSeq(strings.TrimSuffix(out, "\x00"), "\x00") {
		key, value, ok := strings.Cut(record, "\n")
		if !ok {
			value = "true"
		}
		settings = append(settings, Setting{key, value})
	}
	return settings
}

var samples = []string{
	"[a]\nb = c\nB=d\n\tflag\n",
	"\ufeff[Alias]\r\n\tUp = push  origin   # why\r\n",
	"[a \"Sub.sec \\\"q\\\" \\x\"] b = 1 ; c\n[old.Style]\nk=v",
	"[a]\nb = \" x # y \" z\nc = one \\\n two\nd = \\n\\t\\b\\\\\\\"\ne =\nf = \"\"\n",
	"# only\n; comments\n[a][b]\nc-1=2",
	"[alias]\nx = \"!f() { git \\\"$@\\\"; }; f\"\n",
}

func TestParseAgreesWithGit(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for _, text := range samples {
		write(t, dir+"/file", text)
		if got, want := Parse(text), listed(git(t, dir, dir, "config", "-f", "file", "--list", "-z")); !slices.Equal(got, want) {
			t.Errorf("%q:\n got %q\nwant %q", text, got, want)
		}
	}
}

func TestReaderAgreesWithGit(t *testing.T) {
	t.Parallel()
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	global := "[user]\nname=A\nemail=a@example.com\n[include]\npath=~/plain\npath=missing\n"
	for i, condition := range []string{"gitdir:~/work/", "gitdir:other/", "gitdir/i:WORK/", "gitdir:./work/.git", "onbranch:fix/", "onbranch:main"} {
		name := string(rune('a' + i))
		global += "[includeIf \"" + condition + "\"]\npath=" + name + "\n"
		write(t, home+"/"+name, "[from]\nfile="+name)
	}
	write(t, home+"/.gitconfig", global)
	write(t, home+"/plain", "[from]\nfile=plain")
	git(t, home, home, "init", "-q", "-b", "main", "work")
	git(t, home, home, "init", "-q", "--bare", "-b", "other", "bare")
	work := home + "/work"
	git(t, home, work, "commit", "--allow-empty", "-qm", "x")
	git(t, home, work, "worktree", "add", "-qb", "fix/a", "../linked")
	git(t, home, work, "config", "extensions.worktreeConfig", "true")
	git(t, home, home+"/linked", "config", "--worktree", "from.file", "worktree")

	reader := NewReader(home, []string{"GIT_CONFIG_NOSYSTEM=1"})
	for _, dir := range []string{home, work, work + "/.git", home + "/linked", home + "/bare"} {
		if got, want := reader.Settings(GitDir(dir)), listed(git(t, home, dir, "config", "--list", "-z")); !slices.Equal(got, want) {
			t.Errorf("%s:\n got %q\nwant %q", dir, got, want)
		}
	}
}

func TestReaderSeesChangesAndEndsCycles(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	file := home + "/.gitconfig"
	reader := NewReader(home, []string{"GIT_CONFIG_NOSYSTEM=1"})
	for i, value := range []string{"aaaa", "push", "pull"} {
		write(t, file, "[alias]\nx="+value+"\n[include]\npath=.gitconfig\npath=.gitconfig")
		if old := time.Now().Add(-time.Hour); i == 0 && os.Chtimes(file, old, old) != nil {
			t.Fatal("can't age the file")
		}
		if got := reader.Lookup()(home, "Alias.X"); len(got) == 0 || got[0] != value {
			t.Errorf("got %q, want %s", got, value)
		}
	}
}

func TestSelectEverySubsection(t *testing.T) {
	t.Parallel()
	settings := Parse("[remote]\nurl=no\n[remote \"A.b\"]\nurl=1\npushurl=no\n[remote \"c\"]\nURL=2")
	if got, want := Select(settings, "remote.*.url"), []string{"A.b\n1", "c\n2"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range samples {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		settings := Parse(text)
		for _, s := range settings[:min(len(settings), 20)] {
			if strings.Contains(s.Key, "\n") || !slices.Contains(Select(settings, s.Key), s.Value) {
				t.Errorf("%q can't be looked up", s)
			}
		}
	})
}
