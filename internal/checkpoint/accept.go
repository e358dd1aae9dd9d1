package checkpoint

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"agentrelay/internal/repo"
)

// PlanAccept previews bringing the checkpoints of another branch onto the
// current one. Each keeps its tree and its trailers, so if the current branch has
// moved on, a merge commit joins the two. Commits after the last checkpoint stay
// behind. If commit.gpgSign is set, [Workspace.Apply] signs them all, and so must
// run where the owner can be asked for a passphrase.
func (w *Workspace) PlanAccept(ctx context.Context, branch string) (*Move, error) {
	if err := w.InProgress(); err != nil {
		return nil, err
	}
	ref := "refs/heads/" + strings.TrimPrefix(branch, "refs/heads/")
	head, err := w.repo.Resolve(ctx, "HEAD")
	if head == "" {
		return nil, cmp.Or(err, decline("this branch has no commit yet; use `git merge %s`", branch))
	}
	all, err := w.log(ctx, "--topo-order", "--ignore-missing", ref, "^"+head)
	if err != nil {
		return nil, err
	}
	last := slices.IndexFunc(all, commit.ours)
	if last < 0 || len(checkpointsIn(all)) == 0 {
		if _, err := w.repo.Line(ctx, "show-ref", "--verify", ref); err != nil {
			return nil, decline("there is no branch %s; `git branch --list 'agent/*'` lists the agents'", branch)
		}
		return nil, decline("%s has no checkpoint that this branch lacks; `agentrelay report` tells what became of its work", branch)
	}
	config, err := w.repo.Config(ctx)
	if err != nil {
		return nil, err
	}
	tip := all[last].Commit
	m := &Move{name: "accept", Checkpoints: checkpointsIn(all), From: head, To: tip, Signed: config.Bool("commit.gpgsign", false)}
	if _, err := w.repo.Output(ctx, "merge-base", "--is-ancestor", head, tip); repo.Status(err) == 1 {
		m.Merge = true
		if m.To, err = w.mergeCommit(ctx, head, tip, branch); err != nil {
			return nil, err
		}
	} else if err != nil {
		return nil, err
	}
	if m.Signed {
		w.signFirst(m, ref, all[0].Commit)
	}
	return w.preview(ctx, m)
}

func (w *Workspace) mergeCommit(ctx context.Context, head, tip, branch string) (string, error) {
	out, err := w.repo.Output(ctx, "merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", head, tip)
	fields := strings.Split(strings.TrimRight(string(out), "\x00"), "\x00")
	switch {
	case repo.Status(err) == 1 && len(fields) > 1:
		return "", decline("both branches changed %s; use `git merge %s` and resolve that by hand", strings.Join(fields[1:], ", "), branch)
	case err != nil:
		return "", fmt.Errorf("this branch has moved on, and merging failed (it needs git 2.38); use `git merge %s`: %w", branch, err)
	}
	return w.repo.CommitTree(ctx, fields[0], fmt.Sprintf("Accept %s\n\n%s%s\n", branch, acceptsTrailer, branch), head, tip)
}

// signFirst has m bring in signed copies of its commits. The branch at ref then
// moves to copies too, with the same trees, so that a later accept builds on them.
func (w *Workspace) signFirst(m *Move, ref, tip string) {
	copies := map[string]string{}
	m.before = func(ctx context.Context) (err error) {
		if err = w.copyCommits(ctx, copies, m.From, m.To, "--gpg-sign"); err != nil {
			return fmt.Errorf("signing failed, so nothing was accepted (a new signing program needs `agentrelay trust`): %w", err)
		}
		m.To = copies[m.To]
		for i, c := range m.Checkpoints {
			m.Checkpoints[i].Commit, m.Checkpoints[i].Base = cmp.Or(copies[c.Commit], c.Commit), cmp.Or(copies[c.Base], c.Base)
		}
		return nil
	}
	m.after = func(ctx context.Context) error {
		if err := w.copyCommits(ctx, copies, m.From, tip, "--no-gpg-sign"); err != nil {
			return err
		}
		return w.repo.MoveRef(ctx, ref, tip, copies[tip], "signed")
	}
}

// copyCommits makes the commits above base up to tip again, with the owner as
// their committer, and adds each to copies.
func (w *Workspace) copyCommits(ctx context.Context, copies map[string]string, base, tip, signing string) error {
	log, err := w.log(ctx, "--topo-order", tip, "^"+base)
	if err != nil {
		return err
	}
	for _, c := range slices.Backward(log) {
		if copies[c.Commit] != "" {
			continue
		}
		for i, parent := range c.parents {
			c.parents[i] = cmp.Or(copies[parent], parent)
		}
		for trailer, id := range map[string]string{baseTrailer: c.Base, undoesTrailer: c.undoes, redoesTrailer: c.redoes} {
			c.message = strings.ReplaceAll(c.message, trailer+id+"\n", trailer+cmp.Or(copies[id], id)+"\n")
		}
		command := repo.CommitCommand(c.Tree, c.message, c.parents...)
		command.Args, command.Env, command.Interactive = append(command.Args, signing), c.author, true
		if copies[c.Commit], err = w.repo.RunLine(ctx, command); err != nil {
			return err
		}
	}
	return nil
}
