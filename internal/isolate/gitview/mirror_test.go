package gitview

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentrelay/internal/realpath"
	"agentrelay/internal/repo"
)

// mirrored returns the view of a new repository with a worktree in it, and the two
// sides of that worktree's git folder.
func mirrored(t *testing.T) (v *View, host, inside string) {
	root := realpath.Resolve(t.TempDir())
	cmd := exec.Command("sh", "-ec", `git init -q; git config extensions.worktreeConfig true
		git -c user.name=Owner -c user.email=owner@example.com commit -q --allow-empty -m Start
		git worktree add -q linked; git -C linked config --worktree pull.ff only`)
	cmd.Dir, cmd.Env = root, []string{"HOME=" + root, "PATH=" + os.Getenv("PATH")}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	v = New(&repo.Repo{Root: root, GitDir: root + "/.git", CommonDir: root + "/.git"}, t.TempDir())
	must(t, v.Add(root+"/.git"))
	return v, root + "/.git/worktrees/linked", v.folders[0].inside.path("worktrees/linked")
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestTheMirrorLetsGitRemoveAFolderStepByStep(t *testing.T) {
	for _, remover := range []string{"the sandbox", "the owner"} {
		v, other, dir := mirrored(t)
		if remover == "the owner" {
			other, dir = dir, other
		}
		var paths []string
		must(t, filepath.WalkDir(dir, func(path string, _ os.DirEntry, err error) error {
			paths = append(paths, path)
			return err
		}))
		for _, path := range slices.Backward(paths) {
			must(t, os.Remove(path))
			v.Sync()
		}
		_, err := v.Close(t.Context())
		must(t, err)
		if isFolder(dir) || isFolder(other) {
			t.Errorf("the worktree that %s removed is still on one side", remover)
		}
	}
}

func TestTheMirrorLetsGitWriteAFileStepByStep(t *testing.T) {
	v, host, inside := mirrored(t)
	for _, name := range []string{"HEAD", "gitdir", "commondir"} {
		text, err := os.ReadFile(filepath.Join(inside, name))
		must(t, err)
		want := strings.Replace(string(text), "heads/linked", "heads/another", 1)
		file, err := os.Create(filepath.Join(inside, name))
		must(t, err)
		v.Sync()
		if meanwhile, _ := os.ReadFile(filepath.Join(host, name)); string(meanwhile) != string(text) {
			t.Errorf("the owner's %s became %q", name, meanwhile)
		}
		_, err = file.WriteString(want)
		must(t, err)
		must(t, file.Close())
		v.Sync()
		for _, dir := range []string{host, inside} {
			if got, _ := os.ReadFile(filepath.Join(dir, name)); string(got) != want {
				t.Errorf("%s/%s holds %q, want %q", dir, name, got, want)
			}
		}
	}
}

func TestTheMirrorFollowsAWorktreeThatIsMadeAgain(t *testing.T) {
	v, host, inside := mirrored(t)
	draft := inside + "-draft"
	must(t, os.CopyFS(draft, os.DirFS(inside)))
	must(t, os.WriteFile(draft+"/HEAD", []byte("ref: refs/heads/again\n"), 0o600))
	must(t, os.RemoveAll(inside))
	must(t, os.Rename(draft, inside))
	v.Sync()
	if head, _ := os.ReadFile(host + "/HEAD"); string(head) != "ref: refs/heads/again\n" {
		t.Errorf("the owner sees the HEAD %q", head)
	}
}

func TestTheOwnerLosesNothingWithThePrivateFolder(t *testing.T) {
	v, worktree, _ := mirrored(t)
	host, inside := v.folders[0].host, v.folders[0].inside
	for _, name := range []string{"packed-refs", "shallow"} {
		must(t, host.WriteFile(name, nil, 0o600))
	}
	v.Sync()
	for _, name := range []string{"packed-refs", "index", "."} {
		must(t, os.RemoveAll(inside.path(name)))
		v.Sync()
	}
	_, err := v.Close(t.Context())
	must(t, err)
	for _, path := range []string{host.path("packed-refs"), host.path("index"), host.path("shallow"), worktree + "/index"} {
		if !realpath.Exists(path) {
			t.Errorf("%s is gone", path)
		}
	}
}
