package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"gopkg.in/yaml.v3"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"agentrelay/internal/config"
	"agentrelay/internal/rig"
)

// A docsPage is a Markdown file, split into its fenced blocks and the rest.
type docsPage struct {
	path, prose string
	blocks      []docsBlock
}

type docsBlock struct{ language, text string }

var docsFence = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")

func docsRead(t *testing.T, path string) docsPage {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	page := docsPage{path: path, prose: docsFence.ReplaceAllString(string(text), "")}
	for _, match := range docsFence.FindAllStringSubmatch(string(text), -1) {
		page.blocks = append(page.blocks, docsBlock{match[1], match[2]})
	}
	return page
}

// docsEach runs check on each page of the manual, and each one at the top of the project.
func docsEach(t *testing.T, check func(*testing.T, docsPage)) {
	t.Parallel()
	top, _ := filepath.Glob(rig.Root() + "/*.md")
	manual, _ := filepath.Glob(rig.Root() + "/docs/*.md")
	if len(top) == 0 || len(manual) == 0 {
		t.Fatal("the pages are not where they were")
	}
	for _, path := range append(top, manual...) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			check(t, docsRead(t, path))
		})
	}
}

func TestDocsConfigsAreValid(t *testing.T) {
	schema, err := jsonschema.NewCompiler().Compile(rig.Root() + "/docs/config.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	docsEach(t, func(t *testing.T, page docsPage) {
		for _, block := range page.blocks {
			if block.language != "yaml" {
				continue
			}
			var document any
			_, err := config.Parse([]byte(block.text))
			if err == nil {
				err = yaml.Unmarshal([]byte(block.text), &document)
			}
			if err == nil {
				err = schema.Validate(document)
			}
			if err != nil {
				t.Errorf("%s\n%v", block.text, err)
			}
		}
	})
}

var (
	docsLink    = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	docsCode    = regexp.MustCompile("`[^`\n]*`")
	docsHeading = regexp.MustCompile(`(?m)^#+ (.*)$`)
	docsNotSlug = regexp.MustCompile(`[^\pL\pN _-]`)
)

func TestDocsLinksResolve(t *testing.T) {
	docsEach(t, func(t *testing.T, page docsPage) {
		for _, link := range docsLink.FindAllStringSubmatch(docsCode.ReplaceAllString(page.prose, ""), -1) {
			target, anchor := page.path, link[2]
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page.path), link[1])
			}
			isAnchor := func(heading []string) bool {
				return strings.ReplaceAll(docsNotSlug.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-") == anchor
			}
			if _, err := os.Stat(target); err != nil {
				t.Error(err)
			} else if anchor != "" && !slices.ContainsFunc(docsHeading.FindAllStringSubmatch(docsRead(t, target).prose, -1), isAnchor) {
				t.Errorf("%s has no heading #%s", target, anchor)
			}
		}
	})
}

// A docsExample is one line of shell, and the output shown below it.
type docsExample struct{ line, output string }

func (p docsPage) examples() (list []docsExample) {
	for _, block := range p.blocks {
		prompted := false
		for line := range strings.Lines(strings.ReplaceAll(block.text, "\\\n", "")) {
			command, hasPrompt := strings.CutPrefix(strings.TrimSpace(line), "$ ")
			switch {
			case block.language == "sh" || block.language == "console" && hasPrompt:
				list, prompted = append(list, docsExample{line: command}), true
			case prompted:
				list[len(list)-1].output += line
			}
		}
	}
	return list
}

// calls returns the arguments of each agentrelay command in the line. Nothing
// else in it is ever run, and its redirects are dropped. "~" is the folder above the project.
func (e docsExample) calls(t *testing.T) (calls [][]string) {
	if !strings.Contains(e.line, "agentrelay ") {
		return nil
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(e.line), "")
	if err != nil {
		t.Fatalf("%s: %v", e.line, err)
	}
	for node := range syntax.Preorder(file) {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 && filepath.Base(call.Args[0].Lit()) == "agentrelay" {
			args, err := expand.Fields(&expand.Config{Env: expand.ListEnviron("HOME=..")}, call.Args[1:]...)
			if err != nil {
				t.Fatalf("%s: %v", e.line, err)
			}
			calls = append(calls, args)
		}
	}
	return calls
}

// docsProject returns a project with a task list, and stand-ins for the agents.
func docsProject(t *testing.T) *rig.Machine {
	m := rig.Installed(t, gateConfig("true"))
	m.Write("tasks.md", "- [ ] Fix the login form\n")
	for _, agent := range []string{"claude", "codex", "gemini", "opencode", "copilot", "npx"} {
		m.Write(m.Home+"/bin/"+agent, "#!/bin/sh\necho work >> work.txt\n")
	}
	m = m.With("PATH=" + m.Home + "/bin:" + rig.Bin(t) + ":/usr/bin:/bin")
	m.Relay("trust", "--yes").OK()
	return m
}

// docsExcuses are the errors that come of where an example runs, not of how it is
// written: there is no terminal, and the IDs in the manual are made up.
var docsExcuses = regexp.MustCompile(`terminal|no run has an ID`)

func TestDocsCommandsRun(t *testing.T) {
	docsEach(t, func(t *testing.T, page docsPage) {
		var m *rig.Machine
		for _, example := range page.examples() {
			for _, args := range example.calls(t) {
				if m == nil {
					m = docsProject(t)
				}
				docsRun(m, example, args)
			}
		}
	})
}

func docsRun(m *rig.Machine, example docsExample, args []string) {
	has := func(words ...string) bool {
		return slices.ContainsFunc(args, func(arg string) bool { return slices.Contains(words, arg) })
	}
	if has("log") && has("-f", "--follow") {
		args = append(args, "--help") // it would never end
	}
	result := m.Relay(args...)
	if result.Status > 2 || result.Status == 2 && (strings.Contains(result.Stderr, "--help`") || !docsExcuses.MatchString(result.Stderr)) {
		m.T.Errorf("%s: exit status %d\n%s", example.line, result.Status, result.Stderr)
	}
	switch {
	case has("check") && example.output != "":
		shown, _, _ := strings.Cut(example.output, "…")
		result.Says(strings.TrimSpace(shown))
	case has("uninstall"):
		m.Relay("install", "--yes").OK()
	case has("--detach"):
		m.Relay("stop").OK()
	}
}

var docsVerdict = regexp.MustCompile(`^(.*\S)\s+# (refused|allowed)\b`)

// Lines that end in "# refused" or "# allowed" are judged, and never run.
func TestDocsVerdictsHold(t *testing.T) {
	docsEach(t, func(t *testing.T, page docsPage) {
		var m *rig.Machine
		for _, example := range page.examples() {
			match := docsVerdict.FindStringSubmatch(example.line)
			if match == nil || len(example.calls(t)) > 0 {
				continue
			}
			if m == nil {
				m = rig.New(t)
			}
			m.Relay("check", "--", match[1]).Exits(map[string]int{"allowed": 0, "refused": 1}[match[2]])
		}
	})
}
