package doctor

import (
	"context"
	"os"
	"path/filepath"
)

// checkPreCommit tells a project that uses the pre-commit framework how to set
// it up, since its installer's own advice does not work with our hooks in place.
func checkPreCommit(_ context.Context, s Subject) []Finding {
	_, noConfig := os.Stat(filepath.Join(s.Record.Main, ".pre-commit-config.yaml"))
	_, noHook := os.Stat(filepath.Join(s.Record.CommonDir, "hooks", "pre-commit"))
	if noConfig != nil || noHook == nil {
		return nil
	}
	return []Finding{passed("pre-commit tool", "not set up here; to do so, run `GIT_CONFIG=/dev/null pre-commit install`")}
}
