package policy

import (
	"errors"

	"agentrelay/internal/repo"
)

// maxQuestions bounds the git commands that one verdict can run.
const maxQuestions = 300

var errTooMany = errors.New("the line has too many git commands; split it up")

// spend counts a question about a repository.
func (c *check) spend() error {
	if c.questions++; c.questions > maxQuestions {
		return errTooMany
	}
	return nil
}

// A runner asks git about one repository, on behalf of one verdict.
type runner struct {
	check *check
	repo  *repo.Repo
}

func (c *check) runner(r repository) runner {
	if pinned, err := c.record.Repo(r.root); err == nil && pinned.GitDir == r.gitDir {
		return runner{c, pinned}
	}
	return runner{c, c.record.Unpinned(r.root, r.gitDir)}
}

// ask returns what a git command prints.
func (r runner) ask(args ...string) (string, error) {
	if err := r.check.spend(); err != nil {
		return "", err
	}
	out, err := r.repo.Output(r.check.ctx, args...)
	return string(out), err
}
