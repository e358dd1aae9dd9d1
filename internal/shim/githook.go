package shim

import (
	"io"
	"os"
	"syscall"

	"agentrelay/internal/state"
	"agentrelay/internal/wire"
)

// gitHook serves the git hook that argv names, with git's arguments after the name.
func gitHook(dir state.Dir, argv []string) int {
	request := &wire.Request{Entrance: wire.GitHook, Argv: argv, Dir: workingDir(), Env: syscall.Environ()}
	if argv[0] == "pre-push" {
		input, err := io.ReadAll(io.LimitReader(os.Stdin, wire.MaxBody))
		if err != nil {
			return fail(1, "reading the refs to push: "+err.Error())
		}
		request.Input = string(input)
	}
	if verdict := Ask(dir, request); verdict.Decision != wire.Allow {
		say(verdict.Message)
		return 1
	}
	return 0
}
