// Package environ reads an environment that is kept as NAME=VALUE entries.
package environ

import (
	"slices"
	"strings"
)

// Get returns a variable's value, or "". The last entry counts, as in os/exec.
func Get(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		if value, ok := strings.CutPrefix(entry, name); ok && strings.HasPrefix(value, "=") {
			return value[1:]
		}
	}
	return ""
}
