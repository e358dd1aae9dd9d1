// Package worktree makes and removes the worktrees that AgentRelay keeps in its
// state folder: an agent's own, on a branch, and short-lived ones for testing a
// tree that is not checked out.
//
// They are ordinary linked worktrees, so they share the repository's trust and
// hooks. Git runs through the trusted runner, so making one runs no hook.
package worktree

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentrelay/internal/repo"
	"agentrelay/internal/trust"
	"agentrelay/internal/workspace"
)

// BranchPrefix starts the name of each agent's branch.
const BranchPrefix = "agent/"

// A Worktree is one of ours.
type Worktree struct {
	Root string `json:"root"`
	// Branch is its short name, or "" if HEAD is detached.
	Branch string `json:"branch"`
	// Start is the commit that [Create] began it at.
	Start string `json:"start,omitempty"`
}

// ErrNoCommit is the error for a repository with nothing to check out.
var ErrNoCommit = errors.New("a worktree needs a commit to start from; make the first one, or work in place")

// Create is [Reserve], then [Add].
func Create(ctx context.Context, trusted *trust.Record, from, name string) (Worktree, error) {
	w, err := Reserve(ctx, trusted, from, name)
	if err != nil {
		return Worktree{}, err
	}
	return w, Add(ctx, trusted, from, w)
}

// Reserve picks a worktree's folder and branch, to start at the HEAD of the tree
// from. Both are called after name, with a number if that is taken. It makes only
// the empty folder.
func Reserve(ctx context.Context, trusted *trust.Record, from, name string) (Worktree, error) {
	git, err := trusted.Repo(from)
	if err != nil {
		return Worktree{}, err
	}
	head, err := git.Line(ctx, "rev-parse", "--quiet", "--verify", "HEAD^{commit}")
	if repo.Status(err) == 1 {
		return Worktree{}, ErrNoCommit
	} else if err != nil {
		return Worktree{}, err
	}
	branches, err := git.Line(ctx, "for-each-ref", "--format=%(refname:lstrip=3)", "refs/heads/"+BranchPrefix)
	if err != nil {
		return Worktree{}, err
	}
	root, err := claim(trusted.State.Worktrees(), slug(name), strings.Fields(branches))
	if err != nil {
		return Worktree{}, err
	}
	return Worktree{Root: root, Branch: BranchPrefix + filepath.Base(root), Start: head}, nil
}

// Add makes a worktree that was reserved. If that fails, its folder is removed.
func Add(ctx context.Context, trusted *trust.Record, from string, w Worktree) error {
	git, err := trusted.Repo(from)
	if err == nil {
		_, err = git.Output(ctx, "worktree", "add", "--quiet", "--no-track", "-b", w.Branch, w.Root, w.Start)
	}
	if err != nil {
		return errors.Join(fmt.Errorf("making the worktree: %w", err), os.RemoveAll(w.Root))
	}
	return nil
}

func slug(name string) string {
	name = strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }), "-")
	if name == "" {
		return "work"
	}
	return strings.TrimRight(name[:min(len(name), 40)], "-")
}

// claim makes an empty folder in parent whose name is not among taken.
func claim(parent, name string, taken []string) (string, error) {
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return "", err
	}
	for n, try := 2, name; ; n, try = n+1, fmt.Sprintf("%s-%d", name, n) {
		if slices.Contains(taken, try) {
			continue
		}
		root := filepath.Join(parent, try)
		if err := os.Mkdir(root, 0o700); !errors.Is(err, os.ErrExist) {
			return root, err
		}
	}
}

// Ours reports whether root is a worktree that this package made.
func Ours(trusted *trust.Record, root string) bool {
	return filepath.Dir(root) == trusted.State.Worktrees()
}

// List returns the agents' worktrees that are on a branch.
func List(ctx context.Context, trusted *trust.Record) []Worktree {
	var list []Worktree
	for _, linked := range workspace.Linked(trusted.CommonDir) {
		git, err := trusted.Repo(linked.Root)
		if err != nil || !Ours(trusted, linked.Root) {
			continue
		}
		if branch := Branch(ctx, git); branch != "" {
			list = append(list, Worktree{Root: linked.Root, Branch: branch})
		}
	}
	return list
}

// Branch returns the short name of the branch that a tree is on, or "".
func Branch(ctx context.Context, git *repo.Repo) string {
	ref, _ := git.Line(ctx, "symbolic-ref", "--quiet", "HEAD")
	return strings.TrimPrefix(ref, "refs/heads/")
}

// Retire removes an agent's worktree and its branch, provided that it has no
// uncommitted work and no commit beyond kept, also in a submodule. It reports whether
// it did. Ignored files go with it.
func Retire(ctx context.Context, trusted *trust.Record, w Worktree, kept string) bool {
	git, err := trusted.Repo(w.Root)
	if err != nil || !Ours(trusted, w.Root) || Branch(ctx, git) != w.Branch {
		return false
	}
	listing, err := git.OwnIndex("").List(ctx)
	if err != nil || len(listing.Items) > 0 || slices.ContainsFunc(listing.Nested, func(path repo.Path) bool { return unpublished(ctx, git, path) }) {
		return false
	}
	// This fails unless the branch is still at kept.
	if _, err := git.Output(ctx, "update-ref", "-d", "refs/heads/"+w.Branch, kept); err != nil {
		return false
	}
	return remove(git) == nil
}

// unpublished reports whether a nested repository may hold the only copy of a commit.
func unpublished(ctx context.Context, git *repo.Repo, path repo.Path) bool {
	nested, ok := git.Nested(string(path))
	if !ok {
		return false
	}
	commit, err := nested.Line(ctx, "rev-list", "--max-count=1", "HEAD", "--branches", "--not", "--remotes", "--")
	return err != nil || commit != ""
}

// remove deletes a worktree and git's record of it, as "git worktree remove"
// would, but without reading anything that the agent could have written there.
func remove(git *repo.Repo) error {
	return errors.Join(os.RemoveAll(git.Root), os.RemoveAll(git.GitDir))
}

const temporaryPrefix = "_test-"

// Temporary makes a worktree with HEAD detached at commit and no files yet, for
// the caller to fill. Call discard when done. One left by a crash goes when the
// next with the same owner is made, so an owner may have only one at a time.
func Temporary(ctx context.Context, trusted *trust.Record, owner, commit string) (git *repo.Repo, discard func(), err error) {
	prefix := filepath.Join(trusted.State.Worktrees(), temporaryPrefix+owner+"-")
	discard = func() {
		for _, linked := range workspace.Linked(trusted.CommonDir) {
			if strings.HasPrefix(linked.Root, prefix) && Ours(trusted, linked.Root) {
				_ = remove(&repo.Repo{Root: linked.Root, GitDir: linked.GitDir}) // tried again next time
			}
		}
	}
	discard()
	root := prefix + strings.ToLower(rand.Text()[:4])
	if git, err = trusted.Repo(trusted.Main); err == nil {
		_, err = git.Output(ctx, "worktree", "add", "--quiet", "--no-checkout", "--detach", root, commit)
	}
	if err == nil {
		git, err = trusted.Repo(root)
	}
	if err != nil {
		discard()
		return nil, nil, fmt.Errorf("making a worktree to test in: %w", err)
	}
	return git, discard, nil
}
