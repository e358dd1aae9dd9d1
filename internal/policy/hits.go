package policy

import (
	"maps"
	"path"
	"slices"
	"strings"

	"agentrelay/classify/action"
	"agentrelay/internal/gitfiles"
	"agentrelay/internal/realpath"
)

// hits is what a discard would take from a worktree, relative to its root.
type hits struct {
	// changed holds uncommitted work, the owner's or the agent's.
	changed []string
	// spare holds what is only worth a snapshot: ignored files, which a build
	// can make again, and work that an earlier command should have put away.
	spare []string
	// precious holds what is ignored and yet can't be made again: secrets, and
	// worktrees.
	precious []string
}

// hits may settle g's Source and Paths, where the command left them ambiguous.
func (l *line) hits(g *action.Git) (hits, error) {
	if g.Op == action.CheckoutName && l.isRevision(g.Paths[0]) {
		if g.Source, g.Paths = g.Paths[0], g.Paths[1:]; len(g.Paths) == 0 && !g.Force {
			return hits{}, nil
		}
	}
	if files, ok := l.agentsOwnFiles(g); ok {
		return hits{changed: files}, nil
	}
	if err := l.replay(false); err != nil {
		return hits{}, err
	}
	switch g.Op {
	case action.CleanFiles:
		return l.cleaned(g)
	case action.ResetModules:
		return l.resetModules(g)
	case action.ResetStaged:
		return l.onlyStaged()
	}
	return l.overwritten(g)
}

func (l *line) isRevision(name string) bool {
	if name == "HEAD" || !gitfiles.MayBeRevision(l.repo.gitDir, name) {
		return name == "HEAD"
	}
	_, err := l.git.ask("rev-parse", "--quiet", "--verify", "--end-of-options", name+"^{tree}")
	return err == nil
}

// fromIndex reports whether a discard copies files from the index, and so loses
// nothing that is staged.
func fromIndex(g *action.Git) bool {
	return g.Source == "" && (g.Op == action.RestoreFiles || g.Op == action.CheckoutName)
}

// agentsOwnFiles answers the commonest discard without starting git: named files
// are restored from the index, and none that differs from it is the owner's.
// A refusal always rests on git's own word, since only git applies filters.
func (l *line) agentsOwnFiles(g *action.Git) ([]string, bool) {
	if !fromIndex(g) || len(g.Paths) == 0 || len(l.earlier) > 0 || l.spend() != nil {
		return nil, false
	}
	files := make([]string, len(g.Paths))
	for i, spec := range g.Paths {
		if !action.LiteralPathspec(spec) {
			return nil, false
		}
		if !path.IsAbs(spec) {
			spec = l.repo.dir + "/" + spec
		}
		files[i], _ = realpath.Exact.Rel(path.Clean(spec), l.repo.root) // "" is in no index
	}
	edited, ok := gitfiles.Edited(l.repo.gitDir, l.repo.root, files)
	if !ok {
		return nil, false
	}
	owners, err := l.owners(l.repo, edited)
	return edited, err == nil && len(owners) == 0
}

// overwritten finds what a restore, a reset or a removal hits.
func (l *line) overwritten(g *action.Git) (h hits, err error) {
	now, err := l.status(l.repo.dir, g.Paths, len(l.earlier) > 0)
	if err != nil {
		return h, err
	}
	then, err := l.byThen(now, l.repo.dir, g.Paths)
	if err != nil {
		return h, err
	}
	// A checkout of paths leaves alone the files that its source lacks.
	overlay := len(g.Paths) > 0 && g.Overlay
	lost := func(state change) bool {
		return fromIndex(g) && state.unstaged ||
			!fromIndex(g) && (state.staged || state.unstaged) && (!state.added || !overlay || g.Source != "HEAD")
	}
	for file, state := range then {
		if lost(state) {
			h.changed = append(h.changed, file)
		}
	}
	for file, state := range now {
		if lost(state) && !lost(then[file]) {
			h.spare = append(h.spare, file)
		}
	}
	if g.Source != "" && g.Source != "HEAD" && action.Known(g.Source) {
		h.changed = l.againstSource(g, h.changed, overlay)
	}
	unwatched, err := l.unwatched(g.Paths)
	h.changed = sorted(append(h.changed, unwatched...))
	return h, err
}

// onlyStaged finds what reset --merge hits. During a merge, what is staged is git's
// own work, since a merge starts only from a clean index.
func (l *line) onlyStaged() (h hits, err error) {
	merging := realpath.Exists(l.repo.gitDir + "/MERGE_HEAD")
	then, err := l.changesIn(l.repo.root, nil)
	for _, file := range slices.Sorted(maps.Keys(then)) {
		switch state := then[file]; {
		case !state.staged || state.unstaged:
		case merging:
			h.spare = append(h.spare, file)
		default:
			h.changed = append(h.changed, file)
		}
	}
	return h, err
}

// unwatched returns the edits in pathspecs that assume-unchanged hides from git status.
func (l *line) unwatched(specs []string) ([]string, error) {
	files := gitfiles.Unwatched(l.repo.gitDir, l.repo.root)
	if len(files) == 0 || len(specs) == 0 {
		return files, nil
	}
	named, err := l.list(l.repo.dir, specs, "ls-files", "-z", "--full-name")
	return slices.DeleteFunc(files, func(file string) bool {
		_, found := slices.BinarySearch(named, file)
		return !found
	}), err
}

// againstSource corrects changed for the files that only one of the index and
// the source has. Those of the source replace whatever is there, untracked or
// ignored.
func (l *line) againstSource(g *action.Git, changed []string, overlay bool) []string {
	// An error means a revision that is not there yet, or not at all.
	records, _ := l.list(l.repo.dir, g.Paths, "diff-index", "--cached", "--name-status", "-z", "--diff-filter=AD", "--end-of-options", g.Source)
	spared := map[string]bool{}
	for ; len(records) > 1; records = records[2:] {
		file := records[1]
		state, replayed := l.after[file]
		if records[0] == "A" {
			spared[file] = overlay
		} else if putAway := replayed && state == (change{}); !putAway && realpath.Exists(path.Join(l.repo.root, file)) {
			changed = append(changed, file)
		}
	}
	return slices.DeleteFunc(changed, func(file string) bool { return spared[file] })
}

// resetModules finds the submodules that have changes of their own.
func (l *line) resetModules(g *action.Git) (h hits, err error) {
	records, err := l.list(l.repo.dir, g.Paths, "status", "--porcelain=v2", "-z", "--no-renames", "--untracked-files=no", "--ignore-submodules=none")
	for _, record := range records {
		// The third field is S<commit changed><M if modified><untracked> for a submodule.
		if fields := strings.SplitN(record, " ", 9); len(fields) == 9 && fields[2][0] == 'S' && fields[2][2] == 'M' {
			h.changed = append(h.changed, fields[8])
		}
	}
	return h, err
}
