package gitview

import (
	"testing"

	"agentrelay/internal/realpath"
	"agentrelay/internal/repo"
)

func TestOnlyInertSettingsComeOut(t *testing.T) {
	tree := realpath.Resolve(t.TempDir())
	owners := values{"remote.hub.url": {"https://hub.example/r"}}
	for _, c := range []struct {
		key, value string
		want       bool
	}{
		{"branch.topic.merge", "refs/heads/topic", true},
		{"branch.topic.remote", "hub", true},
		{"branch.topic.remote", ".", true},
		{"branch.topic.pushremote", "folder", false},
		{"branch.topic.mergeoptions", "--strategy=own", false},
		{"remote.new.url", "https://new.example/r", true},
		{"remote.new.url", "git@new.example:r", true},
		{"remote.new.url", "/srv/git/r", true},
		{"remote.new.url", "ext::program", false},
		{"remote.new.url", "helper://address", false},
		{"remote.new.url", "./folder", false},
		{"remote.new.url", "file://" + tree + "/folder", false},
		{"remote.new.url", "/proc/self/cwd/folder", false},
		{"remote.origin.url", "/srv/git/r", false},
		{"remote.hub.url", "https://other.example/r", false},
		{"remote.hub.pushurl", "https://other.example/r", false},
		{"remote.hub.uploadpack", "program", false},
		{"remote.hub.fetch", "+refs/pull/*:refs/remotes/hub/pull/*", true},
		{"remote.hub.fetch", "+refs/heads/*:refs/heads/*", false},
		{"submodule.lib.update", "!program", false},
		{"core.worktree", tree, false},
		{"core.bare", "true", false},
		{"include.path", "../file", false},
		{"user.email", "agent@example.com", false},
	} {
		f := &folder{view: New(&repo.Repo{Root: tree}, "")}
		inside := values{"remote.hub.url": owners["remote.hub.url"]}
		inside[c.key] = []string{c.value}
		if got := f.inert(c.key, inside, owners); got != c.want {
			t.Errorf("%s = %s comes out: %t, want %t", c.key, c.value, got, c.want)
		}
	}
}
