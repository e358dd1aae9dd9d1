package policy

import (
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"agentrelay/classify/action"
)

// A line is a repository as the earlier commands of a command line would have
// left it. Paths are relative to its root.
type line struct {
	*check
	repo repository
	git  runner
	// earlier holds those commands' changes to the index and the stash.
	earlier []*action.Git

	staged  map[string]bool // untracked now, but added by then
	away    map[string]bool // changed now, but in a stash by then
	applied []string        // the existing stashes whose changes are back by then
	stashes []stash         // the newest first
}

// A stash exists now, and has a commit, or is made by the line, and has paths.
type stash struct {
	commit  string
	paths   []string
	applied bool
}

func (c *check) newLine(r repository) *line {
	l := &line{check: c, repo: r, git: c.runner(r), staged: map[string]bool{}, away: map[string]bool{}}
	for _, a := range c.actions[:c.at] {
		if a.Git == nil {
			continue
		}
		switch a.Git.Op {
		case action.PushStash:
			if a.Uncertain {
				continue
			}
			fallthrough
		case action.StageFiles, action.ApplyStash, action.PopStash, action.DropStash:
			if c.repositoryOf(a.Git).root == r.root {
				l.earlier = append(l.earlier, a.Git)
			}
		}
	}
	return l
}

// replay works out the effect of the earlier commands.
func (l *line) replay(needStashes bool) error {
	if needStashes || slices.ContainsFunc(l.earlier, func(g *action.Git) bool { return g.Op != action.StageFiles }) {
		out, err := l.git.ask("stash", "list", "--format=%H")
		if err != nil {
			return err
		}
		for commit := range strings.FieldsSeq(out) {
			l.stashes = append(l.stashes, stash{commit: commit})
		}
	}
	for _, g := range l.earlier {
		var err error
		switch g.Op {
		case action.StageFiles, action.PushStash:
			err = l.stageOrStash(g)
		default:
			l.takeStash(g)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *line) stageOrStash(g *action.Git) error {
	if g.Op == action.PushStash && slices.ContainsFunc(g.Paths, hasHole) {
		return nil
	}
	entries, err := l.status(l.repositoryOf(g).dir, widen(g.Paths))
	var moved []string
	for _, e := range entries {
		if g.Op == action.StageFiles {
			l.staged[e.path] = true
		} else if !e.untracked || g.Force {
			moved = append(moved, e.path)
			l.away[e.path] = len(g.Options) == 0 // --keep-index and --patch leave changes behind
		}
	}
	if len(moved) > 0 {
		l.stashes = slices.Insert(l.stashes, 0, stash{paths: moved})
	}
	return err
}

// takeStash replays an apply, a pop or a drop.
func (l *line) takeStash(g *action.Git) {
	for _, i := range slices.Backward(l.stashesNamed(g.Names)) {
		if s := &l.stashes[i]; g.Op != action.DropStash {
			s.applied = true
			if s.commit != "" {
				l.applied = append(l.applied, s.commit)
			}
			for _, file := range s.paths {
				delete(l.away, file)
			}
		}
		if g.Op != action.ApplyStash {
			l.stashes = slices.Delete(l.stashes, i, i+1)
		}
	}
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

// An entry is a path with uncommitted changes.
type entry struct {
	path                string
	untracked, unstaged bool
}

// status lists the changes in pathspecs, leaving out merge conflicts, which git
// made and can make again.
func (l *line) status(dir string, specs []string) ([]entry, error) {
	records, err := l.list(dir, specs, "status", "--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=all")
	var entries []entry
	for _, record := range records {
		if len(record) < 4 {
			continue
		}
		code, file := record[:2], strings.TrimSuffix(record[3:], "/")
		if !l.away[file] && !strings.Contains(code, "U") && code != "AA" && code != "DD" {
			entries = append(entries, entry{path: file, untracked: code == "??" && !l.staged[file], unstaged: code[1] != ' ' && code != "??"})
		}
	}
	return entries, err
}

// list runs a git command on pathspecs that are relative to dir, and returns
// its NUL-separated output.
func (l *line) list(dir string, specs []string, args ...string) ([]string, error) {
	out, err := l.run(dir, specs, args...)
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), err
}

func (l *line) run(dir string, specs []string, args ...string) (string, error) {
	specs = slices.DeleteFunc(slices.Clone(specs), func(spec string) bool { return spec == "" })
	if _, err := os.Stat(dir); err != nil { // the line makes it
		for i, spec := range specs {
			if !path.IsAbs(spec) && spec[0] != ':' {
				specs[i] = path.Join(dir, spec)
			}
		}
		dir = l.repo.root
	}
	out, err := l.git.ask(slices.Concat([]string{"-C", dir}, args, []string{"--"}, specs)...)
	return out, err
}
