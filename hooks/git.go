// Package hooks translates between the hook protocols of git and of each agent,
// and AgentRelay's requests and verdicts. It holds no policy.
package hooks

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"agentrelay/classify/action"
)

// A GitPush is what git tells its pre-push hook.
type GitPush struct {
	// Remote is the remote's name, or URL again if the push names none.
	Remote, URL string
	// Updates is empty when there is nothing to push.
	Updates []RefUpdate
}

// A RefUpdate moves one ref of the remote from Old to New. Old is "" for a ref
// that it creates, and New is "" for one that it deletes.
type RefUpdate struct {
	Ref, Old, New string
}

// ParseGitPush reads the arguments and stdin of pre-push.
func ParseGitPush(args []string, input string) (GitPush, error) {
	if len(args) != 2 {
		return GitPush{}, errors.New("pre-push takes a remote's name and its URL; run it through `git push`")
	}
	push := GitPush{Remote: args[0], URL: args[1]}
	for line := range strings.Lines(input) {
		// The first field is the source as it was typed, and may hold spaces.
		fields := strings.Split(strings.TrimSuffix(line, "\n"), " ")
		if len(fields) < 4 {
			return GitPush{}, fmt.Errorf("pre-push can't read the line %.80q; run it through `git push`", line)
		}
		fields = fields[len(fields)-3:]
		push.Updates = append(push.Updates, RefUpdate{Ref: fields[1], Old: objectID(fields[2]), New: objectID(fields[0])})
	}
	return push, nil
}

// objectID turns git's id for no object into "".
func objectID(id string) string {
	if strings.Trim(id, "0") == "" {
		return ""
	}
	return id
}

// Argv returns a command that would make this push. Past a few refs it only counts them.
func (p GitPush) Argv() []string {
	const named = 5
	argv := []string{"git", "push", p.Remote}
	for _, update := range p.Updates[:min(named, len(p.Updates))] {
		ref := strings.TrimPrefix(update.Ref, "refs/heads/")
		if update.New == "" {
			ref = ":" + ref
		}
		argv = append(argv, ref)
	}
	if more := len(p.Updates) - named; more > 0 {
		argv = append(argv, fmt.Sprintf("(and %d more)", more))
	}
	return argv
}

// Action returns the push, made in dir from the repository at gitDir, for the judge.
func (p GitPush) Action(dir, gitDir string) action.Action {
	remote := p.URL
	if !strings.Contains(remote, ":") && !filepath.IsAbs(remote) {
		remote = dir + "/" + remote
	}
	deletes := slices.ContainsFunc(p.Updates, func(u RefUpdate) bool { return u.New == "" })
	return action.Action{Kind: action.Push, Argv: p.Argv(), Git: &action.Git{Dir: dir, GitDir: gitDir, Force: deletes, Remotes: []string{remote}}}
}

// A StagedFile is one change in a commit that is about to be made.
type StagedFile struct {
	// Path is relative to the tree, as git prints it.
	Path string
	// Blob is the id of the new content, or "" if the commit deletes the file.
	Blob string
	// Mode is its new mode, as git prints it.
	Mode string
}

// ParseStaged reads the output of `git diff --cached --raw -z --no-renames`, which
// the pre-commit hook sends.
func ParseStaged(input string) ([]StagedFile, error) {
	var files []StagedFile
	for input != "" {
		header, rest, _ := strings.Cut(input, "\x00")
		path, rest, complete := strings.Cut(rest, "\x00")
		// Two modes, two ids and a status.
		fields := strings.Fields(header)
		if !complete || len(fields) != 5 {
			return nil, errors.New("pre-commit can't read the list of staged files")
		}
		files, input = append(files, StagedFile{Path: path, Blob: objectID(fields[3]), Mode: fields[1]}), rest
	}
	return files, nil
}
