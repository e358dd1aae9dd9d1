package daemon

import (
	"path/filepath"
	"slices"
	"strings"

	"agentrelay/classify/action"
	"agentrelay/internal/unit"
)

// gitLooks holds the git commands that neither stage nor stash anything.
var gitLooks = strings.Fields(`blame branch cat-file check-attr check-ignore config describe diff diff-files diff-index diff-tree
	fetch for-each-ref grep log ls-files ls-remote ls-tree merge-base remote rev-list rev-parse shortlog show show-ref status
	symbolic-ref tag version worktree`)

// noteGit records an allowed command that may stage or stash in the tree at root,
// or in its run's. In a run with no exec watch, any command may.
func (s *Server) noteGit(q *question, root string) {
	if unseen := q.run != nil && q.run.Unwatched; !unseen && !slices.ContainsFunc(q.actions, mayStage) {
		return
	}
	unit.AgentMayStage(s.dir, root)
	if q.run != nil && q.run.Tree != root {
		unit.AgentMayStage(s.dir, q.run.Tree)
	}
}

func mayStage(a action.Action) bool {
	if a.Kind != action.Exec || len(a.Argv) == 0 || filepath.Base(a.Argv[0]) != "git" {
		return false
	}
	command := action.GitCommand(a.Argv)
	return command != "" && !slices.Contains(gitLooks, command)
}
