// Package gate decides whether a tree is done, and keeps the proof.
//
// A [Gate] runs the owner's validators through a [Runner], and knows nothing of
// isolation or of git. Each run gives a [Result]: the exit status, the redacted
// output, and the tests that the output shows to have run. The caller puts the
// results in an [Evidence] with what it knows of the tree, and
// [Evidence.Decide] lists the reasons why the work is not done. A [Store] keeps
// evidence by the hash of the tree tested.
//
// Tests are read from the output of go test, pytest, jest, vitest, node --test
// and cargo test, or from JUnit XML written during the run. Anything else is
// "not measured", which is never the same as zero.
package gate

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"agentrelay/internal/config"
	"agentrelay/internal/redact"
)

// A Command is a program for a [Runner] to start.
type Command struct {
	Argv []string
	// Dir is the tree that it works in.
	Dir string
	// Env is added to the runner's environment. It may hold the agent's input,
	// so it must reach the command alone, and no program outside its confinement.
	Env []string
	// Secrets are the entries of Env that must be kept out of every record.
	Secrets []string
	// Tools is a folder to put on PATH, behind any shims and before the rest.
	Tools string
	// Output gets stdout and stderr. There is no stdin.
	Output io.Writer
}

// A Runner runs a command to its end, with no GIT_* variables of the caller's,
// and returns its exit status. Nothing that the command started outlives the
// call, which returns soon after ctx ends. An error means that it did not run.
type Runner interface {
	Run(ctx context.Context, cmd Command) (status int, err error)
}

// A Gate runs validators.
type Gate struct {
	Runner Runner
	// Scratch is a folder that the runner's commands can read. The gate keeps
	// the helpers of [Command.Tools] there.
	Scratch string
	// Main and Home are what a relative env_file and "~" stand for.
	Main, Home string
	// Redactor hides the secrets that are known besides those of an env_file.
	Redactor redact.Redactor
	// Progress, if set, is told what happens as it happens.
	Progress func(Event)
}

// An Event is one step of progress: a validator's start, a redacted line of
// its output (the first few, then one now and then), its result, or a note from the gate's caller.
type Event struct {
	Start  string  `json:"start,omitempty"`
	Line   string  `json:"line,omitempty"`
	Result *Result `json:"result,omitempty"`
	Note   string  `json:"note,omitempty"`
}

// A Result is what one validator did.
type Result struct {
	Name    string `json:"name"`
	Command string `json:"command"`
	// Key identifies the validator's definition. Only results with the same key
	// can be compared.
	Key      string        `json:"key"`
	Exit     int           `json:"exit"`
	TimedOut bool          `json:"timed_out,omitempty"`
	Error    string        `json:"error,omitempty"` // why it could not run
	Duration time.Duration `json:"duration_ns"`
	// Tests is nil when they were not measured.
	Tests *Tests `json:"tests"`
	// Output is the start and the end of what it printed, redacted.
	Output string `json:"output,omitempty"`
	// Excerpt holds the lines that explain a failure.
	Excerpt string `json:"excerpt,omitempty"`
}

// Passed reports whether the validator succeeded. A failed test counts even if
// the command hid it, as with "|| true".
func (r *Result) Passed() bool {
	return r.Exit == 0 && !r.TimedOut && r.Error == "" && (r.Tests == nil || r.Tests.Failed == 0)
}

// Outcome says in a few words how the validator ended.
func (r *Result) Outcome() string {
	counts := ""
	if r.Tests != nil {
		counts = " (" + r.Tests.String() + ")"
	}
	switch {
	case r.Error != "":
		return "could not run: " + r.Error
	case r.TimedOut:
		return "timed out after " + r.Duration.Round(100*time.Millisecond).String()
	case r.Exit != 0:
		return fmt.Sprintf("failed with exit status %d%s", r.Exit, counts)
	case !r.Passed():
		return "exited 0, but tests failed" + counts
	}
	return "passed" + counts
}

// Key identifies what a validator runs.
func Key(v config.Validator) string {
	sum := sha256.Sum256([]byte(v.Run + "\x00" + v.EnvFile))
	return hex.EncodeToString(sum[:8])
}

// Validate runs each validator in dir, also after one has failed, so that the
// agent learns all that is wrong at once. It fails only if ctx ends.
func (g *Gate) Validate(ctx context.Context, dir string, validators []config.Validator) ([]Result, error) {
	results := make([]Result, 0, len(validators))
	reports := newReportFinder(dir)
	for _, v := range validators {
		g.tell(Event{Start: v.Name})
		r := g.validate(ctx, dir, v, reports)
		if err := ctx.Err(); err != nil {
			return nil, fmt.Errorf("validator %q was interrupted: %w", v.Name, err)
		}
		brief := r.Brief()
		g.tell(Event{Result: &brief})
		results = append(results, r)
	}
	return results, nil
}

// Brief returns the result without its bulk: the output and the passing tests.
func (r Result) Brief() Result {
	r.Output = ""
	if r.Tests != nil {
		tests := *r.Tests
		tests.Cases = slices.DeleteFunc(slices.Clone(tests.Cases), func(c Case) bool { return c.Status != Failed })
		r.Tests = &tests
	}
	return r
}

func (g *Gate) tell(e Event) {
	if g.Progress != nil {
		g.Progress(e)
	}
}

// trickle returns the function that passes on enough output to show life, and
// too little to flood a terminal or an agent's context.
func (g *Gate) trickle() func(line string) {
	const first, pause = 10, 2 * time.Second
	shown, last := 0, time.Now()
	return func(line string) {
		if strings.TrimSpace(line) != "" && (shown < first || time.Since(last) > pause) {
			shown, last = shown+1, time.Now()
			g.tell(Event{Line: line})
		}
	}
}

func (g *Gate) validate(ctx context.Context, dir string, v config.Validator, reports *reportFinder) Result {
	secrets, err := g.readEnvFile(v.EnvFile)
	mask := g.mask(secrets)
	r := Result{Name: v.Name, Command: mask(v.Run), Key: Key(v)}
	tools, toolsErr := installTools(g.Scratch, dir)
	if err := errors.Join(err, toolsErr); err != nil {
		r.Exit, r.Error = -1, err.Error()
		return r
	}

	if v.Timeout <= 0 {
		v.Timeout = config.DefaultTimeout
	}
	ctx, cancel := context.WithTimeout(ctx, v.Timeout)
	defer cancel()
	out := newOutput(dir, mask, g.trickle())
	start := time.Now()
	r.Exit, err = g.Runner.Run(ctx, Command{
		Argv: []string{"bash", "-e", "-o", "pipefail", "-c", v.Run},
		Dir:  dir, Env: environment(secrets), Secrets: secrets, Tools: tools, Output: out,
	})
	r.Duration = time.Since(start)
	if r.TimedOut = errors.Is(ctx.Err(), context.DeadlineExceeded); err != nil && !r.TimedOut {
		r.Exit, r.Error = -1, mask(err.Error())
	}

	r.Tests = out.finish()
	if fresh := reports.read(r.Tests == nil); r.Tests == nil {
		r.Tests = fresh
	}
	r.Tests.clean(dir, mask)
	r.Output = out.kept.String()
	if !r.Passed() {
		r.Excerpt = out.excerpt.String()
	}
	return r
}

// mask returns the function that hides secrets, among them the values of pairs.
func (g *Gate) mask(pairs []string) func(string) string {
	var values []string
	for _, pair := range pairs {
		_, value, _ := strings.Cut(pair, "=")
		values = append(values, value)
	}
	return g.Redactor.With(append(values, redact.Values(pairs)...)...).String
}

// environment is what every validator gets besides the runner's own.
func environment(secrets []string) []string {
	return append([]string{
		"CI=1",
		// Bytecode is checked by whole seconds and size, so a quick edit can run stale.
		"PYTHONDONTWRITEBYTECODE=1",
		// Name every outcome in pytest's closing summary.
		"PYTEST_ADDOPTS=" + os.Getenv("PYTEST_ADDOPTS") + " -rfEpxX",
	}, secrets...)
}
