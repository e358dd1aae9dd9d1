package gitfiles

import (
	"os"
	"slices"
	"strings"
	"testing"
)

func committed(t *testing.T, files []string, initOptions ...string) string {
	t.Helper()
	dir := t.TempDir()
	git(t, dir, dir, append([]string{"init", "-q", "-b", "main"}, initOptions...)...)
	for _, file := range files {
		write(t, dir+"/"+file, "one\n")
	}
	git(t, dir, dir, "add", ".")
	git(t, dir, dir, "-c", "user.name=A", "-c", "user.email=a@example.com", "commit", "-qm", "Files")
	return dir
}

func TestEditedAgreesWithGit(t *testing.T) {
	t.Parallel()
	for _, version := range []string{"3", "4"} {
		t.Run("version "+version, func(t *testing.T) { editedAgreesWithGit(t, version) })
	}
}

func editedAgreesWithGit(t *testing.T, version string) {
	var files []string
	for n := range 9 { // every amount of padding
		files = append(files, "é"+strings.Repeat("x", n))
	}
	dir := committed(t, files)
	added := strings.Repeat("a", 200) // all of which the next name drops
	write(t, dir+"/"+added, "")
	git(t, dir, dir, "add", "-N", added) // a longer entry
	git(t, dir, dir, "update-index", "--index-version="+version)
	write(t, dir+"/"+files[1], "two\n")
	write(t, dir+"/"+files[2], "staged\n")
	git(t, dir, dir, "add", files[2])
	write(t, dir+"/"+files[3], strings.Repeat("large", maxHashed))
	write(t, dir+"/"+files[4], "one\n")
	if err := os.Chmod(dir+"/"+files[8], 0o700); err != nil {
		t.Fatal(err)
	}
	want := strings.Fields(git(t, dir, dir, "-c", "core.quotePath=false", "diff", "--name-only", "--", "é*"))
	// Git may have forgotten the large file's size, and then it is asked.
	if got, ok := Edited(dir+"/.git", dir, files); ok && !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	small := func(list []string) []string {
		return slices.DeleteFunc(slices.Clone(list), func(file string) bool { return file == files[3] })
	}
	if got, ok := Edited(dir+"/.git", dir, small(files)); !ok || !slices.Equal(got, small(want)) {
		t.Errorf("got %q, %v, want %q", got, ok, small(want))
	}
	for _, file := range []string{added, "missing", ""} {
		if _, ok := Edited(dir+"/.git", dir, []string{file}); ok {
			t.Errorf("%q is no plain tracked file", file)
		}
	}
}

func TestOtherKindsOfIndexAreLeftToGit(t *testing.T) {
	t.Parallel()
	files := []string{"a", "b"}
	for _, c := range []struct{ format, update string }{{"sha256", "--refresh"}, {"sha1", "--split-index"}} {
		dir := committed(t, files, "--object-format="+c.format)
		git(t, dir, dir, "update-index", c.update)
		if _, ok := Edited(dir+"/.git", dir, files); ok {
			t.Errorf("%v was read", c)
		}
	}
}

func TestNoRevisionIsTakenForAFile(t *testing.T) {
	t.Parallel()
	dir := committed(t, []string{"a"})
	git(t, dir, dir, "tag", "v1.0")
	git(t, dir, dir, "update-ref", "refs/remotes/up/HEAD", "HEAD")
	git(t, dir, dir, "pack-refs", "--all")
	git(t, dir, dir, "branch", "src/app.py")
	id := git(t, dir, dir, "rev-parse", "HEAD")[:7]
	for _, name := range []string{"HEAD", "@", "main", "heads/main", "refs/heads/main", "v1.0", "up", "src/app.py", id, "x-1-g" + id, "main~0", ":/Files"} {
		if git(t, dir, dir, "rev-parse", "--verify", name); !MayBeRevision(dir+"/.git", name) {
			t.Errorf("%s is a revision", name)
		}
	}
	for _, name := range []string{".", "../a", "a", "docs", "src/main.go", "*.py"} {
		if MayBeRevision(dir+"/.git", name) {
			t.Errorf("%s is no revision", name)
		}
	}
}

func FuzzIndex(f *testing.F) {
	f.Add([]byte("DIRC\x00\x00\x00\x04\x00\x00\x00\x01" + strings.Repeat("\x00", 61) + "\x01\x00a\x00"))
	f.Fuzz(func(t *testing.T, index []byte) {
		dir := t.TempDir()
		write(t, dir+"/index", string(index))
		for name, e := range entries(dir) {
			if len(e) < nameAt || slices.Contains(name, 0) {
				t.Errorf("got %q with %q", name, e)
			}
		}
	})
}
