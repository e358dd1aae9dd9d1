package e2e

import (
	"fmt"
	"strings"
	"testing"

	"agentrelay/internal/rig"
)

// BenchmarkWork takes a list through an agent that takes no time, against the same
// steps by hand: a worktree, and for each task the agent, the validator and a commit.
func BenchmarkWork(b *testing.B) {
	const tasks, agent = 20, `mktemp made.XXXXXX`
	m := rig.Installed(b, gateConfig("true"))
	for i := range 500 {
		m.Write(fmt.Sprintf("src/%d/file%d", i/50, i), strings.Repeat(fmt.Sprintln(i), 20))
	}
	m.Write("tasks.md", strings.Repeat("- [ ] Add a file\n", tasks))
	m.Sh("git config gc.auto 0 && git add -A && git commit -qm Files && git clone -q -c gc.auto=0 . ../plain").OK()
	plain := m.In("../plain")
	work := m.Quiet("agentrelay", "work", "--restart", "tasks.md", "--", "sh", "-c", agent)

	b.Run("night", func(b *testing.B) {
		byHand := plain.Quiet("sh", "-ec", `tree=$(mktemp -d ../tree.XXXXXX); git worktree add -qb "${tree#../}" "$tree"; cd "$tree"
			while read -r task; do sh -c "$0"; sh -c true; git add -A; git commit -qm "$task"; done <tasks.md`, agent)
		rig.Compare(b, work, rig.Baseline{Name: "by-hand", Run: byHand})
	})
	b.Run("report", func(b *testing.B) {
		work()
		branch := workNight(m).Branch
		rig.Compare(b, m.Quiet("agentrelay", "report"), rig.Baseline{Name: "git-log", Run: m.Quiet("git", "log", "--numstat", "main.."+branch)})
	})
}
