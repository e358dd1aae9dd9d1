package work

import (
	"cmp"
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
	"agentrelay/internal/session"
	"agentrelay/internal/supervise"
	"agentrelay/internal/ui"
)

// preflight tries the sandbox, the setup and the validators. last is the list's last night, or nil.
func (l *loop) preflight(last *night.Night) error {
	if err := l.tryIsolation(); err != nil {
		return err
	}
	if err := l.abandon(last); err != nil {
		return err
	}
	if l.night.Unready {
		if err := l.session.Setup(l.Terminal); err != nil {
			return errors.New(strings.Join(append([]string{err.Error()}, l.explain(err.Error())...), "\n"))
		}
	}
	// Half a task is no baseline.
	if !l.night.Unready && l.night.Count(night.Working) > 0 {
		return nil
	}
	e, err := api.Rehearse.Call(l.ctx(), l.Trusted.State, l.night.Tree, api.None{}, func(news api.Progress) {
		// What matters of the output is shown afterwards.
		if e := news.Gate; e != nil && (e.Start != "" || e.Result != nil || e.Note != "") {
			l.desk().Show(news)
		}
	})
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
