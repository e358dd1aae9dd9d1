package repo

import (
	"context"
	"strings"
)

// identity is the author and committer of our commits.
var identity = []string{
	"GIT_AUTHOR_NAME=AgentRelay", "GIT_AUTHOR_EMAIL=agentrelay@localhost",
	"GIT_COMMITTER_NAME=AgentRelay", "GIT_COMMITTER_EMAIL=agentrelay@localhost",
}

// CommitCommand returns the command that makes a commit as the owner. A parent of
// "" is passed over.
func CommitCommand(tree, message string, parents ...string) Command {
	c := Command{Args: []string{"-c", "i18n.commitEncoding=UTF-8", "commit-tree", tree}, Stdin: strings.NewReader(message)}
	for _, parent := range parents {
		if parent != "" {
			c.Args = append(c.Args, "-p", parent)
		}
	}
	return c
}

// CommitTree makes a commit as AgentRelay, and returns its id. It moves no ref.
func (r *Repo) CommitTree(ctx context.Context, tree, message string, parents ...string) (string, error) {
	c := CommitCommand(tree, message, parents...)
	c.Env = identity
	return r.RunLine(ctx, c)
}

// MoveRef points ref at the commit to, provided that it is still at from. "" stands
// for a ref that does not exist yet. why goes into the reflog.
func (r *Repo) MoveRef(ctx context.Context, ref, from, to, why string) error {
	_, err := r.Run(ctx, Command{Args: []string{"update-ref", "-m", "agentrelay: " + why, ref, to, from}, Env: identity})
	return err
}

// Resolve returns the id that a revision names, or "" if it names nothing.
func (r *Repo) Resolve(ctx context.Context, revision string) (string, error) {
	id, err := r.Line(ctx, "rev-parse", "--quiet", "--verify", "--end-of-options", revision)
	if Status(err) == 1 {
		return "", nil
	}
	return id, err
}
