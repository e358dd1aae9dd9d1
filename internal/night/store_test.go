package night

import (
	"errors"
	"io/fs"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"agentrelay/internal/state"
)

func TestListReturnsWhatItCanRead(t *testing.T) {
	dir := state.Dir(t.TempDir())
	day := func(n int) Run { return Run{Began: time.Date(2026, 1, n, 0, 0, 0, 0, time.UTC)} }
	resumed := &Night{ID: "a", Runs: []Run{day(1), day(3)}, Tasks: []*Task{{Turns: []Turn{{Usage: Usage{USD: new(0.0)}}, {}}}}}
	between := &Night{ID: "b", Runs: []Run{day(2)}}
	for _, n := range []*Night{resumed, between} {
		if err := n.Save(dir); err != nil {
			t.Fatal(err)
		}
	}
	for name, text := range map[string]string{"torn": `{"version":1,`, "newer": `{"version":2}`, "hollow": `{"version":1}`} {
		if err := os.WriteFile(dir.Nights()+"/"+name+".json", []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	nights, err := List(dir)
	if !reflect.DeepEqual(nights, []*Night{between, resumed}) {
		t.Errorf("got %+v", nights)
	}
	for _, want := range []string{"torn.json is damaged", "newer.json has version 2", "hollow.json is damaged"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want %q", err, want)
		}
	}
}

func TestPruneKeepsWhatSaysThatATaskIsDone(t *testing.T) {
	dir, now := state.Dir(t.TempDir()), time.Now()
	here, gone := string(dir), dir.Join("gone")
	var nights []*Night
	add := func(id, file, tree string, age time.Duration, started bool) {
		r := Run{Seen: now.Add(-age)}
		if started {
			r.Ready = r.Seen
		}
		n := &Night{ID: id, File: file, Tree: tree, Runs: []Run{r}}
		if err := errors.Join(n.Save(dir), os.WriteFile(n.Path(dir, "agent.log"), nil, 0o600)); err != nil {
			t.Fatal(err)
		}
		nights = append(nights, n)
	}
	add("followed", here, here, kept, true)
	add("last", here, gone, kept, true)
	add("not-started", here, gone, kept, false)
	add("list-gone", gone, gone, kept, true)
	add("not-accepted", gone+"2", here, kept, true)
	add("young", gone+"3", gone, kept-time.Hour, true)
	Prune(dir, nights, now)
	left, _ := fs.Glob(os.DirFS(dir.Nights()), "*")
	if got, want := strings.Join(left, " "), "last.json not-accepted.json young.agent.log young.json"; got != want {
		t.Errorf("left %s, want %s", got, want)
	}
}
