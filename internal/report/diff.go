package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"agentrelay/internal/repo"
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

// addDiff adds the changes between two commits or trees to a unit, if git still
// has both. If only is not nil, it names the files that count.
func (b *builder) addDiff(u *Unit, of, from, to string, only []string) {
	var err error
	if from == "" {
		from, err = b.git.TreeOf(b.ctx, "")
		b.miss(err)
	}
	compare := []string{"diff-tree", "-r", "--no-renames", "--ignore-submodules=none", "--no-ext-diff", "--no-textconv"}
	out, err := b.git.Output(b.ctx, slices.Concat(compare, []string{"-z", "--numstat", "--end-of-options", from, to, "--"})...)
	if err != nil {
		if b.exists(from) && b.exists(to) {
			b.miss(err)
		}
		return
	}
	d, secret := b.readCounts(string(out), only)
	if d.Changed == 0 {
		return
	}
	if d.Of, u.Diffs = of, append(u.Diffs, d); secret {
		b.withholdCopies(d, from, to)
	}
	if b.Patches {
		b.addPatches(d, slices.Concat([]string{"-c", "core.quotePath=true"}, compare, []string{"-p", "--end-of-options", from, to, "--"}))
	}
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

// addPatches gives the files that are not withheld their hunks, from git run with args.
func (b *builder) addPatches(d *Diff, args []string) {
	wanted := map[string]*File{}
	for _, f := range d.Files {
		if f.Withheld == "" {
			f.Withheld, wanted[f.Path] = tooLarge, f
			args = append(args, ":(top,literal)"+f.Path)
		}
	}
	if len(wanted) == 0 || b.patchRoom <= 0 {
		return
	}
	out := &capped{room: 2 * allPatches}
	if _, err := b.git.Run(b.ctx, repo.Command{Args: args, Stdout: out}); err != nil {
		b.miss(err)
		return
	}
	sections := strings.Split("\n"+out.String(), "\ndiff --git ")[1:]
	if out.room < 0 {
		sections = sections[:max(0, len(sections)-1)]
	}
	// A path also selects what is beneath it, so each section is held to its header.
	for _, section := range sections {
		header, _, _ := strings.Cut(section, "\n")
		f, at := wanted[pathIn(header)], strings.Index(section, "\n@@ ")
		if f == nil || at < 0 || len(section) > min(onePatch, b.patchRoom) {
			continue
		}
		f.Patch, f.Withheld = f.Patch+b.secrets.String(strings.TrimSuffix(section[at+1:], "\n"))+"\n", ""
		b.patchRoom -= len(section)
	}
}

// pathIn returns the path in a header such as "a/x b/x", whose halves are alike.
func pathIn(header string) string {
	half := header[:len(header)/2]
	if unquoted, err := strconv.Unquote(half); err == nil {
		half = unquoted
	}
	return strings.TrimPrefix(half, "a/")
}

// capped keeps what is written to it while it has room, which is negative afterwards.
type capped struct {
	strings.Builder
	room int
}

func (c *capped) Write(p []byte) (int, error) {
	c.Builder.Write(p[:max(0, min(len(p), c.room))])
	c.room -= len(p)
	return len(p), nil
}
