package work

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"time"

	"agentrelay/internal/agent"
	"agentrelay/internal/night"
	"agentrelay/internal/stream"
	"agentrelay/internal/supervise"
)

// A watch follows one turn of the agent.
type watch struct {
	*job
	record *night.Turn
	output *stream.Reader
	// halt ends the agent. The record's Cause says why.
	halt context.CancelFunc
	// alive is when it last showed progress, and saved when the record was last written.
	alive, saved time.Time
	steps        int
	// resumed is set if the turn goes on with a conversation.
	resumed bool
	// slept is set if the machine did so after the last progress.
	slept bool
}

// turn runs the agent once, and sees to whatever cut it short.
func (j *job) turn(attempt int) error {
	if err := j.waitOut(); err != nil {
		return err
	}
	if limit := exhausted(j.night); limit != "" {
		return overBudget(j.night.Budget, limit)
	}
	next := agent.Turn{Prompt: j.prompt(), Resume: j.Session}
	if used, _ := spent(j.night); j.night.Budget.USD > 0 {
		next.MaxUSD = j.night.Budget.USD - used.Spent()
	}
	j.Turns = append(j.Turns, night.Turn{Attempt: attempt, Began: now()})
	if err := j.save(); err != nil {
		return err
	}
	j.Say("%s attempt %d of %d (so far %s)", j.label(), attempt, j.night.Budget.Attempts, j.sofar())

	w := &watch{job: j, record: j.lastTurn(), output: stream.New(j.worker.profile(), j.Totals), resumed: next.Resume != ""}
	w.alive, w.saved = time.Now(), time.Now()
	exit, err := w.run(next)
	w.record.Ended, w.record.Exit = now(), exit
	if err != nil || j.ctx().Err() != nil {
		w.record.Cause = night.Interrupted
		return cmp.Or(err, j.ctx().Err())
	}
	w.night.Isolation = new(w.session.Isolation())
	w.refusals.read()
	w.diagnose()
	return w.react()
}

// run supervises the agent until its tree has ended and its output is read.
func (w *watch) run(next agent.Turn) (exit int, err error) {
	argv, input := w.worker.command(next)
	pipes, err := openPipes(input)
	if err != nil {
		return 0, err
	}
	defer pipes.close()
	log := w.transcript()
	defer log.close()
	w.output.Said = log.write
	w.refusals.newTurn()

	ctx, halt := context.WithCancel(w.ctx())
	defer halt()
	w.halt = halt
	process := supervise.Process{
		Argv: argv, Dir: w.dir(), Env: os.Environ(), Starting: w.requireIsolation,
		Stdin: pipes.stdin, Stdout: pipes.stdout, Stderr: pipes.stderr,
	}
	var runErr error
	go func() {
		defer pipes.hangUp()
		exit, runErr = w.session.SuperviseUntil(ctx, process)
	}()
	ticks := time.NewTicker(tick)
	defer ticks.Stop()
	w.noteSleep(false)
	for w.show("working"); ; {
		select {
		case line, open := <-pipes.lines:
			if !open {
				return exit, cmp.Or(err, runErr)
			}
			err = cmp.Or(err, w.hear(line))
		case <-ticks.C:
			err = cmp.Or(err, w.check())
		}
		if err != nil {
			halt()
		}
	}
}

// hear takes a line of the agent's into the record.
func (w *watch) hear(l line) error {
	const longestClaim = 4 << 10
	out, message := w.output, w.output.Message
	if l.stderr {
		out.Stderr(l.text)
	} else {
		out.Stdout(l.text)
	}
	if out.Steps > w.steps {
		w.steps, w.alive, w.slept = out.Steps, time.Now(), false
	}
	if out.Message != message {
		w.Claim = w.secrets.Clip(out.Message, longestClaim)
	}
	costlier := out.Usage.Spent() != w.record.Usage.Spent() || out.Usage.Counted() != w.record.Usage.Counted()
	if w.record.Usage, w.Totals = out.Usage, out.Totals; costlier {
		w.checkBudget()
	}
	if learnt := out.Session != "" && out.Session != w.Session; learnt || costlier {
		w.Session = cmp.Or(out.Session, w.Session)
		return w.save()
	}
	return nil
}

// check stops the agent if it is past a limit.
func (w *watch) check() error {
	const heartbeat = 10 * time.Second
	if w.noteSleep(true) {
		w.slept, w.alive = true, time.Now()
	}
	if w.refusals.read() && w.output.Trouble == nil {
		w.alive = time.Now()
	}
	w.checkBudget()
	if e := w.refusals.repeated; e != nil {
		w.stop(night.Refusals, fmt.Sprintf("the agent was stopped after it was refused %d times (%s): %s", mostRefusals, e.Rule, e.Reason))
	}
	if silent := w.Silence > 0 && time.Since(w.alive) > w.Silence; silent && w.output.Over {
		w.halt() // its work is complete, and it waits for something like a server that it started
	} else if silent {
		w.stop(night.Silence, "the agent was stopped after it showed no progress for "+span(w.Silence))
	}
	if t := w.output.Trouble; t != nil && t.Cause.Passing() && w.worker.known != nil {
		w.show("retrying: " + string(t.Cause))
	} else {
		w.show("working")
	}
	if time.Since(w.saved) < heartbeat {
		return nil
	}
	w.saved = time.Now()
	return w.save()
}

func (w *watch) checkBudget() {
	// An agent that has finished is let exit: its work is paid for.
	if limit := exhausted(w.night); limit == night.TimeBudget || limit != "" && !w.output.Over {
		w.stop(limit, "")
	}
}

func (w *watch) stop(cause night.Cause, detail string) {
	if w.record.Cause == "" {
		w.record.Cause, w.record.Detail = cause, detail
		w.halt()
	}
}
