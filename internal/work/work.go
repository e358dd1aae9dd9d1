// Package work is the unattended loop: it takes a task list through an agent and
// the gate, one unit a task.
//
// [Run] plans a night or finds the one to carry on, opens one session for it, and
// tries everything that could fail before a token is spent. Then each task goes
// round: a turn of the agent, a verdict, and a checkpoint, another turn or parking.
//
// What happens next always follows from the [night.Night] alone, which is saved
// around each step that must not be done twice. So carrying on after a crash is no
// special case. Only the goroutine that called Run touches that record.
package work

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"agentrelay/internal/config"
	"agentrelay/internal/night"
	"agentrelay/internal/redact"
	"agentrelay/internal/repo"
	"agentrelay/internal/session"
	"agentrelay/internal/trust"
	"agentrelay/internal/ui"
)

// Options say what to work on, and how.
type Options struct {
	Trusted *trust.Record
	// From is the owner's tree, and Dir the folder of it where they stand.
	From, Dir string
	// File is the task list, absolute or relative to Dir.
	File string
	// Agent is the agent's command. Empty means the config's.
	Agent     []string
	Isolation config.Mode
	InPlace   bool
	// Retry reads the list again and takes up all that is not done. Restart takes up everything.
	Retry, Restart bool
	// Silence is how long the agent may show no sign of life. Zero is no limit.
	Silence time.Duration

	// Ask puts a question to the owner, and returns an error unless they agree.
	Ask func(question string) error
	// Ready, if set, is called when there are no more questions, with the path of a
	// file in which to keep the loop's own output.
	Ready func(log string) error
}

// A loop is one run of a night.
type loop struct {
	Options
	*ui.Terminal
	night   *night.Night
	session *session.Session
	// owners runs git in the owner's tree.
	owners  *repo.Repo
	status  *status
	worker  worker
	secrets redact.Redactor
	// unmasked maps the record's redacted text to what the owner wrote, for prompts.
	unmasked map[string]string
	// refusals follows the journal for this run.
	refusals refusals
	clock    clock
	// gapsSaid holds the gaps that the owner has heard of in this run.
	gapsSaid []string
}

// An ending is the error that ends a run in good order.
type ending struct {
	end night.End
	why string
}

func (e *ending) Error() string { return e.why }

// Run works through the list. It returns [ui.No] if anything needs the owner.
func Run(ctx context.Context, terminal *ui.Terminal, o Options) error {
	l := &loop{Options: o, Terminal: terminal, secrets: redact.FromEnv(os.Environ()), unmasked: map[string]string{}}
	if len(o.Trusted.Config.Validators) == 0 {
		return fmt.Errorf("there are no validators, so no task could be verified; add one to %s, such as\n"+
			"  validators:\n    - {name: test, run: make test}\nand run `agentrelay trust`", config.File)
	}
	unlock, err := l.claimList()
	if err != nil {
		return err
	}
	defer unlock()
	if l.owners, err = o.Trusted.Repo(o.From); err != nil {
		return err
	}
	p, err := l.plan(ctx)
	if err != nil {
		return err
	} else if p.night == nil {
		return l.nothingToDo(p)
	}
	l.night = p.night
	if l.worker, err = newWorker(o); err != nil {
		return err
	}
	ctx, stop := heedSignals(ctx)
	defer stop()
	if err := l.prepare(ctx, p); err != nil && ctx.Err() != nil {
		l.Say("interrupted before any work")
		return ui.No
	} else if err != nil {
		return err
	}
	return l.conclude(context.WithoutCancel(ctx), l.work())
}

// work takes the tasks in order, until the last is finished or the run must end.
func (l *loop) work() error {
	const mostParked = 3
	defer l.keepAwake()()
	if l.Ready != nil {
		if err := l.Ready(l.night.Path(l.Trusted.State, "log")); err != nil {
			return err
		}
	}
	l.status = newStatus(l.Terminal)
	l.Terminal = l.status.Terminal
	defer l.status.close()

	parked := 0
	l.refusals.read()
	l.clock.last, l.refusals.host = time.Now(), nil
	for i, t := range l.night.Tasks {
		if t.Finished() {
			continue
		}
		if parked == mostParked {
			return &ending{night.TooManyParked, "three tasks in a row failed, which may have one cause"}
		}
		if err := (&job{loop: l, Task: t, number: i + 1}).do(); err != nil {
			return err
		}
		switch t.State {
		case night.Failed:
			parked++
		case night.Done:
			parked = 0
		}
	}
	return nil
}

// heedSignals returns a context that Ctrl-C and its kin end, unless they are
// ignored, as under nohup.
func heedSignals(ctx context.Context) (context.Context, context.CancelFunc) {
	// A closed pipe, as to `head`, must not end the night.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return signal.NotifyContext(ctx, slices.DeleteFunc([]os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP}, signal.Ignored)...)
}

// ask is [Options.Ask], but returns when ctx ends.
func (l *loop) ask(ctx context.Context, question string) error {
	answer := make(chan error, 1)
	go func() { answer <- l.Ask(question) }()
	select {
	case err := <-answer:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// ctx ends when the owner wants the run to.
func (l *loop) ctx() context.Context { return l.session.Context() }

func (l *loop) save() error {
	if r := l.night.Latest(); r.End == "" {
		r.Seen = now()
	}
	return l.night.Save(l.Trusted.State)
}

// now is the time by the wall clock alone, which runs on while the machine sleeps.
func now() time.Time { return time.Now().UTC().Round(0) }
