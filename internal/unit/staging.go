package unit

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentrelay/internal/checkpoint"
	"agentrelay/internal/gate"
	"agentrelay/internal/repo"
	"agentrelay/internal/state"
)

// stagingFile exists while the owner's staging and stashing in the tree at root can be
// told from the agent's: from the start of a run's unit, until the agent uses git in
// a way that may reach any file. It lists the paths that the agent has staged, each
// ended by a NUL.
func stagingFile(dir state.Dir, root string) string {
	return filepath.Join(slotsDir(dir), key(root)+".staging")
}

// WatchesStaging reports whether [Tree.AgentStages] has anything to do.
func WatchesStaging(dir state.Dir, root string) bool {
	_, err := os.Lstat(stagingFile(dir, root))
	return err == nil
}

// watchStaging starts the record. If that fails, all staging counts as the agent's.
func (t *Tree) watchStaging() { _ = os.WriteFile(stagingFile(t.trusted.State, t.Root), nil, 0o600) }

func (t *Tree) unwatchStaging() { _ = os.Remove(stagingFile(t.trusted.State, t.Root)) } // there may be none

// handled returns the paths on record. ok is false if there is no record.
func (t *Tree) handled() (paths repo.PathSet, ok bool) {
	text, err := os.ReadFile(stagingFile(t.trusted.State, t.Root))
	paths = repo.PathSet{}
	for path := range strings.FieldsFuncSeq(string(text), func(r rune) bool { return r == 0 }) {
		paths[repo.Path(path)] = true
	}
	return paths, err == nil
}

// AgentStages is told before the agent runs a git command that may stage or unstage
// the files below paths. The root, ".", stands for anything, a stash included. How the
// owner has staged those files until now is what they get back.
func (t *Tree) AgentStages(ctx context.Context, paths []repo.Path) {
	reach := repo.SetOf(paths...)
	err := t.update(ctx, func(s *slot) error {
		handled, ok := t.handled()
		if !ok || s.Unit == nil || !slices.ContainsFunc(s.Baseline.Owned, func(o checkpoint.Owned) bool { return reach.Covers(o.Path) && !handled.Covers(o.Path) }) {
			return errUnchanged
		}
		return t.work.FollowOwner(ctx, s.Baseline, handled)
	})
	if err != nil {
		t.unwatchStaging()
	}
	t.ChoreStages(paths)
}

// ChoreStages is [Tree.AgentStages] for a validator or a git filter. It takes no lock,
// since a filter may be serving the git of whoever holds it.
func (t *Tree) ChoreStages(paths []repo.Path) {
	if slices.Contains(paths, ".") || t.noteHandled(paths) != nil {
		t.unwatchStaging()
	}
}

func (t *Tree) noteHandled(paths []repo.Path) error {
	file, err := os.OpenFile(stagingFile(t.trusted.State, t.Root), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = file.WriteString(strings.Join(repo.Strings(paths), "\x00") + "\x00")
	return err
}

// followOwner keeps the staging and stashing that only the owner can have done.
func (t *Tree) followOwner(ctx context.Context) error {
	return t.update(ctx, func(s *slot) error {
		handled, watched := t.handled()
		if s.Unit == nil || s.Baseline.Solo {
			return errUnchanged
		}
		if watched = watched && s.Unit.Run != "" && len(s.Baseline.Owned) > 0; !watched && len(s.Baseline.Stashes) == 0 {
			return errUnchanged
		}
		if watched {
			if err := t.work.FollowOwner(ctx, s.Baseline, handled); err != nil {
				return err
			}
		}
		left, err := t.work.LeaveStashed(ctx, s.Baseline)
		if err == nil && len(left) > 0 {
			t.note("left to the owner with any changes of the agent's, since a stash of the owner's held them: " + gate.List(left))
		}
		return err
	})
}
