package main

import (
	"bytes"
	"errors"
	"strings"

	"agentrelay/install"
	"agentrelay/internal/config"
	"agentrelay/internal/project"
	"agentrelay/internal/relocate"
	"agentrelay/internal/run"
	"agentrelay/internal/trust"
	"agentrelay/internal/workspace"
)

// setupCommands put AgentRelay into a workspace, check it and take it out.
type setupCommands struct {
	Install   installCmd   `cmd:"" help:"Install the shims, the git hooks and a starter config."`
	Uninstall uninstallCmd `cmd:"" help:"Put the repository back as it was."`
	Doctor    doctorCmd    `cmd:"" help:"Try each guard, and say how to mend what fails."`
	Allow     allowCmd     `cmd:"" help:"Let something through that would be refused."`
}

// A setup is a workspace with everything installed, and what that took.
type setup struct {
	*workspace.Workspace
	trusted *trust.Record
	// first is set if AgentRelay was not installed before.
	first   bool
	changes install.Changes
}

// firstNotes says what a new installation needs from the owner, or changes for them.
func firstNotes(trusted *trust.Record) (notes []string) {
	if len(trusted.Config.Validators) == 0 {
		notes = append(notes, "no test command was found; name yours in "+config.File+", then run `agentrelay trust`")
	}
	if trusted.Config.Guards.UnsupervisedPush == config.UnsupervisedAsk {
		notes = append(notes, "your own pushes now ask first; before one from an editor, run `agentrelay allow push`")
	}
	if advice := install.PreCommitAdvice(trusted); advice != "" {
		notes = append(notes, advice)
	}
	return notes
}

// ready is like [app.installed], but first installs whatever is missing.
func (a *app) ready(answer yesFlag) (*workspace.Workspace, *trust.Record, error) {
	s, err := a.setUp(answer, false)
	switch {
	case err != nil:
		return nil, nil, err
	case s.first:
		a.Say("installed in %s; see %s, and `agentrelay uninstall` to take it out", s.Main, config.File)
		for _, note := range firstNotes(s.trusted) {
			a.Say("%s", note)
		}
	case len(s.changes) > 0:
		a.Say("brought up to date: %s", strings.Join(s.changes, "; "))
	}
	if s.trusted.Edited() {
		a.Say("%s has an edit that is not in force until you run `agentrelay trust`", config.File)
	}
	return s.Workspace, s.trusted, nil
}

// setUp installs whatever is missing. askAboutPushes lets it ask, for a starter
// config, how the owner pushes.
func (a *app) setUp(answer yesFlag, askAboutPushes bool) (s setup, err error) {
	if s.Workspace, err = a.workspace(); err != nil {
		return s, err
	}
	if err := run.RequireOwner(s.State); err != nil {
		return s, err
	}
	s.trusted, err = trust.Load(s.State)
	if s.first = errors.Is(err, trust.ErrNotInstalled); s.first {
		s.trusted, err = a.trustFirstConfig(s.Workspace, answer, askAboutPushes)
	}
	if former := relocate.Former(s.Workspace); err == nil && former != nil {
		if err = relocate.Bring(a.ctx, former, s.trusted); err == nil {
			a.Say("brought the history along from %s; a shell that was under the shims needs `agentrelay env` again", former.Main)
		}
	}
	if err == nil {
		s.changes, err = install.Ensure(a.ctx, s.trusted)
	}
	if err == nil && s.first {
		err = install.TrustOwnSettings(a.ctx, s.trusted)
	}
	return s, err
}

// trustFirstConfig puts in force a starter config, or the one that the workspace has.
func (a *app) trustFirstConfig(w *workspace.Workspace, answer yesFlag, askAboutPushes bool) (*trust.Record, error) {
	text, err := config.Read(w.Main)
	if err != nil {
		return nil, err
	}
	facts, isNew := project.Detect(w.Main), text == nil
	if isNew {
		text, err = a.starter(facts, askAboutPushes)
	} else if !bytes.Equal(text, install.Starter(facts, config.UnsupervisedAsk)) {
		err = a.review(text, answer)
	}
	if err != nil {
		return nil, err
	}
	trusted, err := trust.Capture(a.ctx, w, text)
	if err == nil && isNew {
		err = install.WriteStarter(w, text)
	}
	if err != nil {
		return nil, err
	}
	return trusted, trusted.Save()
}

func (a *app) starter(facts project.Facts, askAboutPushes bool) ([]byte, error) {
	push := config.UnsupervisedAsk
	if askAboutPushes {
		yes, err := a.Confirm("A push from outside AgentRelay may be yours or an unwrapped agent's, so it asks first on the terminal.\n" +
			"An editor has no terminal to ask on. Let all such pushes through instead?")
		if err != nil {
			return nil, err
		} else if yes {
			push = config.UnsupervisedAllow
		}
	}
	return install.Starter(facts, push), nil
}

// review shows a config that came with the repository, and asks whether to accept it.
func (a *app) review(text []byte, answer yesFlag) error {
	if _, err := config.Parse(text); err != nil {
		return err
	}
	a.Say("this repository comes with %s, which can run commands and loosen the guards:\n%s", config.File, trust.Changes(&trust.Record{}, &trust.Record{ConfigText: string(text)}))
	return answer.confirm(a, "Put it in force?")
}
