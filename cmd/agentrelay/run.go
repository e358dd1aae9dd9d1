package main

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"path/filepath"

	"agentrelay/internal/config"
	"agentrelay/internal/isolate"
	"agentrelay/internal/keeper"
	"agentrelay/internal/run"
	"agentrelay/internal/session"
	"agentrelay/internal/supervise"
	"agentrelay/internal/trust"
	"agentrelay/internal/ui"
	"agentrelay/internal/words"
)

type runCmd struct {
	Answer    yesFlag     `embed:""`
	Isolation config.Mode `placeholder:"MODE" help:"auto, native, docker or off, in place of the config's isolation.mode."`
	Worktree  bool        `help:"Give the agent its own worktree and branch."`
	NoGate    bool        `help:"Leave the changes uncommitted and unverified."`
	Name      string      `placeholder:"TEXT" help:"What the work is for. It becomes the checkpoint's message."`
	Agent     command     `arg:"" passthrough:"" help:"The agent's command and arguments, after --."`
}

func (*runCmd) Help() string {
	return `Installs what is missing, runs the program under the guards, and exits as it did. If files changed, the gate then runs, and a pass commits the agent's changes alone. On a terminal it asks first.

Examples:
  agentrelay run -- claude
  agentrelay run --worktree --name "Fix the login form" -- claude`
}

func (c *runCmd) Run(a *app) error {
	argv := c.Agent.words()
	if len(argv) == 0 {
		return errors.New("name the program to run, as in `agentrelay run -- claude`")
	}
	spare := isolate.NewSpare(c.Isolation)
	w, trusted, err := a.ready(c.Answer)
	if err != nil {
		return err
	}
	// An image has its own programs, and a worktree's setup may bring one.
	if _, err := exec.LookPath(argv[0]); errors.Is(err, exec.ErrNotFound) && trusted.Config.Isolation.Image == "" && !c.Worktree {
		a.Say("%v", keeper.NotFound(argv[0]))
		return ui.Exit(keeper.StatusNotFound)
	}
	record, dir := run.New(w.Root), a.dir
	if c.Worktree {
		annex, err := c.annex(a, trusted, w.Root, argv[0])
		if err != nil {
			return err
		}
		defer func() { a.sayAll(annex.Leave(a.ctx)) }()
		record.Tree, dir = annex.Root, annex.Dir
	}
	record.Isolation, record.NoGate = c.Isolation, c.NoGate
	s, err := session.Open(a.ctx, trusted, record, argv)
	if errors.Is(err, run.ErrTreeBusy) {
		a.Say("%v", err)
		return ui.No
	} else if err != nil {
		return err
	}
	status, summary, err := c.supervise(a, s, supervise.Process{Argv: argv, Dir: dir, Env: os.Environ(), Starting: a.announce, Spare: spare})
	if closeErr := s.Close(a.ctx, status); closeErr != nil {
		a.Say("the end of this run is not in the journal: %v", closeErr)
	}
	if err != nil {
		return err
	}
	a.sayAll(append(s.Summary(), summary...))
	return ui.Exit(status)
}

func (c *runCmd) annex(a *app, trusted *trust.Record, from, program string) (*session.Annex, error) {
	dir, err := a.workingDir()
	if err != nil {
		return nil, err
	}
	return session.NewAnnex(a.ctx, trusted, from, dir, cmp.Or(c.Name, filepath.Base(program)))
}

func (c *runCmd) supervise(a *app, s *session.Session, p supervise.Process) (status int, summary []string, err error) {
	if c.Worktree {
		if err := s.Setup(a.Terminal); err != nil {
			return 0, nil, err
		}
	}
	plan := session.UnitPlan{
		Name: cmp.Or(c.Name, words.Join(p.Argv)), NoGate: c.NoGate,
		Ask: a.Interactive() && !c.Answer.Yes && !s.Run.Headless,
	}
	return s.AsUnit(a.Terminal, plan, p)
}

func (a *app) sayAll(lines []string) {
	for _, line := range lines {
		a.Say("%s", line)
	}
}

// announce says what is in force, before the command starts.
func (a *app) announce(isolation isolate.Report) error {
	a.sayAll(isolation.Opening())
	return nil
}
