package work

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strings"

	"agentrelay/internal/night"
	"agentrelay/internal/run"
	"agentrelay/internal/session"
	"agentrelay/internal/ui"
	"agentrelay/internal/words"
)

// prepare does all that comes before the first token. If it succeeds the session is
// open and the run is ready. If not, it leaves no new worktree.
func (l *loop) prepare(ctx context.Context, p plan) error {
	if p.last != nil {
		noteCrash(p.last)
	}
	renewed, err := l.grantBudget(ctx)
	if err != nil {
		return err
	}
	n, record := l.night, run.New("")
	n.ID, n.Runs = cmp.Or(n.ID, record.ID), append(n.Runs, night.Run{ID: record.ID, Began: now()})
	l.nameAgent()
	if err = l.place(ctx, p.last); err == nil {
		err = l.open(ctx, record)
	}
	if err == nil {
		err = l.preflight(p.last)
	}
	if err == nil {
		err = l.enter(renewed)
	}
	if err == nil {
		return nil
	}
	l.withdraw(context.WithoutCancel(ctx), err)
	if errors.Is(err, run.ErrTreeBusy) {
		l.Say("another run is at work in %s; let it finish, or end it with `agentrelay stop`", n.Tree)
		return ui.No
	}
	return err
}

// nameAgent puts this run's agent on record.
func (l *loop) nameAgent() {
	n := l.night
	if n.Profile != l.worker.profile() {
		for _, t := range n.Tasks {
			t.Session, t.Totals = "", night.Usage{} // they were another agent's
		}
	}
	n.Agent, n.Profile = l.secrets.String(words.Join(l.worker.argv)), l.worker.profile()
}

// open starts the session, in the night's tree.
func (l *loop) open(ctx context.Context, record run.Record) (err error) {
	record.Tree, record.Isolation, record.Looped = l.night.Tree, l.Isolation, true
	if l.session, err = session.Open(ctx, l.Trusted, record, l.worker.announced()); err != nil {
		return err
	}
	l.refusals = newRefusals(l.Trusted.State, l.session.Run)
	return l.save()
}

// withdraw ends a run that did not get ready, for the cause given. One that got as
// far as the journal stays on record, so that the report can say why nothing was done.
// Its own errors are dropped, since the cause says more.
func (l *loop) withdraw(ctx context.Context, cause error) {
	n := l.night
	if l.session != nil {
		r := n.Latest()
		r.Seen, r.End, r.Why = now(), night.NotStarted, l.whyNotStarted(cause)
		_ = l.session.Close(ctx, int(ui.No))
	} else {
		n.Runs = n.Runs[:len(n.Runs)-1]
	}
	if n.Unready {
		l.discardTree(ctx, n)
	}
	if n.Unready = false; len(n.Runs) == 0 {
		_ = os.Remove(n.Path(l.Trusted.State, "json"))
	} else {
		_ = n.Save(l.Trusted.State)
	}
}

func (l *loop) whyNotStarted(cause error) string {
	if stopped := context.Cause(l.ctx()); stopped != nil {
		return stopped.Error()
	} else if _, said := errors.AsType[ui.Exit](cause); said {
		return "the gate fails before any work; mend that, or pass --yes to leave it to the agent"
	}
	first, _, _ := strings.Cut(cause.Error(), "\n")
	return l.secrets.Clip(first, longestDetail)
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

// enter makes this run ready, and says what it is about to do.
func (l *loop) enter(renewed bool) (err error) {
	n := l.night
	if n.Base == "" {
		if n.Base, err = l.head(l.ctx()); err != nil {
			return err
		}
	}
	if left := n.Count(night.Waiting) + n.Count(night.Working); n.Started() {
		l.Say("carrying on with %s on branch %s: %d of %s to go", l.name(), n.Branch, left, ui.Count(len(n.Tasks), "task"))
	} else {
		l.Say("%s for %s on branch %s", ui.Count(left, "task"), l.worker.title(), n.Branch)
	}
	l.stateLimits()
	n.Unready, n.Latest().Ready, n.Latest().Renewed = false, now(), renewed
	return l.save()
}
