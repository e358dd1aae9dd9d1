package checkpoint

import (
	"context"
	"os"

	"agentrelay/internal/repo"
)

// pick is a three-way merge of values that can't be taken apart.
func pick[T comparable](base, ours, theirs T) (merged T, ok bool) {
	switch {
	case ours == base:
		return theirs, true
	case theirs == base || theirs == ours:
		return ours, true
	}
	return merged, false
}

// merge makes in ours the changes that lead from base to theirs. ok is false if
// both change one line, or add lines at one place. No merge driver has a say.
func (j *job) merge(ctx context.Context, base, ours, theirs repo.Entry) (merged repo.Entry, ok bool, err error) {
	return j.combine(ctx, base, ours, theirs, false)
}

// stack is [job.merge] for the agent's changes on top of the owner's. Where both add
// lines at one place, those of the agent follow.
func (j *job) stack(ctx context.Context, base, owners, agents repo.Entry) (merged repo.Entry, ok bool, err error) {
	return j.combine(ctx, base, owners, agents, true)
}

func (j *job) combine(ctx context.Context, base, ours, theirs repo.Entry, stack bool) (merged repo.Entry, ok bool, err error) {
	if merged, ok = pick(base, ours, theirs); ok || !base.Mode.IsFile() || !ours.Mode.IsFile() || !theirs.Mode.IsFile() {
		return merged, ok, nil
	}
	merged.Mode, _ = pick(base.Mode, ours.Mode, theirs.Mode) // there are only two
	if merged.ID, ok = pick(base.ID, ours.ID, theirs.ID); ok {
		return merged, true, nil
	}
	text, ok, err := j.mergeText(ctx, base.ID, ours.ID, theirs.ID, stack)
	if !ok {
		return merged, false, err
	}
	merged.ID, err = j.repo.WriteBlob(ctx, text)
	return merged, err == nil, err
}

// mergeText merges three blobs. Git's merge takes changes that merely touch for a
// conflict, so after one the hunks are compared again.
func (j *job) mergeText(ctx context.Context, base, ours, theirs string, stack bool) (text []byte, ok bool, err error) {
	blobs, err := j.repo.Blobs(ctx, ours, base, theirs)
	if err != nil {
		return nil, false, err
	}
	args := []string{"merge-file", "--stdout", "--quiet"}
	for _, id := range []string{ours, base, theirs} {
		args = append(args, j.name())
		if err := os.WriteFile(args[len(args)-1], blobs[id], 0o600); err != nil {
			return nil, false, err
		}
	}
	const mostConflicts, binary = 127, 255 // exit statuses
	text, err = j.repo.Output(ctx, args...)
	if status := repo.Status(err); status == binary {
		return nil, false, nil
	} else if status < 1 || status > mostConflicts {
		return text, err == nil, err
	}
	first, err := j.hunks(ctx, base, ours, blobs[ours])
	if err != nil {
		return nil, false, err
	}
	second, err := j.hunks(ctx, base, theirs, blobs[theirs])
	if err != nil {
		return nil, false, err
	}
	text, ok = interleave(blobs[base], append(first, second...), stack)
	return text, ok, nil
}
