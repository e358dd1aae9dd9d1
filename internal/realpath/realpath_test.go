package realpath

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func tree(t *testing.T) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err == nil {
		err = os.MkdirAll(dir+"/a/b", 0o700)
	}
	for link, target := range map[string]string{"deep": "a/b", "abs": dir + "/a", "a/up": "..", "chain": "deep", "dangling": "a/new", "loop": "loop"} {
		if err == nil {
			err = os.Symlink(target, dir+"/"+link)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestFrom(t *testing.T) {
	t.Parallel()
	dir := tree(t)
	for _, c := range []struct {
		rel    string
		follow bool
		want   string
	}{
		{"chain/new/file", true, "a/b/new/file"},
		{"deep/../x", true, "a/x"},
		{"dangling", true, "a/new"},
		{"dangling", false, "dangling"},
		{"chain", false, "chain"},
		{"chain/", false, "a/b"},
		{"missing/more/../../deep", true, "a/b"},
		{"loop/x", true, "loop/x"},
		{"deep/\x00\x01/x", true, "a/b/\x00\x01/x"},
	} {
		if got := From(dir, c.rel, c.follow); got != dir+"/"+c.want {
			t.Errorf("%q, follow %v: got %q, want %q", c.rel, c.follow, got, c.want)
		}
	}
	if got := Resolve("/../.."); got != "/" {
		t.Errorf("above the root is %q", got)
	}
}

func TestResolveAgreesWithTheLibrary(t *testing.T) {
	t.Parallel()
	dir := tree(t)
	names := strings.Fields("a b deep abs up chain .. . /")
	random := rand.New(rand.NewPCG(3, 4))
	for range 3000 {
		path := dir
		for range random.IntN(6) {
			path += "/" + names[random.IntN(len(names))]
		}
		if want, err := filepath.EvalSymlinks(path); err == nil && Resolve(path) != want {
			t.Fatalf("%s: got %s, want %s", path, Resolve(path), want)
		}
	}
}

func TestWithin(t *testing.T) {
	t.Parallel()
	if Exact.Within("/a/bc", "/a/b") || Exact.Within("/A/b", "/a") || Exact.Within("/a", "") || !Exact.Within("/a", "/") || !Folded.Within("/A/b", "/a") {
		t.Error("a folder holds just the paths beneath it")
	}
}

func FuzzResolve(f *testing.F) {
	f.Add("no/../such//./path/")
	f.Fuzz(func(t *testing.T, rel string) {
		if got := Resolve("/no-such-folder/" + rel); got != filepath.Clean(got) || !filepath.IsAbs(got) {
			t.Errorf("%q gives %q", rel, got)
		}
	})
}
