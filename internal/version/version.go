// Package version says which AgentRelay this is.
package version

import (
	_ "embed"
	"runtime/debug"
	"strings"
)

// release is the one place that holds the version number. `make dist` reads it too.
//
//go:embed VERSION
var release string

// String returns the version number, and the commit where the build recorded it.
func String() string {
	var commit, state string
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			switch {
			case setting.Key == "vcs.revision":
				commit = setting.Value[:min(12, len(setting.Value))]
			case setting.Key == "vcs.modified" && setting.Value == "true":
				state = ", modified"
			}
		}
	}
	if commit == "" {
		return strings.TrimSpace(release)
	}
	return strings.TrimSpace(release) + " (commit " + commit + state + ")"
}
