package activity

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"
)

// Each step takes a second. want has a letter for the middle of each: p for a pause, c for a call.
func TestPauses(t *testing.T) {
	for name, test := range map[string]struct{ steps, want string }{
		"one call":                   {"idle:s/ began:s/1 ended:s/1", "pcp"},
		"no start was told":          {"began:s/1 ended:s/1", "cp"},
		"overlapping calls":          {"idle:s/ began:s/1 began:s/2 ended:s/1 ended:s/2", "pcccp"},
		"calls with one key":         {"idle:s/ began:s/sh began:s/sh ended:s/sh ended:s/sh", "pcccp"},
		"an end that was never told": {"idle:s/ began:s/1 began:s/2 ended:s/2 idle:s/", "pcccp"},
		"another's idleness":         {"idle:s/ began:s/1 idle:t/ idle:s/", "pccp"},
		"a call that was cut short":  {"idle:s/ began:s/1 began:s/2 cut:s/ began:s/3", "pcppc"},
		"the end of a refused call":  {"idle:s/ ended:s/1 began:s/1 ended:s/1", "ppcp"},
	} {
		t.Run(name, func(t *testing.T) {
			var calls timeline
			start, got := time.Unix(1e9, 1), ""
			for i, step := range strings.Fields(test.steps) {
				mark, key, _ := strings.Cut(step, ":")
				calls.add(Mark(mark), key, start.Add(time.Duration(i)*time.Second))
			}
			for i := range test.want {
				got += map[bool]string{true: "p", false: "c"}[calls.inPause(start.Add(time.Duration(i)*time.Second+time.Second/2))]
			}
			if got != test.want || calls.inPause(start.Add(-time.Second)) {
				t.Errorf("got %s, want %s, from %v", got, test.want, calls.pauses)
			}
		})
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAWriteAtTheStartOfACallIsTheCalls(t *testing.T) {
	root := t.TempDir()
	log := Open(t.TempDir()+"/log", root, func() []string { return nil })
	must(t, log.Start(""))
	for range 200 {
		must(t, log.Add(Began, "call"))
		must(t, os.WriteFile(root+"/file", []byte("text"), 0o600))
		must(t, log.Add(Ended, "call"))
		if log.Saved(root + "/file") {
			t.Fatal("the write fell in a pause")
		}
	}
}

func TestSaved(t *testing.T) {
	// A step is shell text for the owner or the agent to run, or a restart of the daemon.
	for name, test := range map[string]struct{ steps, owners, agents string }{
		"a deletion, then work beside it":  {"owner rm a;agent touch new", "a", "new"},
		"a deletion, then a save beside":   {"agent rm a;owner touch new", "new", "a"},
		"a deletion each":                  {"agent rm a;owner rm b;agent rm d/x", "b", "a d/x"},
		"a folder is deleted":              {"owner rm -r d;agent rm a", "d/x d/e/y", "a"},
		"a folder goes after its file":     {"agent rm -r d/e;owner touch d/new", "d/new", "d/e/y"},
		"a folder is renamed":              {"owner mv d f;agent touch f/x", "d/x f/e/y", "f/x"},
		"the agent renames a folder":       {"agent mv d f;owner touch new", "new", "d/x f/x f/e/y"},
		"a file comes back and goes again": {"owner rm a;agent true;owner touch a;agent rm a", "", "a"},
		"a folder that is not listed":      {"agent mkdir n;agent touch n/a n/b;owner rm n/a", "n/a", "n/b"},
		"a new daemon":                     {"agent rm d/x;owner rm a;restart", "a", "d/x"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			root, file := t.TempDir(), t.TempDir()+"/new/log"
			sh := func(text string) { must(t, exec.Command("sh", "-c", `cd "$0" && `+text, root).Run()) }
			open := func() *Log { return Open(file, root, func() []string { return []string{"d", "d/e"} }) }
			sh("mkdir -p d/e && touch a b d/x d/e/y")
			log := open()
			must(t, log.Start(""))
			for step := range strings.SplitSeq(test.steps, ";") {
				switch who, text, _ := strings.Cut(step, " "); who {
				case "owner":
					tick()
					sh(text)
					tick()
				case "agent":
					log.Look()
					must(t, log.Add(Began, "call"))
					sh(text)
					must(t, log.Add(Ended, "call"))
				default:
					log = open()
				}
			}
			log.Look()
			for _, path := range strings.Fields(test.owners + " " + test.agents) {
				if got := log.Saved(root + "/" + path); got != slices.Contains(strings.Fields(test.owners), path) {
					t.Errorf("%s is the owner's: %v", path, got)
				}
			}
		})
	}
}

// tick lets the clock of files move on. A longer wait changes nothing.
func tick() { time.Sleep(time.Until(latest(latest(time.Now())))) }

func FuzzParse(f *testing.F) {
	f.Add("1 idle 5 \"\"\n1 began 9 \"a\"\n1 ended 7 \"a\"\n1 idle 2")
	f.Fuzz(func(t *testing.T, text string) {
		var last time.Time
		pauses := parse(text).pauses
		for i, p := range pauses {
			if lasts := p.to.IsZero() && i == len(pauses)-1; p.from.Before(last) || p.to.Before(p.from) && !lasts {
				t.Fatalf("out of order: %v", pauses)
			}
			last = p.to
		}
	})
}
