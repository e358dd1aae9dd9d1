package session

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"agentrelay/internal/activity"
	"agentrelay/internal/agent"
	"agentrelay/internal/config"
	"agentrelay/internal/isolate"
	"agentrelay/internal/run"
	"agentrelay/internal/supervise"
	"agentrelay/internal/ui"
	"agentrelay/internal/unit"
)

// withAgent completes a run's record from the profile of the agent that argv starts, if any.
func withAgent(record run.Record, argv []string) run.Record {
	command := agent.Recognize(argv)
	if command == nil || record.Chore {
		return record
	}
	record.ModelHosts = append(record.ModelHosts, command.Needs(agent.Owner{Env: os.Environ(), Dir: "."}).Hosts...)
	if command.Works() {
		record.Agent, record.Headless = command.Name, command.Headless()
	}
	return record
}

// equip gives a process that starts a known agent what that agent needs, and our
// hook. Call release once the process has ended.
func (s *Session) equip(p *supervise.Process) (release func(), err error) {
	command := agent.Recognize(p.Argv)
	if command == nil || s.Run.Chore {
		return func() {}, nil
	}
	owner, dir := agent.Owner{Env: p.Env, Dir: p.Dir}, s.Trusted.State
	site := agent.Site{
		Tree: s.Run.Tree, Main: s.Trusted.Main, Folder: dir.Run(s.Run.ID) + "/hook",
		Confined: cmp.Or(s.Run.Isolation, s.Trusted.Config.Isolation.Mode) != config.ModeOff,
		Local:    s.Trusted.Config.Isolation.Image == "",
	}
	terminal := ui.Standard()
	if terminal.Interactive() {
		site.Confirm = func(question string) bool {
			yes, _ := terminal.Confirm(question) // no answer is no
			return yes
		}
	}
	attached, err := command.Attach(owner, dir.Shim(), site)
	if err != nil {
		return nil, err
	}
	needs := command.Needs(owner)
	needs.Readable = append(needs.Readable, site.Folder)
	p.Argv, p.Profile = attached.Argv, isolate.Profile(needs.Sandbox)
	p.Env, p.WatchedEnv = slices.Concat(p.Env, attached.Env), attached.WatchedEnv

	*p = p.BeforeStart(func(report isolate.Report) error {
		for _, obstacle := range attached.Obstacles {
			terminal.Say("warning: %s's hook can't fire, because %s; its own file and fetch tools will not be judged", command.Title, ui.Safe(obstacle))
		}
		if report.Isolated() && s.Trusted.Config.Isolation.PassEnv == nil {
			for _, advice := range needs.Advice {
				terminal.Say("%s", advice)
			}
		}
		return nil
	})
	return attached.Close, nil
}

// failedAtStopHook reports whether the agent's stop hook has already had the gate's
// no for these very changes, so that running it again would only take time.
func (s *Session) failedAtStopHook(u *unit.Unit) bool {
	if !s.Run.Headless || u.State != unit.Failed || len(u.Attempts) == 0 {
		return false
	}
	hooked := slices.ContainsFunc(run.List(s.Trusted.State), func(r run.Record) bool { return r.ID == s.Run.ID && r.Hooked })
	return hooked && !agent.Named(s.Run.Agent).StopsAnyway && !slices.ContainsFunc(u.Pending, func(path string) bool {
		at, exists := activity.Changed(filepath.Join(u.Tree, path))
		return !exists || at.After(u.Attempts[len(u.Attempts)-1].Time)
	})
}
