package e2e

import (
	"testing"

	"agentrelay/internal/rig"
)

func BenchmarkShim(b *testing.B) {
	m := rig.Installed(b, "").Shimmed()
	floor := rig.Floor(b)
	m.Exec("sh", "-c", "true").OK()
	b.Run("sh", func(b *testing.B) {
		rig.Compare(b, m.Quiet("sh", "-c", "true"),
			rig.Baseline{Name: "go-exec", Run: m.Quiet(floor, "/bin/sh", "-c", "true")},
			rig.Baseline{Name: "bare", Run: m.Quiet("/bin/sh", "-c", "true")})
	})
	b.Run("git", func(b *testing.B) {
		git := rig.Need(b, "git")
		rig.Compare(b, m.Quiet("git", "status", "--short"),
			rig.Baseline{Name: "go-exec", Run: m.Quiet(floor, git, "status", "--short")},
			rig.Baseline{Name: "bare", Run: m.Quiet(git, "status", "--short")})
	})
}
