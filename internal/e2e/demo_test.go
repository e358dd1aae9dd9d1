package e2e

import (
	"testing"

	"agentrelay/internal/rig"
)

func TestDemo(t *testing.T) {
	t.Parallel()
	rig.New(t).Exec(rig.Root()+"/testdata/demo/demo.sh", rig.Bin(t)).OK().
		Says("the test passed", "refused this (git-push)", "refused this (git-discard)", "refused this (secret-path)", "holds greeting.txt", " M notes.txt").
		Lacks("only-for-this-demo")
}
