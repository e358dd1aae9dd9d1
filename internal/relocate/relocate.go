// Package relocate brings a workspace's history along when the workspace is moved.
//
// A state folder is named after its repository's place, so a moved repository
// starts with none. The git folder remembers the place where it was installed. If
// no repository is there any more, that place's history is this one's. A copy
// starts afresh, unless it is on another file system and the original is gone,
// which is all that a move there is. Trust and grants are never brought along.
package relocate

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"agentrelay/install"
	"agentrelay/internal/api"
	"agentrelay/internal/night"
	"agentrelay/internal/run"
	"agentrelay/internal/snapshot"
	"agentrelay/internal/state"
	"agentrelay/internal/trust"
	"agentrelay/internal/unit"
	"agentrelay/internal/workspace"
)

// Former returns the record of the place that w was moved from, or nil.
func Former(w *workspace.Workspace) *trust.Record {
	place := install.Place(w.CommonDir)
	if place == "" || place == w.CommonDir {
		return nil
	}
	// A symlink left at the old place is no repository of its own.
	if resolved, _ := filepath.EvalSymlinks(place + "/HEAD"); resolved != "" && resolved != w.CommonDir+"/HEAD" {
		return nil
	}
	dir, err := workspace.StateOf(place)
	if err != nil {
		return nil
	}
	former, err := trust.Load(dir)
	if here := trust.Identify(w.CommonDir); err != nil || here.Device == former.Identity.Device && here != former.Identity {
		return nil
	}
	return former
}

// Explain says how a workspace that has moved comes to be not installed, and
// returns any other error as it is.
func Explain(w *workspace.Workspace, err error) error {
	if errors.Is(err, trust.ErrNotInstalled) {
		if former := Former(w); former != nil {
			return fmt.Errorf("it was moved here from %s, so %w, which brings its history along", former.Main, err)
		}
	}
	return err
}

// Bring moves the history of former to now. If it is cut short, it can be run again.
func Bring(ctx context.Context, former, now *trust.Record) error {
	for _, r := range run.List(former.State) {
		if r.Alive() {
			return fmt.Errorf("a run that began in %s, before the move, is still at work; end it (process %d), then try again", former.Main, r.PID)
		}
	}
	if _, _, err := api.Shutdown(ctx, former.State); err != nil {
		return err
	}
	moved := func(path string) string {
		for _, pair := range [][2]string{{string(former.State), string(now.State)}, {former.Main, now.Main}} {
			if rest, ok := strings.CutPrefix(path+"/", pair[0]+"/"); ok {
				return filepath.Join(pair[1], rest)
			}
		}
		return path
	}
	err := moveFolders(former.State, now.State)
	if err == nil {
		err = errors.Join(
			repairWorktrees(ctx, now), unit.Relocate(now.State, former.Main, moved), night.Relocate(now.State, moved),
			snapshot.Open(now.State.Snapshots()).Relocate(moved),
		)
	}
	if err != nil {
		return fmt.Errorf("bringing the history from %s: %w; mend that and try again, or delete that folder to start afresh", former.State, err)
	}
	return os.RemoveAll(string(former.State))
}

func moveFolders(from, to state.Dir) error {
	for _, folder := range []func(state.Dir) string{
		state.Dir.Journal, state.Dir.Units, state.Dir.Evidence, state.Dir.Snapshots, state.Dir.Worktrees, state.Dir.Caches, state.Dir.Hidden, state.Dir.Nights,
	} {
		if err := os.Rename(folder(from), folder(to)); err != nil && !errors.Is(err, os.ErrNotExist) {
			return err
		}
	}
	return nil
}

// repairWorktrees links the repository and the agents' worktrees to each other again.
func repairWorktrees(ctx context.Context, now *trust.Record) error {
	entries, _ := os.ReadDir(now.State.Worktrees()) // missing before the first
	git, err := now.Repo(now.Main)
	for _, entry := range entries {
		root := filepath.Join(now.State.Worktrees(), entry.Name())
		if _, missing := os.Stat(root + "/.git"); err == nil && missing == nil {
			_, err = git.Output(ctx, "worktree", "repair", root)
		}
	}
	return err
}
