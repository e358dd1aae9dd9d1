package gate

import (
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// toolScript stands in front of go and node, and asks their test runners to
// name each test and to use no cached result. GOFLAGS would do for go, but many
// Makefiles overwrite it, or hand it to "go build", which rejects test flags.
//
//go:embed tool.sh
var toolScript []byte

// projectFile names, for each tool that toolScript stands in for, the file that
// shows a tree to need it even if the host lacks it, as in a container.
var projectFile = map[string]string{"go": "go.mod", "node": "package.json"}

// installTools returns a folder below scratch with toolScript under the name of
// each tool that exists, so that "command -v" stays truthful.
func installTools(scratch, tree string) (string, error) {
	var names []string
	dir := "tools"
	for _, name := range []string{"go", "node"} {
		_, missing := exec.LookPath(name)
		if _, err := os.Lstat(filepath.Join(tree, projectFile[name])); err == nil || missing == nil {
			names, dir = append(names, name), dir+"-"+name
		}
	}
	dir = filepath.Join(scratch, dir)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", fmt.Errorf("preparing the test helpers: %w", err)
	}
	for _, name := range names {
		path := filepath.Join(dir, name)
		if have, _ := os.ReadFile(path); string(have) == string(toolScript) {
			continue
		}
		if err := renameio.WriteFile(path, toolScript, 0o700, renameio.WithTempDir(scratch)); err != nil {
			return "", fmt.Errorf("preparing the test helpers: %w", err)
		}
	}
	return dir, nil
}
