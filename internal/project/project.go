// Package project tells, from the files at the root of a project, how it is tested
// and set up and which services it publishes. It runs nothing, and a file that it
// can't understand tells it nothing.
package project

import (
	"encoding/json"
	"io/fs"
	"os"
	"slices"
	"strings"

	"agentrelay/internal/config"
	"agentrelay/internal/lazy"
)

// Facts is what a project's files say.
type Facts struct {
	// Tests holds a validator for each toolchain that has tests.
	Tests []config.Validator
	// Setup is the shell command that readies a fresh checkout, or "".
	Setup string
	Ports []Port
}

// A toolchain gives the commands that test and set up its part of a project.
// Either may be "".
type toolchain struct {
	name     string
	commands func(files) (test, setup string)
}

var toolchains = []toolchain{{"go", golang}, {"cargo", cargo}, {"node", node}, {"python", python}}

// Detect examines the project at root.
func Detect(root string) Facts {
	f := files{os.DirFS(root)}
	facts := Facts{Ports: publishedPorts(f)}
	var setups []string
	for _, tool := range toolchains {
		test, setup := tool.commands(f)
		if test != "" {
			facts.Tests = append(facts.Tests, config.Validator{Name: tool.name, Run: test})
		}
		if setup != "" {
			setups = append(setups, setup)
		}
	}
	// A toolchain's own command comes first: a make target often needs more, such as
	// a linter or a container, and hides which tests ran.
	if test := makeTarget(f); len(facts.Tests) == 0 && test != "" {
		facts.Tests = []config.Validator{{Run: test}}
	}
	if len(facts.Tests) == 1 {
		facts.Tests[0].Name = "test"
	}
	facts.Setup = strings.Join(setups, " && ")
	return facts
}

func golang(f files) (test, setup string) {
	switch {
	case f.has("go.mod"):
		return "go test ./...", ""
	case f.has("go.work"):
		return "go test $(go list -m -f '{{.Dir}}/...')", ""
	}
	return "", ""
}

func cargo(f files) (test, setup string) {
	switch manifest := f.text("Cargo.toml"); {
	case strings.Contains("\n"+manifest, "\n[workspace"):
		return "cargo test --workspace", ""
	case manifest != "":
		return "cargo test", ""
	}
	return "", ""
}

func node(f files) (test, setup string) {
	var manifest struct {
		PackageManager  string
		Scripts         struct{ Test string }
		Dependencies    map[string]json.RawMessage
		DevDependencies map[string]json.RawMessage
	}
	if json.Unmarshal([]byte(strings.TrimPrefix(f.text("package.json"), "\ufeff")), &manifest) != nil {
		return "", ""
	}
	manager, _, _ := strings.Cut(manifest.PackageManager, "@")
	uses := func(name string, locks ...string) bool { return manager == name || manager == "" && f.has(locks...) }
	switch test = "npm test"; {
	case uses("pnpm", "pnpm-lock.yaml", "pnpm-workspace.yaml"):
		test, setup = "pnpm test", "pnpm install"+when(f.has("pnpm-lock.yaml"), " --frozen-lockfile")
	case uses("yarn", "yarn.lock"):
		classic := strings.Contains(f.text("yarn.lock"), "yarn lockfile v1")
		test, setup = "yarn test", "yarn install"+when(classic, " --frozen-lockfile")+when(!classic && f.has("yarn.lock"), " --immutable")
	case uses("bun", "bun.lock", "bun.lockb"):
		test, setup = "bun run test", "bun install --frozen-lockfile"
	case f.has("package-lock.json", "npm-shrinkwrap.json"):
		setup = "npm ci"
	case len(manifest.Dependencies)+len(manifest.DevDependencies) > 0:
		setup = "npm install --no-package-lock"
	}
	// `npm init` writes a test script that only fails.
	if script := manifest.Scripts.Test; script == "" || strings.Contains(script, "no test specified") {
		test = ""
	}
	return test, setup
}

func python(f files) (test, setup string) {
	settings := f.text("pyproject.toml") + f.text("setup.cfg") + f.text("tox.ini") + f.text("requirements.txt") + f.text("requirements-dev.txt")
	named := strings.Contains(settings, "pytest") || f.has("pytest.ini", "conftest.py", "tests/conftest.py")
	hasTests := named || f.has("test_*.py", "*_test.py", "test*/test_*.py", "test*/*_test.py", "test*/*/test_*.py")
	switch {
	case f.has("uv.lock") || strings.Contains(settings, "[tool.uv"):
		test, setup = "uv run"+when(!named, " --with pytest")+" pytest", "uv sync"+when(f.has("uv.lock"), " --frozen")
	case f.has("poetry.lock"):
		test, setup = "poetry run pytest", "poetry install"
	default:
		test = "python3 -m pytest"
	}
	return when(hasTests, test), setup
}

var testTarget = lazy.Regexp(`(?m)^(?:[\w.-]+ +)*(test|check)(?: +[\w.-]+)* *::?(?:[^=:]|$)`)

func makeTarget(f files) string {
	target := ""
	for _, match := range testTarget().FindAllStringSubmatch(f.first("GNUmakefile", "makefile", "Makefile"), -1) {
		target = max(target, match[1]) // "test" wins over "check"
	}
	return when(target != "", "make "+target)
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

// files is the root of a project.
type files struct{ fs.FS }

// has reports whether any of the patterns matches a file.
func (f files) has(patterns ...string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matches, _ := fs.Glob(f, pattern) // the patterns are well formed
		return len(matches) > 0
	})
}

// text returns a regular file's content, or "" if there is none or far too much.
func (f files) text(name string) string {
	const longest = 16 << 20
	if info, err := fs.Stat(f, name); err != nil || !info.Mode().IsRegular() || info.Size() > longest {
		return ""
	}
	data, _ := fs.ReadFile(f, name) // unreadable is as good as missing
	return string(data)
}

// first returns the text of the first of the files that has any.
func (f files) first(names ...string) string {
	for _, name := range names {
		if text := f.text(name); text != "" {
			return text
		}
	}
	return ""
}
