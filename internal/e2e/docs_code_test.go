package e2e

import (
	"io/fs"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"agentrelay/internal/rig"
)

func TestDocsNameTestsThatExist(t *testing.T) {
	var tests strings.Builder
	project := os.DirFS(rig.Root())
	for _, pattern := range []string{"*/*_test.go", "*/*/*_test.go", "*/*/*/*_test.go"} {
		files, _ := fs.Glob(project, pattern) // the patterns are well formed
		for _, file := range files {
			text, _ := fs.ReadFile(project, file) // a name in it is then reported
			tests.Write(text)
		}
	}
	named := regexp.MustCompile("`(Test[A-Z]\\w*)`")
	docsEach(t, func(t *testing.T, page docsPage) {
		for _, name := range named.FindAllStringSubmatch(page.prose, -1) {
			if !strings.Contains(tests.String(), "\nfunc "+name[1]+"(") {
				t.Errorf("there is no %s", name[1])
			}
		}
	})
}

func TestImportsPointDownTheDocumentedLayers(t *testing.T) {
	t.Parallel()
	_, table, _ := strings.Cut(docsRead(t, rig.Root()+"/docs/architecture.md").prose, "| Layer | Packages |\n|---|---|\n")
	table, _, _ = strings.Cut(table, "\n\n")
	rows := strings.Split(table, "\n")
	layer := func(path string) int {
		name, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(path, "agentrelay/"), "internal/"), "/")
		for i, row := range rows {
			if strings.Contains(row, "`"+name+"`") {
				return i
			}
		}
		return len(rows) - 1
	}
	list := exec.Command("go", "list", "-deps", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./cmd/...")
	list.Dir = rig.Root()
	out, err := list.Output()
	if err != nil || layer("agentrelay/internal/daemon") >= layer("agentrelay/classify") {
		t.Fatalf("%v; the layers are %q", err, rows)
	}
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		for _, imported := range paths[1:] {
			if strings.HasPrefix(imported, "agentrelay/") && (layer(imported) < layer(paths[0]) || imported == "agentrelay/internal/rig") {
				t.Errorf("%s imports %s", paths[0], imported)
			}
		}
	}
}
