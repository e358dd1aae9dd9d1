package e2e

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"agentrelay/internal/config"
	"agentrelay/internal/rig"
)

// checkpointKiller stands in for git. While ~/fuse holds a number, it counts the
// daemon's calls that match a pattern, and kills the daemon at that one. The real
// git runs either way, as one that had just started would.
const checkpointKiller = `#!/bin/sh
if [ -s "$HOME/fuse" ] && echo "$*" | grep -qE '%s' && grep -qa daemon /proc/$PPID/cmdline; then
	exec 9>>"$HOME/running"; flock -s 9
	n=1; until mkdir "$HOME/calls/$n" 2>/dev/null; do n=$((n + 1)); done
	[ "$n" = "$(cat "$HOME/fuse")" ] && echo "$*" >"$HOME/killed" && kill -9 $PPID
fi
exec %s "$@"
`

// checkpointCrashes returns a project with the owner's work in it, and a function
// that runs a command and kills the daemon at its nth git. That reports whether
// there was an nth.
func checkpointCrashes(t *testing.T, pattern string) (m *rig.Machine, crash func(n int, args ...string) bool) {
	rig.Need(t, "flock")
	m = rig.New(t)
	m.Write("../bin/git", fmt.Sprintf(checkpointKiller, pattern, rig.Need(t, "git")))
	m = m.With("PATH=" + m.Home + "/bin:" + m.Getenv("PATH"))
	m.Write(config.File, gateConfig("true"))
	m.Write("shared", unitLines)
	m.Sh("git add -A && git commit -qm Files && agentrelay install --yes && " + unitOwnersWork).OK()
	return m, func(n int, args ...string) bool {
		m.Sh("cd; rm -rf calls killed; mkdir calls; echo " + strconv.Itoa(n) + " >fuse").OK()
		m.Relay(args...)
		m.Sh("cd; flock running rm fuse").OK()
		if !m.Exists("../killed") {
			return false
		}
		t.Logf("killed at git %s", m.Read("../killed"))
		m.Sh("git fsck --strict --no-dangling && find .git -name '*.lock'").OK().Prints("")
		m.Sh("git log --all -p").OK().Lacks("OWNER")
		m.Sh("git show :staged; cat staged untracked; head -1 shared").Prints("OWNER\nOWNER\nOWNER2\nOWNER\nOWNER\n")
		return true
	}
}

func TestKillingTheDaemonDuringACheckpoint(t *testing.T) {
	t.Parallel()
	m, crash := checkpointCrashes(t, ".")
	n := 1
	for ; ; n++ {
		mark := fmt.Sprintf("agent%d.", n)
		m.Relay("begin").OK()
		m.Sh("echo " + mark + " | tee new >>shared").OK()
		if !crash(n, "done") {
			break
		}
		m.Sh("cat new; tail -1 shared").Prints(mark + "\n" + mark + "\n")
		// The owner's next commit would take nothing back, even with no recovery.
		m.Sh("git diff --cached").OK().Lacks("-" + mark)
		m.Relay("done").OK()
		m.Sh("git show HEAD:new; git show HEAD:shared | tail -1").Prints(mark + "\n" + mark + "\n")
		unitCheckOwner(m)
	}
	if n < 10 {
		t.Errorf("only %d calls of git were seen", n-1)
	}
}

func TestKillingTheDaemonDuringAnUndo(t *testing.T) {
	t.Parallel()
	m, crash := checkpointCrashes(t, "^update-| reset |^cat-file") // the changes, and the reads between them
	base := m.Git("rev-parse", "HEAD")
	m.Sh("agentrelay begin && echo agent | tee new >>shared && agentrelay done && cp -a . ../before").OK()
	tip := m.Git("rev-parse", "HEAD")
	n := 1
	for ; crash(n, "undo", "--yes"); n++ {
		if m.Git("rev-parse", "HEAD") == tip {
			m.Relay("undo", "--yes").OK()
			unitCheckOwner(m)
		}
		gateWant(t, "HEAD", m.Git("rev-parse", "HEAD"), base)
		m.Relay("undo", "--redo", "--yes").OK()
		m.Sh("git status --porcelain; cat shared new").Prints(m.In("../before").Sh("git status --porcelain; cat shared new").Stdout)
	}
	if n < 5 {
		t.Errorf("only %d calls of git were seen", n-1)
	}
}

// checkpointLarge returns a project of 50,000 committed files.
func checkpointLarge(b *testing.B) *rig.Machine {
	m := rig.Installed(b, gateConfig("true"))
	for i := range 50_000 {
		m.Write(fmt.Sprintf("src/%d/%d/file%d", i%50, i%1000, i), strings.Repeat(strconv.Itoa(i)+"\n", 20))
	}
	m.Sh("git config gc.auto 0 && git add -A && git commit -qm Files && git repack -adq && git status -s").OK()
	return m
}

// BenchmarkLargeTree holds `done`, and the snapshot before deleting one file,
// against git's own work on 50,000 files.
func BenchmarkLargeTree(b *testing.B) {
	m := checkpointLarge(b)
	m.Sh("git clone -q . ../plain && sleep 1 && cd ../plain && git config gc.auto 0 && git status -s").OK()
	plain, edits := m.In("../plain"), 0
	edit := func() {
		edits++
		m.Write("src/edited", strconv.Itoa(edits))
		plain.Write("src/edited", strconv.Itoa(edits))
	}
	b.Run("done", func(b *testing.B) {
		begin := m.Quiet("agentrelay", "begin")
		rig.CompareAfter(b, func() { begin(); edit() }, m.Quiet("agentrelay", "done"),
			rig.Baseline{Name: "git-commit", Run: plain.Quiet("sh", "-c", "git add -A && git commit -qm Edit")})
	})
	b.Run("rm", func(b *testing.B) {
		m.Relay("begin").OK()
		rig.CompareAfter(b, edit, m.Shimmed().Quiet(m.State().Shims()+"/sh", "-c", "rm src/edited"),
			rig.Baseline{Name: "git-write-tree", Run: plain.Quiet("sh", "-c", "git add -A && git write-tree")})
		m.Relay("restore", "src/edited").OK()
	})
}

// BenchmarkRemovingPackages measures the wait before `rm -rf node_modules`.
func BenchmarkRemovingPackages(b *testing.B) {
	m := gateProject(b, gateConfig("true"), ".gitignore", "node_modules\n")
	for i := range 10_000 {
		m.Write(fmt.Sprintf("../packages/%d/file%d", i%500, i), strconv.Itoa(i))
	}
	rig.CompareAfter(b, m.Quiet("sh", "-c", "cp -al ../packages node_modules && cp -al ../packages ../plain"),
		m.Shimmed().Quiet(m.State().Shims()+"/sh", "-c", "rm -rf node_modules"), rig.Baseline{Name: "rm", Run: m.Quiet("rm", "-rf", "../plain")})
}
