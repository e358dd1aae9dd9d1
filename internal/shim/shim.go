// Package shim is the program behind every PATH shim and hook.
//
// Called by a tool's name, it asks the daemon about its arguments, then becomes
// the real tool or refuses. Called by its own name, it serves a hook:
//
//	agentrelay-shim git-hook NAME GIT-DIR [ARG…]
//	agentrelay-shim pre-push HOOK-FILE [ARG…]
//	agentrelay-shim agent-hook AGENT EVENT
//
// It finds its workspace's state folder from its own location, because agents
// strip and change the environment. It starts for every command that an agent
// runs, so it links little and reads less.
package shim

import (
	"errors"
	"os"
	"strings"
	"syscall"

	"agentrelay/internal/state"
	"agentrelay/internal/wire"
)

// Exit statuses, as a shell has them.
const (
	Refused  = 126
	notFound = 127
)

// Main runs the shim and returns its exit status, unless it becomes the tool.
func Main(argv []string) int {
	self, err := os.Executable()
	if err != nil || len(argv) == 0 {
		return fail(Refused, "the shim can't find its own file, so it can't ask for a verdict; is /proc mounted?")
	}
	// The shim and the links to it are both one level down.
	dir := state.Dir(parent(parent(self)))
	switch name := calledAs(argv[0]); name {
	case state.ShimName, "shim":
		return hook(self, dir, argv[1:])
	case "agentrelay":
		return become(dir.Program(), argv, setEnv(syscall.Environ(), state.HomeVar, parent(string(dir))))
	default:
		return tool(dir, name, argv)
	}
}

func hook(self string, dir state.Dir, args []string) int {
	switch {
	case len(args) >= 2 && args[0] == "git-hook":
		return gitHook(dir, args[1:])
	case len(args) >= 2 && args[0] == ShortcutCommand:
		return prePush(self, args[1:])
	case len(args) >= 3 && args[0] == "agent-hook":
		return agentHook(dir, args[1:])
	}
	return fail(2, "this program serves AgentRelay's shims and hooks; run `agentrelay install` to set them up")
}

func tool(dir state.Dir, name string, argv []string) int {
	env := syscall.Environ()
	program, env, ok := next(name, argv, env)
	if !ok {
		return fail(notFound, name+": command not found")
	}
	request := &wire.Request{Entrance: wire.Shim, Argv: append([]string{name}, argv[1:]...), Dir: workingDir(), Env: env}
	if isShell(name) {
		request.Words = plainCommand(argv)
	}
	if verdict := Ask(dir, request); verdict.Decision != wire.Allow {
		say(verdict.Message)
		return Refused
	}
	if isShell(name) {
		argv, env = keepShims(dir, name, argv, env)
	}
	// A caller that found us on PATH may pass our path, where it would have passed the tool's.
	if strings.HasSuffix(argv[0], "/shims/"+name) {
		argv[0] = program
	}
	return become(program, argv, env)
}

// become replaces this process with program.
func become(program string, argv, env []string) int {
	restoreSignals()
	err := syscall.Exec(program, argv, env)
	if errors.Is(err, syscall.ENOENT) {
		return fail(notFound, program+" is missing; install it again")
	}
	return fail(Refused, program+": "+err.Error())
}

// workingDir is "" for a folder that has been removed.
func workingDir() string {
	dir, _ := syscall.Getwd()
	return dir
}

func say(message string) { _, _ = syscall.Write(2, []byte(message+"\n")) }

func fail(status int, message string) int {
	say("agentrelay: " + message)
	return status
}

func parent(path string) string { return path[:max(strings.LastIndexByte(path, '/'), 0)] }

func base(path string) string { return path[strings.LastIndexByte(path, '/')+1:] }

// Getenv returns a variable of env as a C program would see it: the first entry counts.
func Getenv(env []string, name string) string {
	for _, entry := range env {
		if key, value, _ := strings.Cut(entry, "="); key == name {
			return value
		}
	}
	return ""
}

func setEnv(env []string, name, value string) []string {
	out := make([]string, 0, len(env)+1)
	for _, entry := range env {
		if !strings.HasPrefix(entry, name+"=") {
			out = append(out, entry)
		}
	}
	return append(out, name+"="+value)
}
