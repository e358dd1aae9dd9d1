package execwatch

import (
	"path/filepath"
	"slices"
	"strings"

	"agentrelay/classify/action"
	"agentrelay/internal/proc"
)

// compound holds the git commands that do their work by starting other git
// commands of their own choosing. No alias can take one of these names.
var compound = strings.Fields("stash rebase cherry-pick revert am merge pull commit checkout switch gc maintenance worktree submodule--helper")

// gitStep reports whether the exec is git taking one step of a command that has
// had its verdict: "git stash" runs "git reset --hard", and "git rebase" runs "git
// commit --no-verify". A refusal there would leave the work half done.
func gitStep(e *Exec) bool {
	if filepath.Base(e.Path) != "git" {
		return false
	}
	program, args := proc.Command(e.PID)
	return filepath.Base(program) == "git" && slices.Contains(compound, action.GitCommand(args)) && !slices.Contains(args, "foreach")
}
