package checkpoint_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"agentrelay/internal/checkpoint"
	"agentrelay/internal/rig"
)

func TestRandomEdits(t *testing.T) {
	t.Parallel()
	rig.Seeds(t, 24, play)
}

func play(t *testing.T, random *rand.Rand) {
	m := rig.New(t)
	owner, agent := m.Players(random)
	for range random.IntN(12) {
		owner.Edit()
	}
	u := begin(m, ":")
	staged := func() string { return u.Git("diff", "--cached", "--no-renames", "--text", "-U0") }
	atBegin, stagedAtBegin, indexAtBegin := m.Disk(), staged(), u.Git("ls-files", "--stage")
	for range 1 + random.IntN(8) {
		agent.Edit()
	}
	last := []string{"git add -A", "git reset", "git switch -c topic", "git add -A; git stash && git stash pop", ":"}
	m.Sh(last[random.IntN(len(last))])

	tested := m.Disk()
	plan := u.done(":")
	u.same("the disk after done", fmt.Sprint(m.Disk()), fmt.Sprint(tested))
	committed := u.Git("log", "-p", "--text", "--no-renames")
	u.same("the owner's marks in history", rig.MarksIn(committed, "OWNER"), "")
	u.same("staged after done", rig.MarksIn(staged(), "(OWNER|AGENT)"), rig.MarksIn(stagedAtBegin, "OWNER"))
	for _, name := range plan.Files {
		if tested[name] == atBegin[name] {
			t.Fatalf("%q is committed, and the agent did not change it", name)
		}
	}
	for name, content := range tested {
		if marks := rig.MarksIn(content, "AGENT"); marks != "" && !slices.Contains(plan.LeftOut, name) {
			u.same("the agent's marks in "+name, rig.MarksIn(u.Git("cat-file", "blob", "HEAD:"+name), "AGENT"), marks)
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
		u.same("the owner's marks after undo", rig.MarksIn(fmt.Sprint(m.Disk()), "OWNER"), rig.MarksIn(fmt.Sprint(tested), "OWNER"))
		if len(plan.LeftOut) == 0 && rig.MarksIn(fmt.Sprint(tested), "OWNER") == rig.MarksIn(fmt.Sprint(atBegin), "OWNER") {
			u.same("the files after undo", fmt.Sprint(slices.Sorted(maps.Keys(m.Disk()))), fmt.Sprint(slices.Sorted(maps.Keys(atBegin))))
		}
	}
	u.same("the index", u.Git("ls-files", "--stage"), indexAtBegin)

	m.Sh("git reset -q --hard; git clean -qfd").OK()
	_, err := u.files.Restore(t.Context(), u.b.Snapshots[0], []string{"."})
	u.must(err)
	restored := m.Disk()
	for name, content := range atBegin {
		u.same("restored "+name, restored[name], content)
	}
}

// Both edit one short file whose lines repeat, so that their hunks often touch.
func TestRandomHunks(t *testing.T) {
	t.Parallel()
	rig.Seeds(t, 16, func(t *testing.T, random *rand.Rand) {
		m, lines, marks := rig.New(t), strings.Fields("a } b } c } d"), 0
		save := func() string {
			text := strings.Join(lines, "\n") + "\n"
			m.Write("f", text)
			return text
		}
		edit := func(name string) string {
			marks++
			at := random.IntN(len(lines))
			added := []string{fmt.Sprintf("<%s%d>", name, marks), "}"}[:random.IntN(3)]
			lines = slices.Replace(lines, at, at+random.IntN(2), added...)
			return save()
		}
		save()
		m.Sh("git add f; git commit -qm File").OK()
		edit("OWNER")
		m.Sh([]string{"git add f", ":"}[random.IntN(2)]).OK()
		atBegin := edit("OWNER")
		u := begin(m, ":")
		stagedAtBegin := u.Git("show", ":f")
		tested := edit("AGENT")
		t.Logf("staged %q, the owner's %q, then %q", stagedAtBegin, atBegin, tested)
		if plan := u.done(":"); plan.Empty() {
			u.same("the index", u.Git("show", ":f"), stagedAtBegin)
			return
		}
		committed, staged := u.Git("show", "HEAD:f"), u.Git("show", ":f")
		u.same("the marks committed", rig.MarksIn(committed, "(OWNER|AGENT)"), rig.MarksIn(tested, "AGENT"))
		u.same("the owner's marks staged", rig.MarksIn(staged, "OWNER"), rig.MarksIn(stagedAtBegin, "OWNER"))
		u.undo()
		u.same("after undo", u.Read("f")+u.Git("show", ":f"), atBegin+stagedAtBegin)
		u.apply(u.w.PlanRedo(t.Context()))
		u.same("after redo", u.Read("f")+u.Git("show", ":f"), tested+staged)
	})
}
