package e2e

import (
	"testing"

	"agentrelay/internal/rig"
)

func TestAMistypedCommandShowsTheWay(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Relay("run").Exits(2).Says("Example: agentrelay run -- claude\n", "`agentrelay run --help`")
	m.Relay("chek").Exits(2).Says("did you mean \"check\"?\n", "`agentrelay --help`")
	m.Relay("-C", "nosuch", "status").Exits(2).Says("there is no folder nosuch")
}
