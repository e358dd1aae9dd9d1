package policy

import (
	"path"
	"slices"
	"strconv"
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
	h.changed = sorted(h.changed)
	return h, nil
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
		} else if putAway := replayed && state == (change{}); !putAway && exists(path.Join(l.repo.root, file)) {
			changed = append(changed, file)
		}
	}
	return slices.DeleteFunc(changed, func(file string) bool { return spared[file] })
}

// cleaned finds what git clean would remove.
func (l *line) cleaned(g *action.Git) (h hits, err error) {
	removed, err := l.wouldRemove(g)
	if err != nil || len(removed)+len(l.after) == 0 {
		return h, err
	}
	now, err := l.status(l.repo.dir, g.Paths, true)
	if err != nil {
		return h, err
	}
	then, err := l.byThen(now, l.repo.dir, g.Paths)
	for file, state := range then {
		// Git could not tell us of a file that an earlier command untracks.
		untracks := !now[file].untracked && !slices.Contains(g.Options, "-X")
		if state.untracked && (untracks || holds(removed, file)) {
			h.changed = append(h.changed, file)
		}
	}
	for rel := range removed {
		h.spare = append(h.spare, rel)
		if file := l.preciousIn(path.Join(l.repo.root, rel)); file != "" {
			h.precious = append(h.precious, l.show(file))
		}
	}
	h.changed, h.precious = sorted(h.changed), sorted(h.precious)
	return h, err
}

// wouldRemove asks git clean itself, and returns a set of files and folders.
func (l *line) wouldRemove(g *action.Git) (map[string]bool, error) {
	if len(g.Paths) == 0 {
		g.Paths = []string{"."}
	}
	args := slices.DeleteFunc(append([]string{"clean", "--dry-run"}, g.Options...), hasHole)
	out, err := l.run(l.repo.dir, g.Paths, args...)
	from := l.repo.dir
	if !exists(from) {
		from = l.repo.root
	}
	removed := map[string]bool{}
	for text := range strings.Lines(out) {
		name, ok := strings.CutPrefix(strings.TrimSuffix(text, "\n"), "Would remove ")
		if unquoted, err := strconv.Unquote(name); err == nil && name[0] == '"' {
			name = unquoted
		}
		if rel, inside := l.names.Rel(path.Join(from, name), l.repo.root); ok && inside {
			removed[path.Clean(rel)] = true
		}
	}
	return removed, err
}

// holds reports whether a set of relative paths has file or a folder above it.
func holds(paths map[string]bool, file string) bool {
	for ; file != "." && !paths[file]; file = path.Dir(file) {
	}
	return paths[file]
}

// preciousIn returns a secret or someone else's worktree at or beneath file, or "".
func (l *line) preciousIn(file string) string {
	if _, secret := l.secrets.Find(file); secret {
		return file
	}
	if secret := l.findSecret(file); secret != "" {
		return secret
	}
	return l.othersWorktreeBeneath(file)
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
