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
// they overlap those of ours. No merge driver has a say.
func (j *job) merge(ctx context.Context, base, ours, theirs repo.Entry) (merged repo.Entry, ok bool, err error) {
	if merged, ok = pick(base, ours, theirs); ok || !base.Mode.IsFile() || !ours.Mode.IsFile() || !theirs.Mode.IsFile() {
		return merged, ok, nil
	}
	merged.Mode, _ = pick(base.Mode, ours.Mode, theirs.Mode) // there are only two
	if merged.ID, ok = pick(base.ID, ours.ID, theirs.ID); ok {
		return merged, true, nil
	}
	blobs, err := j.repo.Blobs(ctx, ours.ID, base.ID, theirs.ID)
	if err != nil {
		return merged, false, err
	}
	args := []string{"merge-file", "--stdout", "--quiet"}
	for _, id := range []string{ours.ID, base.ID, theirs.ID} {
		args = append(args, j.name())
		if err := os.WriteFile(args[len(args)-1], blobs[id], 0o600); err != nil {
			return merged, false, err
		}
	}
	text, err := j.repo.Output(ctx, args...)
	if status := repo.Status(err); status > 0 && status != 128 { // a count of conflicts, or 255 for a binary file
		return merged, false, nil
	} else if err != nil {
		return merged, false, err
	}
	merged.ID, err = j.repo.WriteBlob(ctx, text)
	return merged, err == nil, err
}
