package shim

import (
	"os"
	"syscall"
	"time"

	"agentrelay/internal/state"
	"agentrelay/internal/wire"
)

// HookPatience is how long a tool call waits for its verdict. An agent lets the
// call through when its own timeout ends, so that must be longer.
const HookPatience = 100 * time.Second

// agentHook serves an agent's hook. argv is the agent's name, the event, and any
// more words for the daemon, which reads the payload and words the answer.
//
// With no such answer it fails. The command that agents are given turns any failure
// of a pre-tool hook into a refusal.
func agentHook(dir state.Dir, argv []string) int {
	if argv[1] == "pre-tool" {
		dieAfter(HookPatience)
	}
	input, err := readInput()
	if err != nil {
		say(Unjudged(err).Message)
		return 1
	}
	verdict := Ask(dir, &wire.Request{Entrance: wire.AgentHook, Argv: argv, Dir: workingDir(), Env: syscall.Environ(), Input: input})
	switch {
	case verdict.Output != "":
		if _, err := os.Stdout.WriteString(verdict.Output + "\n"); err != nil {
			return fail(1, "answering the agent: "+err.Error())
		}
	case verdict.Decision != wire.Allow:
		say(verdict.Message)
		return 1
	}
	return 0
}

func exitAfter(limit time.Duration) { time.AfterFunc(limit, func() { os.Exit(1) }) }
