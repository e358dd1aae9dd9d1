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
	if !realpath.Exists(from) {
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
	for file != "." && !paths[file] {
		file = path.Dir(file)
	}
	return paths[file]
}

// preciousIn returns a secret or someone else's worktree at or beneath file, or "".
func (l *line) preciousIn(file string) string {
	if entries, err := os.ReadDir(file); err == nil && len(entries) == 0 {
		return "" // such as the placeholder of a forbidden folder
	}
	if _, secret := l.secrets.Find(file); secret {
		return file
	}
	if secret := l.findSecret(file); secret != "" {
		return secret
	}
	return l.othersWorktreeBeneath(file)
}
