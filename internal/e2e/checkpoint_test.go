package e2e

import (
	"fmt"
	"strconv"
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
