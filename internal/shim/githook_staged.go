package shim

import (
	"errors"
	"io"
	"os"
	"strings"
)

// staged lists what the commit in progress changes, as `git diff --raw -z` does.
// It is asked here and not by the daemon, since the index may be a temporary one,
// or lie inside a sandbox.
func staged() (string, error) {
	changes, err := diffIndex()
	gitDir := os.Getenv("GIT_DIR")
	if gitDir == "" {
		gitDir = ".git"
	}
	// What a merge or a pick takes unchanged from its other side is committed already.
	for _, other := range []string{"MERGE_HEAD", "CHERRY_PICK_HEAD", "REBASE_HEAD"} {
		if _, missing := os.Stat(gitDir + "/" + other); missing == nil && err == nil {
			var differing string
			differing, err = diffIndex(other)
			changes = alsoIn(changes, differing)
		}
	}
	return changes, err
}

// alsoIn returns the entries of one diff whose paths the other has too.
func alsoIn(diff, other string) string {
	paths := map[string]bool{}
	for fields := strings.Split(other, "\x00"); len(fields) >= 2; fields = fields[2:] {
		paths[fields[1]] = true
	}
	var kept strings.Builder
	for fields := strings.Split(diff, "\x00"); len(fields) >= 2; fields = fields[2:] {
		if paths[fields[1]] {
			kept.WriteString(fields[0] + "\x00" + fields[1] + "\x00")
		}
	}
	return kept.String()
}

// diffIndex compares the index with a commit, or with HEAD.
func diffIndex(commit ...string) (string, error) {
	git, ok := Real("git", os.Getenv("PATH")+":"+systemPath)
	if !ok {
		return "", errors.New("git is not on PATH")
	}
	receive, childOut, err := os.Pipe()
	if err != nil {
		return "", err
	}
	defer receive.Close()
	argv := append([]string{"git", "diff", "--cached", "--raw", "-z", "--no-renames", "--no-abbrev"}, commit...)
	child, err := os.StartProcess(git, append(argv, "--"), &os.ProcAttr{Files: []*os.File{nil, childOut, os.Stderr}})
	_ = childOut.Close()
	if err != nil {
		return "", err
	}
	diff, err := io.ReadAll(receive)
	if status, waitErr := child.Wait(); waitErr != nil || !status.Success() {
		return "", errors.New("git could not list the staged files")
	}
	return string(diff), err
}
