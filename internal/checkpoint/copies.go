package checkpoint

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"unicode"

	"agentrelay/internal/repo"
	"agentrelay/internal/snapshot"
)

// lines counts the lines of a text that have a letter or digit, without their indent.
type lines map[string]int

func linesOf(text []byte) lines {
	counts := lines{}
	for line := range bytes.Lines(text) {
		if bytes.ContainsFunc(line, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) {
			counts[string(bytes.TrimSpace(line))]++
		}
	}
	return counts
}

func (l lines) without(other lines) lines {
	rest := maps.Clone(l)
	maps.DeleteFunc(rest, func(line string, _ int) bool { return other[line] > 0 })
	return rest
}

// size is the length of the different lines together.
func (l lines) size() (n int) {
	for line := range l {
		n += len(line)
	}
	return n
}

// A trace is some lines by which the owner's work is known in another file.
type trace struct {
	from repo.Path
	// enough is how many bytes of the lines a file must have gained.
	enough int
	// copyOf, if set, limits the trace to new files of about that size.
	copyOf int64
}

const (
	// Shorter content is equal by chance too often to count as a copy.
	shortestCopy = 12
	// A passage this long is the owner's, however much of their work is elsewhere.
	longPassage = 120
	// Lines are compared in files up to largestCompared, and in mostCompared of
	// the owner's untouched files. An exact copy is found in any.
	largestCompared = 4 << 20
	mostCompared    = 500
)

// traces finds traces by their lines.
type traces map[string][]*trace

func (ts traces) add(t trace, of lines) {
	for line := range of {
		ts[line] = append(ts[line], &t)
	}
}

// match reports whether a file that gained these lines holds one of the traces.
func (ts traces) match(f snapshot.File, isNew bool, gained lines) bool {
	found := map[*trace]int{}
	for line := range gained {
		for _, t := range ts[line] {
			found[t] += len(line)
			if found[t] >= t.enough && t.from != f.Path && (t.copyOf == 0 || isNew && f.Size <= 2*t.copyOf) {
				return true
			}
		}
	}
	return false
}

// copiesOfOwners returns those of paths into which the owner's work was moved or copied.
func (w *Workspace) copiesOfOwners(ctx context.Context, s *Scan, paths []repo.Path) (repo.PathSet, error) {
	copies, exact := repo.PathSet{}, map[string]repo.Path{}
	for _, o := range s.baseline.Owned {
		if o.Mode != repo.Gitlink && (o.Size >= shortestCopy || o.Size > 0 && s.touched(o)) {
			exact[o.Sum] = o.Path
		}
	}
	anyNew := slices.ContainsFunc(paths, func(path repo.Path) bool {
		item, _ := s.listing.Find(path)
		return !item.Head.Exists()
	})
	ts, err := w.tracesOf(ctx, s, anyNew)
	if err != nil {
		return nil, err
	}
	for _, path := range paths {
		f := s.disk[path]
		item, _ := s.listing.Find(path)
		if from, ok := exact[f.Sum]; ok && from != path {
			copies[path] = true
		} else if len(ts) > 0 && f.Exists() && f.Size <= largestCompared {
			if copies[path], err = w.holdsTrace(ctx, ts, f, item.Head); err != nil {
				return nil, err
			}
		}
	}
	return copies, nil
}

func (w *Workspace) holdsTrace(ctx context.Context, ts traces, f snapshot.File, head repo.Entry) (bool, error) {
	now := w.linesOnDisk(f)
	if found := ts.match(f, !head.Exists(), now); !found || !head.IsBlob() {
		return found, nil
	}
	blobs, err := w.repo.Blobs(ctx, head.ID)
	return ts.match(f, false, now.without(linesOf(blobs[head.ID]))), err
}

func (w *Workspace) linesOnDisk(f snapshot.File) lines {
	if !f.Exists() || f.Skip != "" {
		return lines{}
	}
	text, _ := snapshot.ReadFile(w.repo.Root, f) // what can't be read has no lines
	return linesOf(text)
}

// tracesOf returns the traces of the owner's lines that have left their file,
// and if withCopies is set, those of the owner's whole files.
func (w *Workspace) tracesOf(ctx context.Context, s *Scan, withCopies bool) (traces, error) {
	var sources []Owned
	var heads []string
	for _, o := range s.baseline.Owned {
		if !o.Stored || o.Size > largestCompared {
			continue
		}
		if s.touched(o) && o.Head.IsBlob() {
			heads = append(heads, o.Head.ID)
		}
		if s.touched(o) || withCopies && len(sources) < mostCompared {
			sources = append(sources, o)
		}
	}
	committed, err := w.repo.Blobs(ctx, heads...)
	if err != nil {
		return nil, err
	}
	ts := traces{}
	for _, o := range sources {
		text, err := w.files.Store.Content(o.Sum)
		if err != nil {
			return nil, err
		}
		all, now := linesOf(text), s.disk[o.Path]
		if !now.Exists() { // perhaps renamed
			ts.add(trace{o.Path, (all.size() + 1) / 2, o.Size}, all)
		} else if all.size() >= shortestCopy {
			ts.add(trace{o.Path, all.size() - all.size()/20, o.Size}, all)
		}
		if s.touched(o) {
			gone := all.without(linesOf(committed[o.Head.ID])).without(w.linesOnDisk(now))
			ts.add(trace{from: o.Path, enough: min((gone.size()+1)/2, longPassage)}, gone)
		}
	}
	return ts, nil
}
