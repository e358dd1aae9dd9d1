package e2e

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"agentrelay/internal/rig"
	"agentrelay/internal/snapshot"
)

// No byte of the owner's is committed or lost, whatever the two do to the same files.
func TestRandomEditsThroughTheCommands(t *testing.T) {
	t.Parallel()
	rig.Seeds(t, 8, unitPlay)
}

func unitPlay(t *testing.T, random *rand.Rand) {
	m := rig.Installed(t, gateConfig("true"))
	owner, agent := m.Players(random)
	for range 4 + random.IntN(10) {
		owner.Edit()
	}
	index := func() string { return m.Git("ls-files", "--stage") }
	staged := func() string {
		return rig.MarksIn(m.Git("diff", "--cached", "--no-renames", "--text", "-U0"), "(OWNER|AGENT)")
	}
	start, atBegin, indexAtBegin, stagedAtBegin := m.Git("rev-parse", "HEAD"), m.Disk(), index(), staged()
	m.Relay("begin").OK()
	var snapshots []snapshot.Summary
	m.Relay("snapshots", "--json").OK().JSON(&snapshots)
	for range 3 + random.IntN(8) {
		agent.Edit()
	}
	m.Sh([]string{"git add -A", "git reset", "git add -A; git stash && git stash pop", ":"}[random.IntN(4)])

	tested := fmt.Sprint(m.Disk())
	outcome := gateDone(m, 0)
	gateWant(t, "the disk after done", fmt.Sprint(m.Disk()), tested)
	history := m.Git("log", "-p", "--text", "--no-renames")
	gateWant(t, "the owner's marks in history", rig.MarksIn(history, "OWNER"), "")
	gateWant(t, "staged after done", staged(), stagedAtBegin)
	if len(outcome.Evidence.LeftOut) == 0 {
		gateWant(t, "the agent's marks in history", rig.MarksIn(history, "AGENT"), rig.MarksIn(tested, "AGENT"))
	}

	if outcome.Checkpoint != nil {
		indexAtDone := index()
		m.Relay("undo", "--yes").OK()
		m.Relay("undo", "--redo", "--yes").OK()
		gateWant(t, "the disk after redo", fmt.Sprint(m.Disk()), tested)
		gateWant(t, "the index after redo", index(), indexAtDone)
		m.Relay("undo", "--yes").OK()
		gateWant(t, "HEAD after undo", m.Git("rev-parse", "HEAD"), start)
		gateWant(t, "the owner's marks after undo", rig.MarksIn(fmt.Sprint(m.Disk()), "OWNER"), rig.MarksIn(tested, "OWNER"))
	}
	gateWant(t, "the index", index(), indexAtBegin)

	m.Sh("git reset -q --hard; git clean -qfd").OK()
	m.Relay("restore", snapshots[0].ID, ".").OK()
	restored := m.Disk()
	for name, content := range atBegin {
		gateWant(t, "restored "+name, restored[name], content)
	}
}
