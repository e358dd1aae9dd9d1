package policy

import (
	"path"
	"slices"
	"strings"

	"agentrelay/classify/action"
	"agentrelay/internal/realpath"
)

// A change says how a file differs between HEAD, the index and the disk. The
// zero change is a clean file.
type change struct {
	staged, unstaged bool
	// added marks a file that the index has and HEAD lacks, and untracked one
	// that the index lacks.
	added, untracked bool
}

// changes holds files by their path from the root.
type changes map[string]change

// parseChange reads the two letters of a short status. A merge conflict is no
// change, since git made it and can make it again.
func parseChange(code string) change {
	switch {
	case code == "??":
		return change{untracked: true}
	case strings.Contains(code, "U") || code == "AA" || code == "DD":
		return change{}
	}
	return change{staged: code[0] != ' ', unstaged: code[1] != ' ', added: strings.Contains(code, "A")}
}

// indexed returns the change after a command that stages, unstages or untracks it.
func (was change) indexed(g *action.Git) change {
	whole := !g.Partial && !slices.ContainsFunc(g.Paths, hasHole)
	switch {
	case g.Op == action.StageFiles && (g.Untracked || !was.untracked):
		return change{staged: true, unstaged: !whole, added: was.added || was.untracked}
	case g.Op == action.StageFiles || was.untracked:
		return was
	case was.added:
		return change{untracked: true, staged: !whole}
	case g.Op == action.UntrackFiles:
		return change{untracked: true, staged: true}
	}
	return change{unstaged: true}
}

// status asks git what is uncommitted now in pathspecs that are relative to dir.
// The search for untracked files is most of the cost.
func (l *line) status(dir string, specs []string, untracked bool) (changes, error) {
	mode := "--untracked-files=no"
	if untracked {
		mode = "--untracked-files=all"
	}
	records, err := l.list(dir, specs, "status", "--porcelain", "-z", mode, "--no-renames", "--ignore-submodules=all")
	found := changes{}
	for _, record := range records {
		file, now := strings.TrimSuffix(record[3:], "/"), parseChange(record[:2])
		// A file that was removed from the index alone is listed twice.
		if now.staged = now.staged || found[file].staged; now != (change{}) {
			found[file] = now
		}
	}
	return found, err
}

// changesIn is status as it would be after the steps replayed so far.
func (l *line) changesIn(dir string, specs []string) (changes, error) {
	now, err := l.status(dir, specs, true)
	if err != nil {
		return nil, err
	}
	return l.byThen(now, dir, specs)
}

// byThen applies the steps replayed so far to the status of some pathspecs.
func (l *line) byThen(now changes, dir string, specs []string) (changes, error) {
	then := changes{}
	note := func(file string) {
		state, replayed := l.after[file]
		if !replayed {
			state = now[file]
		}
		if state != (change{}) {
			then[file] = state
		}
	}
	for file := range now {
		note(file)
	}
	for _, commit := range l.applied {
		files, err := l.stashed(commit, dir, specs)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			note(file)
		}
	}
	return then, nil
}

// stashed lists the tracked files in pathspecs that a stash changes.
func (l *line) stashed(commit, dir string, specs []string) ([]string, error) {
	return l.list(dir, specs, "diff-tree", "-r", "--name-only", "-z", "--no-renames", commit+"^", commit)
}

// list is run for a command whose output is separated by NULs.
func (l *line) list(dir string, specs []string, args ...string) ([]string, error) {
	out, err := l.run(dir, specs, args...)
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), err
}

// run runs a git command on pathspecs that are relative to dir.
func (l *line) run(dir string, specs []string, args ...string) (string, error) {
	specs = slices.DeleteFunc(slices.Clone(specs), func(spec string) bool { return spec == "" })
	if !realpath.Exists(dir) { // the line makes it
		for i, spec := range specs {
			if !path.IsAbs(spec) && spec[0] != ':' {
				specs[i] = path.Join(dir, spec)
			}
		}
		dir = l.repo.root
	}
	return l.git.ask(slices.Concat([]string{"-C", dir}, args, []string{"--"}, specs)...)
}
