package session

import (
	"os"

	"agentrelay/internal/agent"
	"agentrelay/internal/isolate"
	"agentrelay/internal/run"
	"agentrelay/internal/supervise"
)

// withAgent completes a run's record from the profile of the agent that argv starts, if any.
func withAgent(record run.Record, argv []string) run.Record {
	if command := agent.Recognize(argv); command != nil && !record.Chore {
		record.Agent, record.Headless = command.Name, command.Headless()
		record.ModelHosts = append(record.ModelHosts, command.Needs(agent.Owner{Env: os.Environ(), Dir: "."}).Hosts...)
	}
	return record
}

// equip gives a process that starts a known agent what that agent needs. Call
// release once the process has ended.
func (s *Session) equip(p *supervise.Process) (release func(), err error) {
	command := agent.Recognize(p.Argv)
	if command == nil || s.Run.Chore {
		return func() {}, nil
	}
	p.Profile = isolate.Profile(command.Needs(agent.Owner{Env: p.Env, Dir: p.Dir}).Sandbox)
	return func() {}, nil
}
