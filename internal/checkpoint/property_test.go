package checkpoint_test

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"agentrelay/internal/checkpoint"
	"agentrelay/internal/rig"
)

var oddNames = []string{"a", "dir/b", "dir/sub/c", "with space", "-dash", "new\nline", "caf\u00e9", "bad\xff", `"quoted"`, ":(glob)*", "tab\there", `back\slash`}

// A player makes random edits. All that it writes carries a mark such as <OWNER7>.
type player struct {
	*rig.Machine
	random *rand.Rand
	name   string
	marks  int
}

func (p *player) mark() string {
	p.marks++
	return fmt.Sprintf("<%s%d>", p.name, p.marks)
}

func (p *player) git(args ...string) {
	p.T.Logf("%s: git %q", p.name, args)
	p.Exec(append([]string{"git", "--literal-pathspecs"}, args...)...) // some fail, as for a missing file
}

func (p *player) edit() {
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

// disk returns the mode and content of each file.
func disk(m *rig.Machine) map[string]string {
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

// marksIn lists the marks of one player that are in text.
func marksIn(text, name string) string {
	found := regexp.MustCompile("<"+name+`\d+>`).FindAllString(text, -1)
	slices.Sort(found)
	return strings.Join(found, "")
}

// TestRandomEdits plays seeds 1 to 24, or to AGENTRELAY_SEEDS.
func TestRandomEdits(t *testing.T) {
	t.Parallel()
	seeds, _ := strconv.Atoi(os.Getenv("AGENTRELAY_SEEDS"))
	for seed := range uint64(cmp.Or(seeds, 24)) {
		t.Run(fmt.Sprint(seed+1), func(t *testing.T) {
			t.Parallel()
			play(t, rand.New(rand.NewPCG(seed, 1)))
		})
	}
}

func play(t *testing.T, random *rand.Rand) {
	m := rig.New(t)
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
	owner, agent := &player{m, random, "OWNER", 0}, &player{m, random, "AGENT", 0}
	for range random.IntN(12) {
		owner.edit()
	}
	u := begin(m, ":")
	staged := func() string { return u.Git("diff", "--cached", "--no-renames", "--text", "-U0") }
	atBegin, stagedAtBegin, indexAtBegin := disk(m), staged(), u.Git("ls-files", "--stage")
	for range 1 + random.IntN(8) {
		agent.edit()
	}
	last := []string{"git add -A", "git reset", "git switch -c topic", "git add -A; git stash && git stash pop", ":"}
	m.Sh(last[random.IntN(len(last))])

	tested := disk(m)
	plan := u.done(":")
	u.same("the disk after done", fmt.Sprint(disk(m)), fmt.Sprint(tested))
	committed := u.Git("log", "-p", "--text", "--no-renames")
	u.same("the owner's marks in history", marksIn(committed, "OWNER"), "")
	u.same("staged after done", marksIn(staged(), "(OWNER|AGENT)"), marksIn(stagedAtBegin, "OWNER"))
	for _, name := range plan.Files {
		if tested[name] == atBegin[name] {
			t.Fatalf("%q is committed, and the agent did not change it", name)
		}
	}
	for name, content := range tested {
		if marks := marksIn(content, "AGENT"); marks != "" && !slices.Contains(plan.LeftOut, name) {
			u.same("the agent's marks in "+name, marksIn(u.Git("cat-file", "blob", "HEAD:"+name), "AGENT"), marks)
		}
	}
	for _, name := range plan.LeftOut {
		if len(u.b.Owned) == 0 || plan.Why[name] != checkpoint.Copied && !u.b.Owns(name) {
			t.Fatalf("%q is left out: %s", name, plan.Why[name])
		}
	}

	if !plan.Empty() {
		u.undo()
		u.same("HEAD after undo", u.Git("rev-parse", "HEAD"), u.b.Head)
		u.same("the owner's marks after undo", marksIn(fmt.Sprint(disk(m)), "OWNER"), marksIn(fmt.Sprint(tested), "OWNER"))
		if len(plan.LeftOut) == 0 && marksIn(fmt.Sprint(tested), "OWNER") == marksIn(fmt.Sprint(atBegin), "OWNER") {
			u.same("the files after undo", fmt.Sprint(slices.Sorted(maps.Keys(disk(m)))), fmt.Sprint(slices.Sorted(maps.Keys(atBegin))))
		}
	}
	u.same("the index", u.Git("ls-files", "--stage"), indexAtBegin)

	m.Sh("git reset -q --hard; git clean -qfd").OK()
	_, err := u.files.Restore(t.Context(), u.b.Snapshots[0], []string{"."})
	u.must(err)
	restored := disk(m)
	for name, content := range atBegin {
		u.same("restored "+name, restored[name], content)
	}
}
