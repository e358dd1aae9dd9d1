package install

import (
	"agentrelay/internal/realpath"
	"agentrelay/internal/trust"
)

// PreCommitAdvice says how to set up the pre-commit framework, in a project that has
// its config and not its hook. Otherwise it returns "".
//
// That installer refuses any core.hooksPath that `git config` shows it, and its own
// hint does not reach ours. Doing without the setting would let husky, or any hook
// written to .git/hooks, take the guard off.
func PreCommitAdvice(r *trust.Record) string {
	if !realpath.Exists(r.Main+"/.pre-commit-config.yaml") || realpath.Exists(folderIn(r.CommonDir).owners()+"/pre-commit") {
		return ""
	}
	return "to set up pre-commit, run `GIT_CONFIG=/dev/null pre-commit install`; without the variable it refuses, as core.hooksPath is set"
}
