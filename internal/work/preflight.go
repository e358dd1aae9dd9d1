package work

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"agentrelay/internal/api"
	"agentrelay/internal/config"
	"agentrelay/internal/gate"
	"agentrelay/internal/isolate"
	"agentrelay/internal/night"
	"agentrelay/internal/run"
	"agentrelay/internal/session"
	"agentrelay/internal/stream"
	"agentrelay/internal/supervise"
	"agentrelay/internal/ui"
	"agentrelay/internal/words"
)

// prepare does all that comes before the first token. If it succeeds the session is
// open and the run is on record. If not, nothing new is left behind.
func (l *loop) prepare(ctx context.Context, p plan) error {
	if p.last != nil {
		noteCrash(p.last)
	}
	renewed, err := l.grantBudget(ctx)
	if err != nil {
		return err
	}
	made, err := l.place(ctx, p)
	if err != nil {
		return err
	}
	if err = l.open(ctx); err == nil {
		if err = l.preflight(p, made); err == nil {
			err = l.enter(renewed)
		}
		if err != nil {
			_ = l.session.Close(ctx, int(ui.No)) // the first error says more
		}
	}
	if err != nil && made {
		l.discardTree(context.WithoutCancel(ctx))
	}
	if errors.Is(err, run.ErrTreeBusy) {
		l.Say("another run is at work in %s; let it finish, or end it with `agentrelay stop`", l.night.Tree)
		return ui.No
	}
	return err
}

// noteCrash completes the record of a run that had no chance to.
func noteCrash(n *night.Night) {
	if r := n.Latest(); r.End == "" {
		r.End, r.Why = night.Crashed, "it was killed, or the machine went down"
	}
	for _, t := range n.Tasks {
		if last := len(t.Turns) - 1; last >= 0 && t.Turns[last].Ended.IsZero() {
			t.Turns[last].Cause = night.Interrupted
		}
		if last := len(t.Waits) - 1; last >= 0 && t.Waits[last].Ended.After(n.Latest().Seen) {
			t.Waits[last].Ended = n.Latest().Seen
		}
	}
}

func (l *loop) preflight(p plan, newTree bool) error {
	if err := l.tryIsolation(); err != nil {
		return err
	}
	if err := l.abandon(p.last); err != nil {
		return err
	}
	if newTree {
		if err := l.session.Setup(l.Terminal); err != nil {
			return errors.New(strings.Join(append([]string{err.Error()}, l.explain(err.Error())...), "\n"))
		}
	}
	// Half a task is no baseline.
	if !newTree && l.night.Count(night.Working) > 0 {
		return nil
	}
	e, err := api.Rehearse.Call(l.ctx(), l.Trusted.State, l.night.Tree, api.None{}, l.desk().Show)
	if err != nil {
		return fmt.Errorf("trying the validators: %w", err)
	}
	return l.acceptBaseline(e)
}

func (l *loop) desk() session.Desk { return session.Desk{Terminal: l.Terminal} }

var errTried = errors.New("the sandbox was only tried")

// tryIsolation readies the agent's sandbox, and starts nothing in it.
func (l *loop) tryIsolation() error {
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer null.Close()
	_, err = l.session.Supervise(supervise.Process{
		Argv: l.worker.announced(), Dir: l.dir(), Env: os.Environ(), Stdin: null, Stdout: null, Stderr: null,
		Starting: func(report isolate.Report) error {
			for _, line := range report.Opening() {
				l.Say("%s", line)
			}
			l.night.Isolation = &report
			return cmp.Or(l.requireIsolation(report), errTried)
		},
	})
	if errors.Is(err, errTried) {
		return nil
	}
	return err
}

func (l *loop) requireIsolation(report isolate.Report) error {
	if report.Isolated() || cmp.Or(l.Isolation, l.Trusted.Config.Isolation.Mode) == config.ModeOff {
		return nil
	}
	return errors.New("unattended work needs isolation, and none can start here; fix that, or do without by name: `--isolation off`")
}

// dir is where the agent starts. A task may have removed the folder.
func (l *loop) dir() string {
	if info, err := os.Stat(l.night.Dir); err == nil && info.IsDir() {
		return l.night.Dir
	}
	return l.night.Tree
}

// acceptBaseline names what fails before any work, and asks whether to go on.
func (l *loop) acceptBaseline(e *gate.Evidence) error {
	var failures []string
	for _, r := range e.Results {
		if r.Excerpt != "" {
			l.Say("`%s` printed:\n%s", strings.TrimSpace(r.Command), r.Excerpt)
		}
		if names := r.Tests.Failures(); len(names) > 0 {
			failures = append(failures, "failing tests: "+gate.List(names))
		}
	}
	for _, reason := range slices.Backward(e.Reasons) {
		failures = slices.Insert(failures, 0, reason.Text)
	}
	accepted := slices.Equal(failures, l.night.RedBaseline)
	if l.night.RedBaseline = failures; len(failures) == 0 || accepted {
		return nil
	}
	l.desk().List("the gate fails before any work", failures)
	for _, hint := range l.explain(e.Feedback()) {
		l.Say("%s", hint)
	}
	err := l.ask(l.ctx(), "No task is done until that passes, so the agent would have to mend it too. Start anyway?")
	if errors.Is(err, ui.ErrNoTerminal) {
		l.Say("nothing was started; mend that, or pass --yes to leave it to the agent")
		return ui.No
	}
	return err
}

// enter puts this run on record, and says what it is about to do.
func (l *loop) enter(renewed bool) (err error) {
	n, id := l.night, l.session.Run.ID
	if n.Base == "" {
		if n.Base, err = l.head(l.ctx()); err != nil {
			return err
		}
	}
	if n.Profile != l.worker.profile() {
		for _, t := range n.Tasks {
			t.Session, t.Totals = "", night.Usage{} // they were another agent's
		}
	}
	n.ID, n.Agent, n.Profile = cmp.Or(n.ID, id), l.secrets.String(words.Join(l.worker.argv)), l.worker.profile()
	n.Runs = append(n.Runs, night.Run{ID: id, Began: now(), Renewed: renewed})

	if left := n.Count(night.Waiting) + n.Count(night.Working); len(n.Runs) > 1 {
		l.Say("carrying on with %s on branch %s: %d of %s to go", l.name(), n.Branch, left, count(len(n.Tasks), "task", "tasks"))
	} else {
		l.Say("%s for %s on branch %s", count(left, "task", "tasks"), l.worker.title(), n.Branch)
	}
	l.Say("limits: %s", limits(n.Budget))
	if !stream.Priced(n.Profile) {
		l.noteUnpriced()
	}
	return l.save()
}

// noteUnpriced says, once a run, that the money cap is no protection.
func (l *loop) noteUnpriced() {
	gap := fmt.Sprintf("budget.usd: %s reports no cost, so the cap of $%g can't be enforced", l.worker.title(), l.night.Budget.USD)
	if l.night.Budget.USD == 0 || l.saidUnpriced {
		return
	}
	l.saidUnpriced = true
	l.Say("%s", gap)
	if !slices.Contains(l.night.Gaps, gap) {
		l.night.Gaps = append(l.night.Gaps, gap)
	}
}
