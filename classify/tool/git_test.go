package tool

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// gitIn runs the real git in a folder of its own, with none of the user's config.
func gitIn(dir string, args ...string) (string, error) {
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Env = dir, []string{"HOME=" + dir, "PATH=/usr/local/bin:/usr/bin:/bin", "GIT_CONFIG_NOSYSTEM=1"}
	out, err := cmd.Output()
	return string(out), err
}

// TestGitRowsAgreeWithGit holds each row to the options that git itself lists.
// An option that we leave out must not pass for an abbreviation of one that we
// list, and one that takes a value must take it here too.
func TestGitRowsAgreeWithGit(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	if _, err := gitIn(dir, "init", "-q"); err != nil {
		t.Fatal(err)
	}
	commands, err := gitIn(dir, "--list-cmds=parseopt")
	if err != nil {
		t.Fatal(err)
	}
	// In these, a value that is taken for an operand would change the verdict.
	strict := strings.Fields("commit checkout switch restore reset clean rm branch push fetch clone config init grep")
	for name := range strings.FieldsSeq(commands) {
		row := table()["git-"+name]
		if row == nil || row.Style&Raw != 0 {
			continue
		}
		spec := row.compiled(nil)
		listed, _ := gitIn(dir, name, "--git-completion-helper-all") // a few commands have no such list
		for option := range strings.FieldsSeq(listed) {
			long, ok := strings.CutPrefix(option, "--")
			if !ok || long == "" {
				continue
			}
			long, takesValue := strings.CutSuffix(long, "=")
			known := spec.find(long)
			if other := spec.abbreviated(long); known == nil && other != nil {
				t.Errorf("git %s --%s is read as --%s", name, long, other.name)
			}
			if takesValue && slices.Contains(strict, name) && (known == nil || known.arity == noValue) {
				t.Errorf("git %s --%s takes a value", name, long)
			}
		}
	}
}

func TestGitWordsSplitAsGitDoes(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for _, text := range []string{
		`a b`, `a   "b c" 'd e'`, `a\ b`, `'a\b' "a\"b"`, `'it'\''s'`, `%C(red)%h;|&$x`, `a "" b`, "a\tb", `'k'='v w'`,
	} {
		want, err := gitIn(dir, "-c", "alias.x=rev-parse --sq-quote "+text, "x")
		if err != nil {
			t.Fatal(text, err)
		}
		got, _ := gitIn(dir, append([]string{"rev-parse", "--sq-quote"}, splitGitWords(text)...)...)
		if got != want {
			t.Errorf("%s: got %s, git gives %s", text, got, want)
		}
	}
}

// FuzzGitOverrides checks that any setting survives being passed on to a child.
func FuzzGitOverrides(f *testing.F) {
	f.Add(`it's "x" \ y`)
	f.Fuzz(func(t *testing.T, value string) {
		splitGitWords(value)
		want := []gitOverride{{Key: "a.b", Value: value}, {Key: "c.d", Value: "e"}}
		if got := (Call{}).withGitOverrides(want).commandLineGitOverrides(); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
