package daemon

import (
	"path/filepath"
	"slices"
	"strings"

	"agentrelay/classify/action"
	"agentrelay/internal/repo"
	"agentrelay/internal/unit"
)

// gitLooks holds the git commands that neither stage nor stash anything of the
// owner's. A commit that would is refused.
var gitLooks = strings.Fields(`blame branch cat-file check-attr check-ignore commit config describe diff diff-files diff-index diff-tree
	fetch for-each-ref gc grep hash-object log ls-files ls-remote ls-tree maintenance merge-base remote rerere rev-list rev-parse
	shortlog show show-ref status stripspace symbolic-ref tag var version worktree write-tree`)

// noteGit tells the unit of an allowed command that may stage or stash in the tree at
// root, or in its run's. Under the exec watch each git is asked about as it starts,
// so shell text says nothing new. In a run with no exec watch, any command may stage.
func (s *Server) noteGit(q *question, root string) {
	watched := q.run != nil && !q.run.Unwatched
	switch {
	case watched && !mayStage(q.Argv):
		return
	case q.run == nil && !slices.ContainsFunc(q.actions, func(a action.Action) bool { return a.Kind == action.Exec && mayStage(a.Argv) }):
		return
	case q.run != nil && q.run.Tree != root:
		s.agentStages(q, q.run.Tree, false)
	}
	s.agentStages(q, root, watched)
}

// agentStages passes on which files the command may stage. Unless it is a git that
// is about to start, those are all.
func (s *Server) agentStages(q *question, root string, isGit bool) {
	if !unit.WatchesStaging(s.dir, root) {
		return
	}
	paths := []repo.Path{"."}
	if named := namedPaths(q.Argv, q.Dir, root); isGit && named != nil {
		paths = named
	}
	switch tree, err := unit.In(q.Record, root); {
	case err != nil: // the worktree is gone
	case q.run != nil && q.run.Chore:
		tree.ChoreStages(paths)
	default:
		tree.AgentStages(s.life, paths)
	}
}

func mayStage(argv []string) bool {
	if len(argv) == 0 || filepath.Base(argv[0]) != "git" {
		return false
	}
	command := action.GitCommand(argv)
	return command != "" && !slices.Contains(gitLooks, command)
}

// namedPaths returns the files and folders of a plain "git add", "git rm" or "git mv"
// that runs in dir. It returns nil for any command that may reach further.
func namedPaths(argv []string, dir, root string) (paths []repo.Path) {
	if len(argv) < 3 || !slices.Contains([]string{"add", "rm", "mv"}, argv[1]) {
		return nil
	}
	for _, word := range argv[2:] {
		if slices.Contains([]string{"--", "-f", "-q", "-r", "-rf", "-v", "-A", "-u", "--cached"}, word) {
			continue
		}
		rel, err := filepath.Rel(root, filepath.Join(dir, word))
		if err != nil || !filepath.IsLocal(rel) || strings.ContainsAny(word, `*?[\`) || strings.IndexAny(word, "-:/") == 0 {
			return nil
		}
		paths = append(paths, repo.Path(rel))
	}
	return paths
}
