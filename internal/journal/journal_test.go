package journal

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"agentrelay/internal/redact"
)

func note(t *testing.T, w *Writer, text string) {
	t.Helper()
	if err := w.Append(Event{Kind: Note, Text: text}, redact.New()); err != nil {
		t.Error(err)
	}
}

func texts(t *testing.T, r *Reader) (list []string) {
	t.Helper()
	for event := range r.Events() {
		list = append(list, event.Text)
	}
	if err := r.Err(); err != nil {
		t.Fatal(err)
	}
	return list
}

func TestATornLineSpoilsNoOther(t *testing.T) {
	dir := t.TempDir()
	whole := `{"v":1,"kind":"note","text":"first"}` + "\n" + `{"v":2,"kind":"later","text":"newer","extra":[]}` + "\n"
	if err := os.WriteFile(path(dir, 1), []byte(whole+`{"v":1,"kind":"no`), 0o600); err != nil {
		t.Fatal(err)
	}
	r := &Reader{Dir: dir}
	if got := texts(t, r); !slices.Equal(got, []string{"first", "newer"}) || r.Damaged != 0 {
		t.Errorf("got %q, %d damaged", got, r.Damaged)
	}
	note(t, NewWriter(dir), "after")
	if got := texts(t, r); !slices.Equal(got, []string{"after"}) || r.Damaged != 1 {
		t.Errorf("got %q, %d damaged", got, r.Damaged)
	}
}

func TestAReaderFollowsAWriterAcrossFiles(t *testing.T) {
	const count = 2000
	w := &Writer{dir: t.TempDir(), fileSize: 16 << 10}
	var writing sync.WaitGroup
	writing.Go(func() {
		for i := range count {
			note(t, w, strconv.Itoa(i))
		}
	})
	r := &Reader{Dir: w.dir}
	for next := 0; next < count; {
		for _, text := range texts(t, r) {
			if text != strconv.Itoa(next) {
				t.Fatalf("got %s, want %d", text, next)
			}
			next++
		}
	}
	writing.Wait()
	if tail := texts(t, &Reader{Dir: w.dir, At: Tail(w.dir, 300)}); len(tail) == 0 || len(tail) > 5 || tail[len(tail)-1] != strconv.Itoa(count-1) {
		t.Errorf("the tail is %q", tail)
	}
}

func TestOldFilesAreDropped(t *testing.T) {
	w := &Writer{dir: t.TempDir(), fileSize: 1}
	for i := range 2 * keptFiles {
		note(t, w, strconv.Itoa(i))
	}
	if got := texts(t, &Reader{Dir: w.dir}); len(got) != keptFiles || got[0] != strconv.Itoa(keptFiles) {
		t.Errorf("got %q", got)
	}
}

func TestLinesStayTextAndShort(t *testing.T) {
	w := NewWriter(t.TempDir())
	command := "echo \x1b]0;title\a \u009b2J \u202egnp\r\n" + strings.Repeat("long ", 1<<20)
	if err := w.Append(Event{Kind: Deny, Command: command, Reason: "\x1b[2J"}, redact.New()); err != nil {
		t.Fatal(err)
	}
	events := slices.Collect((&Reader{Dir: w.dir, Kinds: []Kind{Deny}}).Events())
	if len(events) != 1 || len(events[0].Command) > 2*textLimit || strings.ContainsAny(string(events[0].AppendJSON(events[0].AppendText(nil, true))), "\x1b\a\u009b\u202e\r") {
		t.Fatalf("got %.200v", events)
	}
	if lines := strings.Count(string(events[0].AppendText(nil, true)), "\n"); lines != 1 {
		t.Errorf("it takes %d lines", lines)
	}
}

func TestAnotherProcessAppendsNoArguments(t *testing.T) {
	w := NewWriter(t.TempDir())
	note(t, w, "before")
	for _, command := range []string{"git push unknown-secret", "A=unknown-secret make", "ls"} {
		if err := AppendWithoutDaemon(w.dir, Event{Kind: Deny, Command: command, Reason: command}, redact.New()); err != nil {
			t.Fatal(err)
		}
	}
	var got []string
	for e := range (&Reader{Dir: w.dir, Kinds: []Kind{Deny}}).Events() {
		got = append(got, e.Command+e.Reason+" "+strconv.FormatBool(e.NoDaemon))
	}
	if want := []string{"git … true", "… true", "ls true"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	r := &Reader{Dir: w.dir, At: w.End()}
	note(t, w, "after")
	if got := texts(t, r); !slices.Equal(got, []string{"after"}) || r.Damaged != 0 {
		t.Errorf("from the end it reads %q, and %d damaged", got, r.Damaged)
	}
}

// BenchmarkAppend writes a refusal, which waits for that.
func BenchmarkAppend(b *testing.B) {
	w := NewWriter(b.TempDir())
	e := Event{
		Kind: Deny, Run: "20270102-030400-k3xq7a", Entrance: "agent-hook", Command: "git push origin main", Dir: "/home/dev/project",
		Rule: "git-push", Reason: "pushing is left to the owner", Fix: "guards: {push: verified}",
	}
	for b.Loop() {
		if err := w.Append(e, redact.New()); err != nil {
			b.Fatal(err)
		}
	}
}
