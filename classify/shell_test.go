package classify_test

import (
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"agentrelay/classify"
	"agentrelay/classify/action"
	"agentrelay/internal/rig"
)

// standIns are the only programs, besides a few wrappers, that the real bash of
// these tests can find. Each records its arguments and changes nothing.
var standIns = map[string]string{"ok": "", "p": "", "ko": "exit 1", "say": `echo "$*"`}

const separator = "\x1f"

// A bench is a scratch folder in which shell text is both classified and run.
type bench struct {
	t             *testing.T
	bin, dir, log string
	env           []string
}

func newBench(t *testing.T) *bench {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	b := &bench{t: t, bin: root + "/bin", dir: root + "/work", log: root + "/log"}
	b.env = []string{"PATH=" + b.bin, "HOME=" + b.dir + "/sub", "GIVEN=from env", "LC_ALL=C"}
	must(t, os.Mkdir(b.bin, 0o755))
	for _, name := range strings.Fields("bash zsh sh env xargs find cat nice dirname basename") {
		rig.Need(t, name)
		program, err := exec.LookPath(name)
		must(t, err)
		must(t, os.Symlink(program, b.bin+"/"+name))
	}
	for name, rest := range standIns {
		record := `line=` + name + `; for word do line=$line` + separator + `$word; done; printf '%s\0' "$line" >>'` + b.log + "'"
		writeFile(t, b.bin+"/"+name, "#!/bin/sh\n"+record+"\n"+rest+"\n")
	}
	return b
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func writeFile(tb testing.TB, path, text string) {
	tb.Helper()
	must(tb, os.MkdirAll(filepath.Dir(path), 0o755))
	must(tb, os.WriteFile(path, []byte(text), 0o755))
}

// compare returns what classify says of text, and the stand-ins that shell ran.
func (b *bench) compare(shell, text string) (actions []action.Action, ran []string) {
	b.t.Helper()
	must(b.t, os.RemoveAll(b.dir))
	for _, name := range []string{"a.txt", "b.txt", "c d.md", ".hidden", "sub/e.txt"} {
		writeFile(b.t, b.dir+"/"+name, "one two\nthree\n")
	}
	writeFile(b.t, b.log, "")
	actions = classify.Classify(classify.Request{Argv: []string{shell, "-c", text, "sh"}, Dir: b.dir, Env: b.env})

	ctx, cancel := context.WithTimeout(b.t.Context(), time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, b.bin+"/"+shell, "-c", text, "sh")
	cmd.Dir, cmd.Env = b.dir, b.env
	// Every descendant holds this pipe, also one that outlives the shell with its
	// output redirected, and would write to the next text's log.
	alive, held, err := os.Pipe()
	must(b.t, err)
	defer alive.Close()
	cmd.ExtraFiles = []*os.File{held}
	_ = cmd.Run() // any status is fine
	must(b.t, held.Close())
	must(b.t, alive.SetReadDeadline(time.Now().Add(time.Minute)))
	_, err = io.ReadAll(alive)
	must(b.t, err)
	if ctx.Err() != nil {
		b.t.Fatalf("%s did not finish:\n%s", shell, text)
	}
	log, err := os.ReadFile(b.log)
	must(b.t, err)
	return actions, strings.FieldsFunc(string(log), func(r rune) bool { return r == 0 })
}

// started returns the reported programs in the form of the stand-ins' records.
func started(actions []action.Action) (lines []string) {
	for _, a := range actions {
		if a.Kind == action.Exec {
			lines = append(lines, strings.Join(a.Argv, separator))
		}
	}
	return lines
}

// covers reports whether a reported command, holes and all, stands for one that ran.
func covers(reported, ran string) bool {
	expr := regexp.QuoteMeta(reported)
	// A word that is only a hole may also be no word.
	expr = strings.NewReplacer(separator+action.Unknown, ".*", action.Unknown+separator, ".*", action.Unknown, ".*").Replace(expr)
	return regexp.MustCompile("(?s)^" + expr + "$").MatchString(ran)
}

// samples returns the lines of a file in testdata, where ⏎ is a line break.
func samples(tb testing.TB, name string) (texts []string) {
	tb.Helper()
	data, err := os.ReadFile("testdata/" + name + ".txt")
	must(tb, err)
	for line := range strings.SplitSeq(strings.TrimSpace(string(data)), "\n") {
		texts = append(texts, strings.ReplaceAll(line, "⏎", "\n"))
	}
	return texts
}

// TestOddSyntax holds the corners of each shell's grammar to that shell: the
// text is not refused, and each program that runs is reported by name.
func TestOddSyntax(t *testing.T) {
	t.Parallel()
	for _, shell := range []string{"bash", "zsh"} {
		b := newBench(t)
		for _, text := range samples(t, shell) {
			actions, ran := b.compare(shell, text)
			if a, refused := certain(actions, action.Unreadable); refused || len(ran) == 0 {
				t.Errorf("%s ran %q for %q, and classify says: %s", shell, ran, text, a.Detail)
				continue
			}
			named := slices.DeleteFunc(started(actions), func(line string) bool { return action.Prefix(line) == "" })
			for _, line := range ran {
				if !slices.ContainsFunc(named, func(r string) bool { return covers(r, line) }) {
					t.Errorf("%s ran %q for %q, which is not among %q", shell, line, text, named[1:])
				}
			}
		}
	}
}

// TestExactlyAsBash holds text that has nothing unknown in it to the real shell.
func TestExactlyAsBash(t *testing.T) {
	b := newBench(t)
	for _, text := range samples(t, "exact") {
		actions, ran := b.compare("bash", text)
		got := slices.DeleteFunc(started(actions), func(line string) bool {
			name, _, _ := strings.Cut(line, separator)
			_, standIn := standIns[name]
			return !standIn
		})
		if len(ran) == 0 || !slices.Equal(got, ran) {
			t.Errorf("%s\nclassify: %q\nbash:     %q", text, got, ran)
		}
	}
}
