package shim

import (
	"io"
	"os"
	"syscall"

	"agentrelay/internal/state"
	"agentrelay/internal/wire"
)

// ProbeVar makes a git hook refuse and quote the variable's value, which proves
// that git ran the hook and that a verdict came back.
const ProbeVar = "AGENTRELAY_PROBE"

// gitHook serves a git hook. argv is its name, its repository's common git folder,
// then git's arguments.
// When pre-push allows, it copies stdin to stdout, for the owner's own hook.
func gitHook(dir state.Dir, argv []string) int {
	request := &wire.Request{Entrance: wire.GitHook, Argv: argv, Dir: workingDir(), Env: syscall.Environ()}
	var err error
	if argv[0] == "pre-commit" {
		request.Input, err = staged()
	} else {
		request.Input, err = readInput()
	}
	if err != nil {
		say(Unjudged(err).Message)
		return 1
	}
	verdict := Ask(dir, request)
	if verdict.Decision == wire.Ask {
		request.Words = []string{string(askOwner(verdict.Message))}
		verdict = Ask(dir, request)
	}
	if verdict.Decision != wire.Allow {
		say(verdict.Message)
		return 1
	}
	if argv[0] == "pre-push" {
		if _, err := os.Stdout.WriteString(request.Input); err != nil {
			return fail(1, "handing the refs on to your own hook: "+err.Error())
		}
	}
	return 0
}

// readInput returns stdin. A hook that is run by hand does not wait on the terminal.
func readInput() (string, error) {
	if _, isTerminal := terminalMode(0); isTerminal {
		return "", nil
	}
	input, err := io.ReadAll(io.LimitReader(os.Stdin, wire.MaxBody+1))
	return string(input), err
}
