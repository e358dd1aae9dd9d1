package report

import (
	"crypto/rand"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"

	"agentrelay/internal/repo"
	"agentrelay/internal/ui"
)

// How much of the diffs a report keeps.
const (
	keptFiles  = 200 // of each diff
	patchLines = 1500
	onePatch   = 48 << 10
	allPatches = 2 << 20
)

// A Diff is the changes between two trees.
type Diff struct {
	// Of says what they are, unless they are a checkpoint's.
	Of      string `json:"of,omitempty"`
	Changed int    `json:"changed"`
	Added   int    `json:"added"`
	Removed int    `json:"removed"`
	// Files holds the first of the changed files.
	Files []*File `json:"files"`
}

// A File is one file of a [Diff].
type File struct {
	Path    string `json:"path"`
	Added   int    `json:"added"`
	Removed int    `json:"removed"`
	// Patch is its hunks, redacted. If it is empty, Withheld says why.
	Patch    string `json:"patch,omitempty"`
	Withheld string `json:"withheld,omitempty"`
}

func (d *Diff) String() string {
	text := fmt.Sprintf("%s, +%s -%s", count(d.Changed, "file"), number(d.Added), number(d.Removed))
	if d.Of != "" {
		text += " (" + d.Of + ")"
	}
	const shown = 4
	var paths []string
	for _, f := range d.Files[:min(len(d.Files), shown)] {
		paths = append(paths, f.Path)
	}
	if text += ": " + strings.Join(paths, ", "); d.Changed > shown {
		text += fmt.Sprintf(" and %s more", number(d.Changed-shown))
	}
	return text
}

// A comparison asks for a unit's changes between two commits or trees.
type comparison struct {
	unit *Unit
	of   string
	// from is "" for the empty tree.
	from, to string
	// only, if not nil, names the files that count.
	only []string
	// diff is the answer, unless nothing changed.
	diff *Diff
}

// compare notes a comparison for [builder.addDiffs].
func (b *builder) compare(c comparison) { b.comparisons = append(b.comparisons, &c) }

// addDiffs gives the units their diffs, of what git still has. However many there
// are, git starts three times.
func (b *builder) addDiffs() {
	all := b.resolve(b.comparisons)
	var out strings.Builder
	b.diffEach(all, &out, "-z", "--numstat")
	for i, part := range strings.Split(out.String(), separator())[1:] {
		c := all[i]
		_, numstat, _ := strings.Cut(part, "\n") // the line that names the trees
		d, secret := b.readCounts(numstat, c.only)
		if d.Changed == 0 {
			continue
		}
		if c.diff, d.Of, c.unit.Diffs = d, c.of, append(c.unit.Diffs, d); secret {
			b.withholdCopies(d, c.from, c.to)
		}
	}
	if b.Patches {
		b.addPatches(slices.DeleteFunc(all, func(c *comparison) bool { return c.diff == nil }))
	}
}

// resolve returns the comparisons of which git has both sides, now as IDs of trees.
func (b *builder) resolve(all []*comparison) (whole []*comparison) {
	if len(all) == 0 {
		return nil
	}
	var names strings.Builder
	for _, c := range all {
		for _, side := range []string{c.from, c.to} {
			// A base is read from a commit's message, which anyone may have written.
			tree, err := b.git.TreeOf(b.ctx, ui.Safe(side))
			b.miss(err)
			names.WriteString(tree + "\n")
		}
	}
	out, err := b.git.RunLine(b.ctx, repo.Command{Args: []string{"cat-file", "--batch-check=%(objectname)"}, Stdin: strings.NewReader(names.String())})
	b.miss(err)
	ids := strings.Split(out, "\n")
	for i, c := range all[:min(len(all), len(ids)/2)] {
		if c.from, c.to = ids[2*i], ids[2*i+1]; !strings.Contains(c.from+c.to, " ") { // as in "NAME missing"
			whole = append(whole, c)
		}
	}
	return whole
}

// separator comes before each comparison in the output of [builder.diffEach]. Git
// echoes it, and no file can be made to hold it.
var separator = sync.OnceValue(func() string { return "#" + rand.Text() + "\n" })

// diffEach writes what git prints for each comparison, in a format.
func (b *builder) diffEach(all []*comparison, out io.Writer, format ...string) {
	if len(all) == 0 {
		return
	}
	var pairs strings.Builder
	for _, c := range all {
		pairs.WriteString(separator() + c.from + " " + c.to + "\n")
	}
	args := []string{"-c", "core.quotePath=true", "diff-tree", "--stdin", "-r", "--no-renames", "--ignore-submodules=none", "--no-ext-diff", "--no-textconv"}
	_, err := b.git.Run(b.ctx, repo.Command{Args: append(args, format...), Stdin: strings.NewReader(pairs.String()), Stdout: out})
	b.miss(err)
}

// readCounts reads git's --numstat -z, and reports whether it names a forbidden path.
func (b *builder) readCounts(numstat string, only []string) (d *Diff, secret bool) {
	d = &Diff{}
	counted := map[string]bool{}
	for _, path := range only {
		counted[path] = true
	}
	for record := range strings.SplitSeq(numstat, "\x00") {
		fields := strings.SplitN(record, "\t", 3)
		if len(fields) < 3 {
			continue
		}
		f := &File{Path: fields[2]}
		f.Added, _ = strconv.Atoi(fields[0]) // "-" for a binary file
		f.Removed, _ = strconv.Atoi(fields[1])
		switch {
		case b.forbidden(f.Path):
			f.Withheld, secret = "a forbidden path", true
		case fields[0] == "-":
			f.Withheld = "binary"
		case f.Added+f.Removed == 0:
			f.Withheld = "no lines changed"
		case f.Added+f.Removed > patchLines:
			f.Withheld = tooLarge
		}
		if only != nil && !counted[f.Path] {
			continue
		}
		if d.Changed, d.Added, d.Removed = d.Changed+1, d.Added+f.Added, d.Removed+f.Removed; len(d.Files) < keptFiles {
			d.Files = append(d.Files, f)
		}
	}
	return d, secret
}

const tooLarge = "too large to show"

// withholdCopies withholds the files that a forbidden one was moved or copied to.
func (b *builder) withholdCopies(d *Diff, from, to string) {
	changes, err := b.git.Diff(b.ctx, from, to)
	b.miss(err)
	secret, content := map[string]bool{}, map[string]string{}
	for _, c := range changes {
		if content[string(c.Path)] = c.To.ID; b.forbidden(string(c.Path)) {
			secret[c.From.ID], secret[c.To.ID] = true, true
		}
	}
	for _, f := range d.Files {
		if id := content[f.Path]; f.Withheld == "" && (err != nil || id != "" && secret[id]) {
			f.Withheld = "a copy of a forbidden path"
		}
	}
}
