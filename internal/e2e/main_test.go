// Package e2e tries AgentRelay through its built binaries, as its users do.
package e2e

import (
	"testing"

	"agentrelay/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }
