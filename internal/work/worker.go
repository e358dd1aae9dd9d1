package work

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"agentrelay/internal/agent"
	"agentrelay/internal/config"
	"agentrelay/internal/ui"
	"agentrelay/internal/words"
)

// A worker is the agent's command, as the owner named it.
type worker struct {
	argv []string
	// known is nil for a program with no profile.
	known *agent.Command
}

func newWorker(o Options) (worker, error) {
	argv := slices.Clone(o.Agent)
	if len(argv) == 0 {
		argv, _ = words.Split(o.Trusted.Config.Agent)
	}
	if len(argv) == 0 {
		return worker{}, fmt.Errorf("name the agent after --, or as `agent` in %s", config.File)
	}
	// The owner means the program where they stand, which a new worktree may lack.
	if strings.Contains(argv[0], "/") && !filepath.IsAbs(argv[0]) {
		argv[0] = filepath.Join(o.Dir, argv[0])
	}
	if _, err := exec.LookPath(argv[0]); err != nil && o.Trusted.Config.Isolation.Image == "" {
		return worker{}, fmt.Errorf("the agent %s is not a program here; install it, or name another after --, as in `agentrelay work tasks.md -- codex`", words.Quote(argv[0]))
	}
	return worker{argv, agent.Recognize(argv)}, nil
}

// profile names the known agent, or is "".
func (w worker) profile() string {
	if w.known == nil {
		return ""
	}
	return w.known.Name
}

func (w worker) title() string {
	if w.known == nil {
		return ui.Safe(filepath.Base(w.argv[0]))
	}
	return w.known.Title
}

// command returns the command line for a turn, and its stdin.
func (w worker) command(turn agent.Turn) (argv []string, stdin string) {
	if w.known == nil {
		return w.argv, turn.Prompt
	}
	turn.SkipPermissions = true
	return w.known.Unattended(turn), ""
}

// announced is the command line that stands for all the run's turns.
func (w worker) announced() []string {
	argv, _ := w.command(agent.Turn{Prompt: "TASK"})
	return argv
}
