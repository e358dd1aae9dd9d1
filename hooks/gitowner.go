package hooks

import (
	"path/filepath"
	"slices"
	"strings"

	"agentrelay/internal/proc"
)

// InsideGitHook reports whether the process pid, whose environment is env, runs
// beneath a hook that git itself started from hooksDir.
//
// The proof is its ancestry: AgentRelay's hooks stay alive as the parents of the
// owner's hooks. The environment only spares other commands the walk.
func InsideGitHook(pid int, env []string, hooksDir string) bool {
	if !slices.ContainsFunc(env, func(entry string) bool { return strings.HasPrefix(entry, "GIT_EXEC_PATH=") }) {
		return false
	}
	childIsHook := false
	for p := range proc.Lineage(pid) {
		program, args := proc.Command(p.PID)
		if name := filepath.Base(program); childIsHook && (name == "git" || strings.HasPrefix(name, "git-")) {
			return true
		}
		// A script comes after its interpreter, and perhaps one option.
		childIsHook = slices.ContainsFunc(args[:min(3, len(args))], func(arg string) bool {
			return arg == hooksDir+"/"+filepath.Base(arg)
		})
	}
	return false
}
