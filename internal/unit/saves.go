package unit

import (
	"path/filepath"

	"agentrelay/internal/state"
)

// CallsFile returns where the agent's tool calls in the tree at root are recorded.
func CallsFile(dir state.Dir, root string) string {
	return filepath.Join(slotsDir(dir), key(root)+".calls")
}
