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
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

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
	// Ready is closed when the command may start. A runner prepares meanwhile.
	Ready <-chan struct{}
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
	// Await, if set, is called before each validator starts, while its runner
	// prepares. If it fails, so does [Gate.Validate].
	Await func() error
}

// An Event is one step of progress: a validator's start, a redacted line of
// its output (the first few, then one now and then), its result, or a note from the gate's caller.
type Event struct {
	Start  string  `json:"start,omitempty"`
	Line   string  `json:"line,omitempty"`
	Result *Result `json:"result,omitempty"`
	Note   string  `json:"note,omitempty"`
}

// Validate runs each validator in dir, also after one has failed, so that the
// agent learns all that is wrong at once. It fails only if ctx ends or Await fails.
func (g *Gate) Validate(ctx context.Context, dir string, validators []config.Validator) ([]Result, error) {
	results := make([]Result, 0, len(validators))
	reports := &reportFinder{dir: dir}
	for _, v := range validators {
		r, err := g.validate(ctx, dir, v, reports)
		if err != nil {
			return nil, err
		} else if err := ctx.Err(); err != nil {
			return nil, fmt.Errorf("validator %q was interrupted: %w", v.Name, err)
		}
		brief := r.Brief()
		g.tell(Event{Result: &brief})
		results = append(results, r)
	}
	return results, nil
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

func (g *Gate) validate(ctx context.Context, dir string, v config.Validator, reports *reportFinder) (Result, error) {
	secrets, err := g.readEnvFile(v.EnvFile)
	mask := g.mask(secrets)
	r := Result{Name: v.Name, Command: mask(v.Run), Key: Key(v)}
	tools, toolsErr := installTools(g.Scratch, dir)
	if err := errors.Join(err, toolsErr); err != nil {
		r.Exit, r.Error = -1, err.Error()
		return r, nil
	}

	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	out, ready := newOutput(dir, mask, g.trickle()), make(chan struct{})
	var runner errgroup.Group
	runner.Go(func() (err error) {
		r.Exit, err = g.Runner.Run(ctx, Command{
			Argv: []string{"bash", "-e", "-o", "pipefail", "-c", v.Run},
			Dir:  dir, Env: environment(secrets), Secrets: secrets, Tools: tools, Output: out, Ready: ready,
		})
		return err
	})
	reports.changed() // a report that is there already is not this validator's
	if g.Await != nil {
		if err := g.Await(); err != nil {
			cancel(err)
			_ = runner.Wait() // it was told to give up
			return r, err
		}
	}
	g.tell(Event{Start: v.Name})
	start := time.Now()
	defer time.AfterFunc(cmp.Or(v.Timeout, config.DefaultTimeout), func() { cancel(errTimedOut) }).Stop()
	close(ready)
	err = runner.Wait()
	r.Duration = time.Since(start)
	if r.TimedOut = errors.Is(context.Cause(ctx), errTimedOut); r.TimedOut {
		r.Exit = -1
	} else if err != nil {
		r.Exit, r.Error = -1, mask(err.Error())
	}
	r.takeOutput(out, reports)
	return r, nil
}

var errTimedOut = errors.New("timed out")

// takeOutput completes the result of a validator that has ended.
func (r *Result) takeOutput(out *output, reports *reportFinder) {
	if r.Tests = out.finish(); r.Tests == nil {
		r.Tests = reports.read()
	}
	r.Tests.clean(out.dir, out.redact)
	r.Output = out.kept.String()
	if !r.Passed() {
		r.Excerpt = out.excerpt.String()
	}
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
