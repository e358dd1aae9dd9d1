package rig

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

// A Result is how a command ended. Its checks fail the test, and chain.
type Result struct {
	t              testing.TB
	argv           []string
	Status         int
	Stdout, Stderr string
}

func (r Result) fail(format string, args ...any) {
	r.t.Helper()
	r.t.Fatalf("%.300q: "+format+"\nexit status %d\n--- stdout\n%.6000s--- stderr\n%.6000s", slices.Concat([]any{r.argv}, args, []any{r.Status, r.Stdout, r.Stderr})...)
}

// OK checks that the command succeeded.
func (r Result) OK() Result {
	r.t.Helper()
	return r.Exits(0)
}

// Exits checks the exit status.
func (r Result) Exits(status int) Result {
	r.t.Helper()
	if r.Status != status {
		r.fail("want exit status %d", status)
	}
	return r
}

// Fails checks that the command did not succeed.
func (r Result) Fails() Result {
	r.t.Helper()
	if r.Status == 0 {
		r.fail("want a failure")
	}
	return r
}

// Says checks that each text is in the command's stdout or stderr.
func (r Result) Says(texts ...string) Result {
	r.t.Helper()
	for _, text := range texts {
		if !strings.Contains(r.Stdout+r.Stderr, text) {
			r.fail("want %q in the output", text)
		}
	}
	return r
}

// Lacks checks that no text is in the command's stdout or stderr.
func (r Result) Lacks(texts ...string) Result {
	r.t.Helper()
	for _, text := range texts {
		if strings.Contains(r.Stdout+r.Stderr, text) {
			r.fail("want no %q in the output", text)
		}
	}
	return r
}

// Prints checks the command's whole stdout.
func (r Result) Prints(stdout string) Result {
	r.t.Helper()
	if r.Stdout != stdout {
		r.fail("want the output %q", stdout)
	}
	return r
}

// JSON decodes the command's stdout.
func (r Result) JSON(into any) {
	r.t.Helper()
	if err := json.Unmarshal([]byte(r.Stdout), into); err != nil {
		r.fail("want JSON: %v", err)
	}
}
