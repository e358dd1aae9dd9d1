// Package project tells, from the files at the root of a project, how it is tested
// and set up and which services it publishes. It runs nothing, and a file that it
// can't understand tells it nothing.
package project

import (
	"encoding/json"
	"io/fs"
	"os"
	"path"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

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
	case f.has("go.work"):
		return "go test $(go list -m -f '{{.Path}}/...')", ""
	case f.has("go.mod"):
		return "go test ./...", ""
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
	if text := f.text("package.json"); json.Unmarshal([]byte(text), &manifest) != nil {
		// Bun allows comments, and the others will name the fault. Either beats leaving the tests out.
		if manifest.Scripts.Test = "unread"; !strings.Contains(text, `"test"`) {
			return "", ""
		}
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
		test, setup = "bun run test", "bun install"+when(f.has("bun.lock", "bun.lockb"), " --frozen-lockfile")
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
	case f.has("Pipfile.lock"):
		test, setup = "pipenv run pytest", "pipenv sync --dev"
	default:
		test, setup = virtualEnv(f)
	}
	return when(hasTests, test), setup
}

// virtualEnv gives the commands for a project with no package manager but pip. Its
// dependencies are in a virtual environment at the top, if it has one.
func virtualEnv(f files) (test, setup string) {
	found := f.glob(".venv/pyvenv.cfg", "venv/pyvenv.cfg", "env/pyvenv.cfg")
	if len(found) == 0 {
		return "python3 -m pytest", ""
	}
	env := path.Dir(found[0])
	setup = "python3 -m venv " + env + " && " + env + "/bin/python -m pip install pytest"
	for _, list := range f.glob("requirements.txt", "requirements[-_]dev.txt", "requirements[-_]test.txt", "dev-requirements.txt") {
		setup += " -r " + list
	}
	isPackage := f.has("setup.py") || strings.Contains(f.text("pyproject.toml"), "[project]")
	return env + "/bin/python -m pytest", setup + when(isPackage, " -e '.[dev,test]'")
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

// glob returns the files that match each of the patterns in turn.
func (f files) glob(patterns ...string) (found []string) {
	for _, pattern := range patterns {
		matches, _ := fs.Glob(f, pattern) // the patterns are well formed
		found = append(found, matches...)
	}
	return found
}

func (f files) has(patterns ...string) bool { return len(f.glob(patterns...)) > 0 }

// text returns a regular file's content, or "" if there is none or far too much.
func (f files) text(name string) string {
	const longest = 16 << 20
	if info, err := fs.Stat(f, name); err != nil || !info.Mode().IsRegular() || info.Size() > longest {
		return ""
	}
	data, _ := fs.ReadFile(f, name) // unreadable is as good as missing
	data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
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
