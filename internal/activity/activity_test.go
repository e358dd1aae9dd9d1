package activity

import (
	"os"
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
		"the end of a refused call":  {"idle:s/ ended:s/1 began:s/1 ended:s/1", "ppcp"},
	} {
		t.Run(name, func(t *testing.T) {
			log, start := Log(t.TempDir()+"/new/log"), time.Unix(1e9, 1)
			for i, step := range strings.Fields(test.steps) {
				mark, key, _ := strings.Cut(step, ":")
				if err := log.Add(Mark(mark), key, start.Add(time.Duration(i)*time.Second)); err != nil {
					t.Fatal(err)
				}
			}
			pauses, got := log.Pauses(), ""
			for i := range test.want {
				got += map[bool]string{true: "p", false: "c"}[pauses.Holds(start.Add(time.Duration(i)*time.Second+time.Second/2))]
			}
			if got != test.want || pauses.Holds(start.Add(-time.Second)) {
				t.Errorf("got %s, want %s, from %v", got, test.want, pauses)
			}
		})
	}
}

func TestAWriteAtTheStartOfACallIsTheCalls(t *testing.T) {
	dir := t.TempDir()
	log := Log(dir + "/log")
	_ = log.Add(Idle, "", time.Now().Add(-time.Minute))
	for range 200 {
		_ = log.Add(Began, "call", time.Now())
		if err := os.WriteFile(dir+"/file", []byte("text"), 0o600); err != nil {
			t.Fatal(err)
		}
		_ = log.Add(Ended, "call", time.Now())
		if log.Pauses().Saved(dir + "/file") {
			t.Fatal("the write fell in a pause")
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("1 idle 5 \"\"\n1 began 9 \"a\"\n1 ended 7 \"a\"\n1 idle 2")
	f.Fuzz(func(t *testing.T, text string) {
		var last int64
		for _, p := range parse(text) {
			if p.from < last || p.to < p.from {
				t.Fatalf("out of order: %v", parse(text))
			}
			last = p.to
		}
	})
}
