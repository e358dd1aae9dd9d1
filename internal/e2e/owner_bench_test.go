package e2e

import (
	"testing"

	"github.com/creack/pty"

	"agentrelay/internal/rig"
)

// BenchmarkOwner times the owner's commands that need something done before each round.
func BenchmarkOwner(b *testing.B) {
	m := rig.Installed(b, "")
	ours, terminal, err := pty.Open()
	if err != nil {
		b.Fatal(err)
	}
	defer ours.Close()
	defer terminal.Close()
	empty := rig.Baseline{Name: "empty-go", Run: m.Quiet(rig.Floor(b))}
	install, uninstall := []string{"agentrelay", "install", "--yes"}, []string{"agentrelay", "uninstall"}
	status := []string{"agentrelay", "status"}
	compare := func(name string, before []string, subject ...string) {
		b.Run(name, func(b *testing.B) {
			m := m.For(b)
			rig.CompareAfter(b, m.Quiet(before...), m.QuietFrom(terminal, subject...), empty)
		})
	}
	compare("trust", status, "agentrelay", "trust", "--yes")
	compare("allow", status, "agentrelay", "allow", "push")
	compare("stop", status, "agentrelay", "stop")
	compare("first-install", uninstall, install...)
	compare("uninstall", install, uninstall...)
}
