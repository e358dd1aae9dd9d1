package install

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"agentrelay/internal/config"
	"agentrelay/internal/lazy"
	"agentrelay/internal/project"
	"agentrelay/internal/realpath"
	"agentrelay/internal/workspace"
)

// ignoreText keeps the starter config out of `git status`, where it would pass for
// the owner's uncommitted work and be swept up by an agent's `git add -A`.
const ignoreText = `# Written by AgentRelay. To share the config: git add -f ` + config.File + `
/.gitignore
/config.yaml
`

func starterPaths(main string) (file, ignore string) {
	file = filepath.Join(main, config.File)
	return file, filepath.Join(filepath.Dir(file), ".gitignore")
}

// Starter returns the text of a first config for a project.
func Starter(facts project.Facts, push config.UnsupervisedPush) []byte {
	var b strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&b, format+"\n", args...) }
	line("# AgentRelay's config. Every key is optional.")
	line("# An edit takes effect when you run `agentrelay trust`.")
	line("\n# A unit of work is done only when these pass.")
	if len(facts.Tests) == 0 {
		line("# No test command was found. Name yours:\n# validators:\n#   - name: test\n#     run: make test")
	} else {
		line("validators:")
	}
	for _, test := range facts.Tests {
		line("  - name: %s\n    run: %s", scalar(test.Name), scalar(test.Run))
	}
	if facts.Setup != "" {
		line("\n# Readies a new worktree.\nsetup: %s", scalar(facts.Setup))
	}
	line("\nguards:")
	line("  # A push from outside a supervised process: ask (on the terminal) or allow.")
	line("  unsupervised_push: %s", push)
	line("  # Paths that agents may not read or write, besides .env and keys.")
	line("  # forbid_path: [secrets/]")
	line("\nnetwork:\n  allow:")
	for _, group := range config.Default().Network.Allow {
		line("    - %s", group)
	}
	if len(facts.Ports) > 0 {
		line("    # Your compose file publishes these. Uncomment those that an isolated agent may reach.")
	}
	for _, port := range facts.Ports {
		line("    # - localhost:%d # %s", port.Number, scalar(port.Service))
	}
	return []byte(b.String())
}

var plainScalar = lazy.Regexp(`^[a-zA-Z.][\w ./&=-]*$`)

// scalar writes text as one line of YAML.
func scalar(text string) string {
	if plainScalar().MatchString(text) {
		return text
	}
	return strconv.QuoteToASCII(text)
}

// WriteStarter gives a workspace that has no config this one.
func WriteStarter(w *workspace.Workspace, text []byte) error {
	file, ignore := starterPaths(w.Main)
	if !isPrivate(filepath.Dir(file)) {
		return fmt.Errorf("%s is not a folder; remove it, then try again", filepath.Dir(file))
	}
	err := writeFile(folderIn(w.CommonDir).starter(), text, 0o644)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(file), 0o755)
	}
	if err == nil && !realpath.Exists(ignore) {
		err = writeFile(ignore, []byte(ignoreText), 0o644)
	}
	if err == nil {
		err = writeFile(file, text, 0o644)
	}
	if err != nil {
		return fmt.Errorf("writing %s: %w", config.File, err)
	}
	return nil
}
