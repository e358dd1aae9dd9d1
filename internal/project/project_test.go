package project

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// detect examines a project made of name, content pairs.
func detect(t *testing.T, pairs ...string) Facts {
	t.Helper()
	root := t.TempDir()
	for pair := range slices.Chunk(pairs, 2) {
		path := filepath.Join(root, pair[0])
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(pair[1]), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return Detect(root)
}

func TestCommands(t *testing.T) {
	const scripts = `{"scripts": {"test": "vitest"}, "devDependencies": {"vitest": "1"}}`
	for _, c := range []struct {
		files        []string
		tests, setup string
	}{
		{nil, "", ""},
		{[]string{"go.mod", "module x", "Makefile", "test:\n"}, "test=go test ./...", ""},
		{[]string{"Cargo.toml", "[package]"}, "test=cargo test", ""},
		{[]string{"Cargo.toml", "[workspace]"}, "test=cargo test --workspace", ""},
		{[]string{"package.json", scripts}, "test=npm test", "npm install --no-package-lock"},
		{[]string{"package.json", scripts, "package-lock.json", "{}"}, "test=npm test", "npm ci"},
		{[]string{"package.json", scripts, "pnpm-lock.yaml", "x"}, "test=pnpm test", "pnpm install --frozen-lockfile"},
		{[]string{"package.json", scripts, "yarn.lock", "# yarn lockfile v1"}, "test=yarn test", "yarn install --frozen-lockfile"},
		{[]string{"package.json", scripts, "yarn.lock", "__metadata:"}, "test=yarn test", "yarn install --immutable"},
		{[]string{"package.json", `{"packageManager": "pnpm@9", "scripts": {"test": "x"}}`, "yarn.lock", "x"}, "test=pnpm test", "pnpm install"},
		{[]string{"package.json", `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}`}, "", ""},
		{[]string{"package.json", "{broken", "Makefile", "all test: x\n"}, "test=make test", ""},
		{[]string{"package.json", `{"scripts": {"test": "bun test",}}`, "bun.lock", "x"}, "test=bun run test", "bun install --frozen-lockfile"},
		{[]string{"pyproject.toml", "[tool.pytest.ini_options]"}, "test=python3 -m pytest", ""},
		{[]string{"tests/test_a.py", ""}, "test=python3 -m pytest", ""},
		{[]string{"pyproject.toml", "[project]"}, "", ""},
		{[]string{"pyproject.toml", `dev = ["pytest"]`, "uv.lock", "x"}, "test=uv run pytest", "uv sync --frozen"},
		{[]string{"tests/test_a.py", "", "uv.lock", "x"}, "test=uv run --with pytest pytest", "uv sync --frozen"},
		{
			[]string{"venv/pyvenv.cfg", "x", "requirements.txt", "\xff\xfep\x00y\x00t\x00e\x00s\x00t\x00", "setup.py", "x"}, "test=venv/bin/python -m pytest",
			"python3 -m venv venv && venv/bin/python -m pip install pytest -r requirements.txt -e '.[dev,test]'",
		},
		{[]string{"test_a.py", "", "Pipfile.lock", "{}"}, "test=pipenv run pytest", "pipenv sync --dev"},
		{[]string{"go.mod", "module x", "go.work", "use ./y"}, "test=go test $(go list -m -f '{{.Path}}/...')", ""},
		{[]string{"Cargo.toml", "\ufeff[workspace]\r\n"}, "test=cargo test --workspace", ""},
		{[]string{"Makefile", "\ufefftest:\r\n"}, "test=make test", ""},
		{[]string{"Makefile", "check:\ntest:\n"}, "test=make test", ""},
		{[]string{"Makefile", "test := 1\n.PHONY: test\nunit-test:\n"}, "", ""},
		{[]string{"go.mod", "module x", "package.json", scripts, "package-lock.json", "{}"}, "go=go test ./...;node=npm test", "npm ci"},
	} {
		facts := detect(t, c.files...)
		var tests []string
		for _, test := range facts.Tests {
			tests = append(tests, test.Name+"="+test.Run)
		}
		if got := strings.Join(tests, ";"); got != c.tests || facts.Setup != c.setup {
			t.Errorf("%q: got %q and %q, want %q and %q", c.files, got, facts.Setup, c.tests, c.setup)
		}
	}
}

func TestPorts(t *testing.T) {
	facts := detect(t, "docker-compose.yml", `
x-base: &base
  ports: ["[::1]:6001:6001"]
services:
  broken: {ports: 7}
  loop: &loop {<<: [*loop, *loop]}
  merged: {<<: *base}
  db:
    ports: [5432:5432, 3000, "127.0.0.1::5000", "53:53/udp", "${PORT}:80", "1-65535:1-65535", "70000:1"]
  web:
    ports:
      - "127.0.0.1:${WEB:-8080}:80/tcp"
      - 9000-9001:9000-9001
      - {target: 443, published: 8443}
      - {target: 1, published: "1", protocol: udp}
`, "docker-compose.override.yml", "services: {db: {ports: [5432:5432, 5433:5432]}}")
	want := []Port{{5432, "db"}, {5433, "db"}, {6001, "merged"}, {8080, "web"}, {8443, "web"}, {9000, "web"}, {9001, "web"}}
	if !slices.Equal(facts.Ports, want) {
		t.Errorf("got %v, want %v", facts.Ports, want)
	}
}
