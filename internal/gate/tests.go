package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Status is how one test ended.
type Status string

// The ways a test can end. An expected failure or a to-do counts as skipped.
const (
	Passed  Status = "passed"
	Failed  Status = "failed"
	Skipped Status = "skipped"
)

// A Case is one test.
type Case struct {
	// In is its package, file or class, where the runner gives one.
	In     string `json:"in,omitempty"`
	Name   string `json:"name"`
	Status Status `json:"status"`
	// Group names the test that this one is a subtest or a parameter set of.
	// Such names may differ from run to run.
	Group string `json:"group,omitempty"`
	// File marks a whole file that the runner reports as one test, because it
	// failed to load or declares none.
	File bool `json:"file,omitempty"`
}

func (c Case) String() string {
	if c.In == "" {
		return c.Name
	}
	return c.Name + " (" + c.In + ")"
}

// Tests is what a validator's test runners reported.
type Tests struct {
	// Formats names the runners, such as "go test".
	Formats []string `json:"formats"`
	Passed  int      `json:"passed"`
	Failed  int      `json:"failed"`
	Skipped int      `json:"skipped"`
	// Cached counts the Go packages whose result came from Go's cache.
	Cached int `json:"cached,omitempty"`
	// Cases holds the tests that the output named, which may be fewer than it counted.
	Cases []Case `json:"cases,omitempty"`
}

// maxCases bounds the names kept. Beyond it, tests are only counted.
const maxCases = 200_000

// Ran is the number of tests that were not skipped.
func (t *Tests) Ran() int { return t.Passed + t.Failed }

// String gives the counts. A nil *Tests was not measured.
func (t *Tests) String() string {
	if t == nil {
		return "tests not measured"
	}
	s := fmt.Sprintf("%d passed", t.Passed)
	if t.Failed > 0 {
		s += fmt.Sprintf(", %d failed", t.Failed)
	}
	if t.Skipped > 0 {
		s += fmt.Sprintf(", %d skipped", t.Skipped)
	}
	if t.Cached > 0 {
		s += ", some from Go's cache"
	}
	return s
}

// Failures returns the names of the failed tests, as far as they are known.
func (t *Tests) Failures() []string {
	if t == nil {
		return nil
	}
	var names []string
	for _, c := range t.Cases {
		if c.Status == Failed {
			names = append(names, c.String())
		}
	}
	return names
}

// count records that format reported n more tests with a status.
func (t *Tests) count(format string, s Status, n int) {
	if !slices.Contains(t.Formats, format) {
		t.Formats = append(t.Formats, format)
	}
	switch s {
	case Passed:
		t.Passed += n
	case Failed:
		t.Failed += n
	case Skipped:
		t.Skipped += n
	}
}

// name records tests that are counted apart.
func (t *Tests) name(cases ...Case) {
	for _, c := range cases[:min(len(cases), maxCases-len(t.Cases))] {
		c.Name = cmp.Or(c.Name, "(unnamed)")
		t.Cases = append(t.Cases, c)
	}
}

// named reports whether every test that ran is among the cases.
func (t *Tests) named() bool {
	n := 0
	for _, c := range t.Cases {
		if c.Status != Skipped {
			n++
		}
	}
	return n >= t.Ran()
}

// clean takes secrets out of the names, and the tree's place on disk, so that
// they compare with those from another copy of the tree.
func (t *Tests) clean(dir string, redact func(string) string) {
	if t == nil {
		return
	}
	tidy := func(s string) string { return cut(redact(strings.ReplaceAll(s, dir+"/", ""))) }
	for i, c := range t.Cases {
		c.In, c.Name, c.Group = tidy(c.In), tidy(c.Name), tidy(c.Group)
		t.Cases[i] = c
	}
}
