package isolate

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"agentrelay/internal/keeper"
	"agentrelay/internal/realpath"
)

// scene makes a tree with a folder a/b, a private folder beside it, and a symlink
// to that from within the tree and from outside.
func scene(t *testing.T) (l *layout, top string) {
	top = realpath.Resolve(t.TempDir())
	for _, dir := range []string{"tree/a/b", "private"} {
		if err := os.MkdirAll(filepath.Join(top, dir), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	for _, link := range []string{"tree/planted", "owners"} {
		if err := os.Symlink(top+"/private", filepath.Join(top, link)); err != nil {
			t.Fatal(err)
		}
	}
	l = newLayout()
	l.bind(keeper.Writable, top+"/tree")
	return l, top
}

func TestOnlyTheOwnersSymlinksOpenAnything(t *testing.T) {
	l, top := scene(t)
	if l.show(top + "/tree/planted"); l.visible(top + "/private") {
		t.Error("a symlink in a writable folder brought its target into sight")
	}
	l.show(top + "/owners")
	if !l.visible(top+"/private") || l.writable(top+"/private") || l.mounts[top+"/owners"].Kind != keeper.Link {
		t.Errorf("the owner's symlink gave %+v", l.list())
	}
}

func TestEachParentOfAGuardIsPinned(t *testing.T) {
	l, top := scene(t)
	l.add(keeper.Mount{Kind: keeper.Cover, Path: top + "/tree/a/b/.env"})
	var kinds []keeper.Kind
	for _, m := range l.list() {
		kinds = append(kinds, m.Kind)
	}
	if want := []keeper.Kind{keeper.Writable, keeper.Pin, keeper.Pin, keeper.Cover}; !slices.Equal(kinds, want) {
		t.Errorf("got %+v", l.list())
	}
}

func TestGoTurnsToTheOwnersModulesAfterItsProxies(t *testing.T) {
	for list, want := range map[string]string{
		"https://mirror.example":       "https://mirror.example|file:///mod",
		"https://a.example,direct":     "https://a.example|file:///mod,direct",
		"https://a.example/standoff":   "https://a.example/standoff|file:///mod",
		"https://a.example|direct,off": "https://a.example|file:///mod,direct,off",
		"off":                          "file:///mod,off",
	} {
		if got := goProxy(list, "/mod"); got != want {
			t.Errorf("GOPROXY=%s became %s, want %s", list, got, want)
		}
	}
}
