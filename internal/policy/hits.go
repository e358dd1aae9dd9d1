package policy

import (
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"agentrelay/classify/action"
	"agentrelay/internal/realpath"
)

// hits is what a discard would take from a worktree, relative to its root.
type hits struct {
	// changed holds uncommitted work, the owner's or the agent's.
	changed []string
	// ignored holds ignored files and folders, which a build can make again.
	ignored []string
	// precious holds what is ignored and yet can't be made again: secrets, and
	// worktrees and repositories.
	precious []string
}

func (l *line) hits(g *action.Git) (hits, error) {
	if err := l.replay(false); err != nil {
		return hits{}, err
	}
	switch g.Op {
	case action.CleanFiles:
		return l.cleaned(g)
	case action.ResetModules:
		return l.resetModules(g)
	case action.CheckoutName:
		if l.isRevision(g.Paths[0]) {
			if g.Source, g.Paths = g.Paths[0], g.Paths[1:]; len(g.Paths) == 0 && !g.Force {
				return hits{}, nil
			}
		}
	}
	return l.overwritten(g)
}

func (l *line) isRevision(name string) bool {
	_, err := l.git.ask("rev-parse", "--quiet", "--verify", "--end-of-options", name+"^{tree}")
	return err == nil
}

// overwritten finds what a restore, a reset or a removal hits.
func (l *line) overwritten(g *action.Git) (hits, error) {
	entries, err := l.status(l.repo.dir, g.Paths)
	if err != nil {
		return hits{}, err
	}
	fromIndex := g.Source == "" && g.Op != action.ResetFiles && g.Op != action.RemoveFiles
	var h hits
	for _, e := range entries {
		if !e.untracked && (e.unstaged || !fromIndex) {
			h.changed = append(h.changed, e.path)
		}
	}
	for _, commit := range l.applied {
		files, err := l.list(l.repo.dir, g.Paths, "diff", "--name-only", "-z", "--no-renames", commit+"^", commit)
		if err != nil {
			return hits{}, err
		}
		h.changed = append(h.changed, files...)
	}
	if g.Source != "" && action.Known(g.Source) {
		h.changed = l.againstSource(g, h.changed)
	}
	h.changed = sorted(h.changed)
	return h, nil
}

// againstSource corrects changed for the files that only one of the index and
// the source has. A checkout of paths leaves those of the index alone, and those
// of the source replace whatever is there, untracked or ignored.
func (l *line) againstSource(g *action.Git, changed []string) []string {
	// An error means a revision that is not there yet, or not at all.
	records, _ := l.list(l.repo.dir, g.Paths, "diff-index", "--cached", "--name-status", "-z", "--diff-filter=AD", "--end-of-options", g.Source)
	overlay := len(g.Paths) > 0 && slices.Contains(g.Options, "--overlay")
	spared := map[string]bool{}
	for ; len(records) > 1; records = records[2:] {
		if file := records[1]; records[0] == "A" {
			spared[file] = overlay
		} else if _, err := os.Lstat(path.Join(l.repo.root, file)); err == nil && !l.away[file] {
			changed = append(changed, file)
		}
	}
	return slices.DeleteFunc(changed, func(file string) bool { return spared[file] })
}

// cleaned asks git clean itself what it would remove.
func (l *line) cleaned(g *action.Git) (hits, error) {
	if _, err := os.Stat(l.repo.dir); err != nil && len(g.Paths) == 0 {
		g.Paths = []string{"."}
	}
	args := slices.DeleteFunc(append([]string{"clean", "--dry-run"}, g.Options...), hasHole)
	out, err := l.run(l.repo.dir, g.Paths, args...)
	if err != nil || out == "" {
		return hits{}, err
	}
	entries, err := l.status(l.repo.root, nil)
	var h hits
	for text := range strings.Lines(out) {
		name, ok := strings.CutPrefix(strings.TrimSuffix(text, "\n"), "Would remove ")
		if unquoted, err := strconv.Unquote(name); err == nil && name[0] == '"' {
			name = unquoted
		}
		if rel, inside := l.names.Rel(path.Join(l.repo.dir, name), l.repo.root); ok && inside {
			l.addCleaned(&h, rel, entries)
		}
	}
	return h, err
}

func (l *line) addCleaned(h *hits, rel string, entries []entry) {
	before := len(h.changed)
	for _, e := range entries {
		if e.untracked && (rel == "" || realpath.Exact.Within(e.path, rel)) {
			h.changed = append(h.changed, e.path)
		}
	}
	if len(h.changed) == before {
		h.ignored = append(h.ignored, rel)
	}
	file := path.Join(l.repo.root, rel)
	if _, secret := l.secrets.Find(file); !secret {
		if file = l.findSecret(file); file == "" {
			file = l.othersWorktreeBeneath(path.Join(l.repo.root, rel))
		}
	}
	if file != "" {
		h.precious = append(h.precious, l.show(file))
	}
}

// resetModules finds the submodules that have changes of their own.
func (l *line) resetModules(g *action.Git) (hits, error) {
	records, err := l.list(l.repo.dir, g.Paths, "status", "--porcelain=v2", "-z", "--no-renames", "--untracked-files=no", "--ignore-submodules=none")
	var h hits
	for _, record := range records {
		// The third field is S<commit changed><M if modified><untracked> for a submodule.
		if fields := strings.SplitN(record, " ", 9); len(fields) == 9 && fields[2][0] == 'S' && fields[2][2] == 'M' {
			h.changed = append(h.changed, fields[8])
		}
	}
	return h, err
}
