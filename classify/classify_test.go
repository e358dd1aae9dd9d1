package classify_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"agentrelay/classify"
	"agentrelay/classify/action"
)

func classifyIn(dir, text string) []action.Action {
	return classify.Classify(classify.Request{Script: text, Dir: dir, Env: []string{"HOME=/home/dev", "PATH=/usr/bin"}})
}

// certain returns the first action of a kind that is not marked uncertain.
func certain(actions []action.Action, kind action.Kind) (action.Action, bool) {
	i := slices.IndexFunc(actions, func(a action.Action) bool { return a.Kind == kind && !a.Uncertain })
	if i < 0 {
		return action.Action{}, false
	}
	return actions[i], true
}

func TestBytesReachTheActionsUnchanged(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"\xff\xfe", "caf\xe9", "\U0010FE00\x01", "a\rb"} {
		for _, text := range []string{"rm " + name, "rm '" + name + "'", `eval "rm ` + name + `"`} {
			if a, _ := certain(classifyIn("/w", text), action.Delete); a.Path != "/w/"+name {
				t.Errorf("%q deletes %q", text, a.Path)
			}
		}
	}
}

func TestLinesBeforeASyntaxErrorAreReported(t *testing.T) {
	t.Parallel()
	actions := classifyIn("/w", "git push\nif then")
	if _, found := certain(actions, action.Push); !found || !strings.Contains(actions[len(actions)-1].Detail, "does not parse: 2:") {
		t.Errorf("got %v", actions)
	}
}

func TestAHiddenFileStaysOutOfTheActions(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	writeFile(t, dir+"/vars", "TOKEN=hunter2\n")
	for _, text := range []string{". ./vars; run $TOKEN", "run $(cat vars)", "read x < vars; run $x", "xargs run < vars", "ln -s vars v; run $(<v)"} {
		r := classify.Request{Script: text, Dir: dir, Env: []string{}}
		if !strings.Contains(fmt.Sprint(classify.Classify(r)), "hunter2") {
			t.Errorf("%q: the file is not followed even when it may be", text)
		}
		r.Hidden = func(path string) bool { return strings.HasSuffix(path, "/vars") }
		if got := fmt.Sprint(classify.Classify(r)); strings.Contains(got, "hunter2") {
			t.Errorf("%q: %s", text, got)
		}
	}
}

func TestSucceededCountsOnlyWhatMustHaveSucceeded(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"a && b && z": "a b", "a; b && z": "b", `a && b "$(c)" && z`: "b", "a || b && c && z": "c", "a && b || z": "",
		"a && ! b && z": "", "a | b && z": "", "a && (b; c) && z": "", "a && sh -c 'b; z'": "", "sh -c 'a; b' && z": "",
		"f() { a; b; }; f && z": "", "a && false || z": "", "true || a && z": "",
	} {
		actions := classifyIn("/w", text)
		z := slices.IndexFunc(actions, func(a action.Action) bool { return a.Argv[0] == "z" })
		var got []string
		for _, a := range actions[z-actions[z].Succeeded : z] {
			got = append(got, a.Argv[0])
		}
		if got := strings.Join(slices.Compact(got), " "); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func FuzzClassify(f *testing.F) {
	for _, text := range slices.Concat(samples(f, "exact"), samples(f, "bash"), samples(f, "zsh")) {
		f.Add(text)
	}
	f.Add(`find . \( -name 'a*' -o ! -type d \) -exec env -S 'x ${Y}' {} + | xargs -I{} parallel tmux new {1/.} ::: a`)
	f.Add(`zsh -c 'for x (a b) print -l ${(f)x:h} *(N) =ls'; fd -e x -x su -c y; screen -X stuff z`)
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		for _, a := range classifyIn(dir, text) {
			if a.Kind == action.Unreadable && strings.HasPrefix(a.Detail, "internal error") {
				t.Fatal(a.Detail)
			}
		}
	})
}
