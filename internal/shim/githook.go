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

// RepairHook stands for a hook's name when any hook finds that the others need repair.
const RepairHook = "repair"

// gitHook serves a git hook. argv is its name, its repository's common git folder,
// then git's arguments.
// When pre-push allows, it copies stdin to stdout, for the owner's own hook.
func gitHook(dir state.Dir, argv []string) int {
	refs, allowed := askGitHook(dir, argv)
	if !allowed {
		return 1
	}
	if _, err := os.Stdout.WriteString(refs); err != nil && refs != "" {
		return fail(1, "handing the refs on to your own hook: "+err.Error())
	}
	return 0
}

// askGitHook gets a hook's verdict, and says why if that is a refusal. refs is the
// stdin of pre-push.
//
// The daemon may need one more thing: from pre-push the owner's [Answer], and from
// pre-commit the staged files, which the owner's own commits are spared.
func askGitHook(dir state.Dir, argv []string) (refs string, allowed bool) {
	var err error
	if argv[0] == "pre-push" {
		refs, err = readInput()
	}
	request := &wire.Request{Entrance: wire.GitHook, Argv: argv, Dir: workingDir(), Env: syscall.Environ(), Input: refs}
	var verdict wire.Verdict
	if err == nil {
		verdict = Ask(dir, request)
	}
	if verdict.Decision == wire.Ask {
		if argv[0] == "pre-push" {
			request.Words = []string{string(askOwner(verdict.Message))}
		} else {
			request.Words = []string{"staged"}
			request.Input, err = staged()
		}
		if err == nil {
			verdict = Ask(dir, request)
		}
	}
	if err != nil {
		verdict = Unjudged(err)
	}
	if verdict.Decision != wire.Allow {
		say(verdict.Message)
	}
	return refs, verdict.Decision == wire.Allow
}

// readInput returns stdin. A hook that is run by hand does not wait on the terminal.
func readInput() (string, error) {
	if _, isTerminal := terminalMode(0); isTerminal {
		return "", nil
	}
	input, err := io.ReadAll(io.LimitReader(os.Stdin, wire.MaxBody+1))
	return string(input), err
}
