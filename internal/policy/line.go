package policy

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"agentrelay/classify/action"
)

// A step is an earlier git command of the line that bears on what a later one
// would drop.
type step struct {
	*action.Git
	// at is the index of its action.
	at        int
	dir, root string
}

func (c *check) noteStep(g *action.Git, r repository) {
	switch g.Op {
	case "", action.CreateRepo, action.AddWorktree:
		return
	case action.StageFiles, action.UnstageFiles, action.UntrackFiles, action.CommitFiles:
		c.verdict.StagedAtRisk = true
	}
	c.steps = append(c.steps, step{g, c.at, r.dir, r.root})
}

// A line is a repository as the earlier commands of a command line would have
// left it. Paths are relative to its root.
type line struct {
	*check
	repo    repository
	git     runner
	earlier []step

	// after holds the files whose state those commands change.
	after changes
	// committed holds what they commit, while the current branch alone has it.
	committed changes
	// applied holds the existing stashes that they bring back.
	applied []string
	// stashes has the newest first.
	stashes []stash
}

// A stash exists now, and has a commit, or is made by the line, and has changes.
type stash struct {
	commit  string
	changes changes
	applied bool
}

func (c *check) newLine(r repository) *line {
	l := &line{check: c, repo: r, git: c.runner(r), after: changes{}, committed: changes{}}
	for _, s := range c.steps {
		if s.root == r.root && c.counts(s) {
			l.earlier = append(l.earlier, s)
		}
	}
	return l
}

// counts reports whether to reckon with a step. One that exposes work always
// counts, and one that puts work away only if it can be relied on.
func (c *check) counts(s step) bool {
	switch s.Op {
	case action.CommitFiles, action.MergeCommits:
		// These often fail: a hook refuses, or there is a conflict.
		return c.Watched || c.at-s.at <= c.actions[c.at].Succeeded
	case action.PushStash, action.KeepCommits, action.SwitchBranch:
		return !c.actions[s.at].Uncertain
	}
	return true
}

func takesStash(s step) bool {
	return s.Op == action.ApplyStash || s.Op == action.PopStash || s.Op == action.DropStash
}

// replay works out the effect of the earlier commands. It lists the existing
// stashes only if they or the caller need them.
func (l *line) replay(needStashes bool) error {
	if needStashes || slices.ContainsFunc(l.earlier, takesStash) {
		out, err := l.git.ask("rev-list", "--walk-reflogs", "--ignore-missing", "refs/stash", "--")
		if err != nil {
			return err
		}
		for commit := range strings.FieldsSeq(out) {
			l.stashes = append(l.stashes, stash{commit: commit})
		}
	}
	for _, s := range l.earlier {
		if err := l.replayStep(s); err != nil {
			return err
		}
	}
	return nil
}

func (l *line) replayStep(s step) error {
	switch s.Op {
	case action.StageFiles, action.UnstageFiles, action.UntrackFiles:
		before, err := l.changesIn(s.dir, widen(s.Paths))
		for file, was := range before {
			l.after[file] = was.indexed(s.Git)
		}
		return err
	case action.CommitFiles, action.PushStash:
		return l.putAway(s)
	case action.ApplyStash, action.PopStash, action.DropStash:
		return l.takeStash(s.Git)
	case action.MoveBranch:
		for file, was := range l.committed {
			l.after[file] = change{staged: true, added: was.added, unstaged: l.after[file].unstaged}
		}
	case action.SwitchBranch, action.KeepCommits:
		if s.Op == action.SwitchBranch || s.Source == "HEAD" {
			clear(l.committed)
		}
	}
	return nil
}

// putAway replays a commit or a new stash.
func (l *line) putAway(s step) error {
	if slices.ContainsFunc(s.Paths, hasHole) {
		return nil
	}
	taken, err := l.changesIn(s.dir, s.Paths)
	maps.DeleteFunc(taken, func(_ string, was change) bool { return was.untracked && !s.Untracked })
	for file, was := range taken {
		switch {
		case s.Partial:
		case s.Op == action.CommitFiles && len(s.Paths) == 0:
			l.after[file] = change{unstaged: was.unstaged}
		default:
			l.after[file] = change{}
		}
	}
	if s.Op == action.CommitFiles {
		maps.Copy(l.committed, taken)
	} else if len(taken) > 0 {
		l.stashes = slices.Insert(l.stashes, 0, stash{changes: taken})
	}
	return err
}

// takeStash replays an apply, a pop or a drop.
func (l *line) takeStash(g *action.Git) error {
	for _, i := range slices.Backward(l.stashesNamed(g.Names)) {
		if g.Op != action.DropStash {
			if err := l.apply(&l.stashes[i]); err != nil {
				return err
			}
		}
		if g.Op != action.ApplyStash {
			l.stashes = slices.Delete(l.stashes, i, i+1)
		}
	}
	return nil
}

func (l *line) apply(s *stash) error {
	s.applied = true
	for file, was := range s.changes {
		was.unstaged = !was.untracked
		l.after[file] = was
	}
	if s.commit == "" {
		return nil
	}
	l.applied = append(l.applied, s.commit)
	files, err := l.stashed(s.commit, l.repo.root, nil)
	for _, file := range files {
		l.after[file] = change{unstaged: true}
	}
	return err
}

// stashesNamed returns the indexes that a name such as stash@{1} may stand for.
func (l *line) stashesNamed(names []string) []int {
	n := -1
	if len(names) == 1 {
		number := strings.TrimPrefix(strings.TrimPrefix(names[0], "refs/"), "stash@{")
		if i, err := strconv.Atoi(strings.TrimSuffix(number, "}")); err == nil {
			n = i
		}
	}
	var indexes []int
	for i := range l.stashes {
		if n < 0 || i == n {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// keptRevisions returns the revisions whose commits the earlier commands have
// merged, or given a ref that the line does not drop again.
func (l *line) keptRevisions() (revisions []string) {
	switched := false
	for _, s := range l.earlier {
		switched = switched || s.Op == action.SwitchBranch
		keeps := s.Op == action.MergeCommits || s.Op == action.KeepCommits && !l.dropped[s.Names[0]]
		if keeps && action.Known(s.Source) && (s.Source != "HEAD" || !switched) {
			revisions = append(revisions, s.Source)
		}
	}
	return revisions
}
