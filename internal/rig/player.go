package rig

import (
	"cmp"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// Seeds plays the seeds from 1 to n, or to AGENTRELAY_SEEDS, as parallel subtests.
func Seeds(t *testing.T, n int, play func(*testing.T, *rand.Rand)) {
	asked, _ := strconv.Atoi(os.Getenv("AGENTRELAY_SEEDS"))
	for seed := range uint64(cmp.Or(asked, n)) {
		t.Run(fmt.Sprint(seed+1), func(t *testing.T) {
			t.Parallel()
			play(t, rand.New(rand.NewPCG(seed, 1)))
		})
	}
}

var oddNames = []string{"a", "dir/b", "dir/sub/c", "with space", "-dash", "new\nline", "caf\u00e9", "bad\xff", `"quoted"`, ":(glob)*", "tab\there", `back\slash`}

// A Player makes random edits. All that it writes carries a mark such as <OWNER7>.
type Player struct {
	*Machine
	random *rand.Rand
	name   string
	marks  int
}

// Players commits some files with odd names, and returns those who will edit them.
func (m *Machine) Players(random *rand.Rand) (owner, agent *Player) {
	for i, name := range oddNames {
		if random.IntN(3) > 0 {
			var text strings.Builder
			for line := range 30 {
				fmt.Fprintf(&text, "file %d line %d\n", i, line)
			}
			m.Write(name, text.String())
		}
	}
	m.Sh("git add -A; git commit -qm Files").OK()
	return &Player{m, random, "OWNER", 0}, &Player{m, random, "AGENT", 0}
}

func (p *Player) mark() string {
	p.marks++
	return fmt.Sprintf("<%s%d>", p.name, p.marks)
}

func (p *Player) git(args ...string) {
	p.T.Logf("%s: git %q", p.name, args)
	p.Exec(append([]string{"git", "--literal-pathspecs"}, args...)...) // some fail, as for a missing file
}

// Edit changes, renames or deletes one file, and may stage it.
func (p *Player) Edit() {
	name, other := oddNames[p.random.IntN(len(oddNames))], oddNames[p.random.IntN(len(oddNames))]
	file := p.Path(name)
	info, err := os.Lstat(file)
	regular := err == nil && info.Mode().IsRegular()
	_, taken := os.Lstat(p.Path(other))
	_ = os.MkdirAll(p.Path("dir/sub"), 0o755)
	kind := p.random.IntN(13)
	p.T.Logf("%s: edit %d of %q, %q", p.name, kind, name, other)
	switch {
	case kind == 0:
		_ = os.Remove(file)
	case kind == 1 && taken != nil:
		_ = os.Rename(file, p.Path(other))
	case kind == 2 && regular:
		_ = os.Chmod(file, info.Mode()^0o111)
	case kind == 3 && err != nil:
		_ = os.Symlink(p.mark(), file)
	case kind == 4 && err != nil:
		p.Write(name, "\x00\xfe"+p.mark()+"\x00")
	case err != nil:
		p.Write(name, p.mark()+"\n")
	case regular:
		lines := strings.SplitAfter(p.Read(name), "\n")
		p.Write(name, strings.Join(slices.Insert(lines, p.random.IntN(len(lines)), p.mark()+"\n"), ""))
	}
	if p.random.IntN(3) == 0 {
		p.git("add", "--", name)
	}
}

// Disk returns the mode and content of each file.
func (m *Machine) Disk() map[string]string {
	files := map[string]string{}
	_ = filepath.Walk(m.Dir, func(file string, info fs.FileInfo, _ error) error {
		if info.Name() == ".git" {
			return fs.SkipDir
		}
		if target, err := os.Readlink(file); err == nil {
			files[file[len(m.Dir)+1:]] = "link " + target
		} else if !info.IsDir() {
			files[file[len(m.Dir)+1:]] = fmt.Sprint(info.Mode(), m.Read(file))
		}
		return nil
	})
	return files
}

// MarksIn lists the marks of one player that are in text.
func MarksIn(text, name string) string {
	found := regexp.MustCompile("<"+name+`\d+>`).FindAllString(text, -1)
	slices.Sort(found)
	return strings.Join(found, "")
}
