package hooks

import (
	"slices"
	"strings"
	"testing"
)

func TestParseGitPush(t *testing.T) {
	push, err := ParseGitPush([]string{"origin", "../remote"}, "HEAD^{/a b} 11 refs/heads/a 00\n(delete) 00 refs/tags/b 22\n")
	if want := []RefUpdate{{"refs/heads/a", "", "11"}, {"refs/tags/b", "22", ""}}; err != nil || !slices.Equal(push.Updates, want) {
		t.Fatalf("got %v, %v", push, err)
	}
	a := push.Action("/work", "/work/.git")
	if got := strings.Join(a.Argv, " "); got != "git push origin a :refs/tags/b" || !a.Git.Force || a.Git.Remotes[0] != "/work/../remote" {
		t.Errorf("got %q, %+v", got, a.Git)
	}
	if _, err := ParseGitPush([]string{"origin", "url"}, "refs/heads/a 11\n"); err == nil {
		t.Error("a short line was accepted")
	}
	if _, err := ParseGitPush(nil, ""); err == nil {
		t.Error("a push with no remote was accepted")
	}
}

func TestParseStaged(t *testing.T) {
	const input = ":000000 100644 00 11 A\x00a\nb\x00:100644 000000 22 00 D\x00c\x00"
	files, err := ParseStaged(input)
	if want := []StagedFile{{"a\nb", "11", "100644"}, {"c", "", "000000"}}; err != nil || !slices.Equal(files, want) {
		t.Errorf("got %q, %v", files, err)
	}
	if _, err := ParseStaged(input[:len(input)-1]); err == nil {
		t.Error("a cut list was accepted")
	}
}
