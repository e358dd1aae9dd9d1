package snapshot

import (
	"context"
	"fmt"
	"os"
	"strings"

	"agentrelay/internal/repo"
)

// Recovered says what [Tree.Recover] did.
type Recovered struct {
	// From is the id of the snapshot.
	From string `json:"from"`
	// Rebuilt is set if the git folder was gone. If not, the refs are below Prefix.
	Rebuilt bool   `json:"rebuilt"`
	Prefix  string `json:"prefix"`
	Branch  string `json:"branch,omitempty"`
	Head    string `json:"head,omitempty"`
	Refs    int    `json:"refs"`
}

// Recover brings back the commits and refs that existed when a unit began: the
// one with this snapshot, or else the latest. It rebuilds a deleted git folder.
// In one that exists it moves no ref. It touches no file of the worktree.
func (t *Tree) Recover(ctx context.Context, id string) (*Recovered, error) {
	snap, err := t.withHistory(id)
	if err != nil {
		return nil, err
	}
	result := &Recovered{From: snap.ID, Prefix: "refs/recovered/" + snap.ID + "/", Branch: snap.Branch, Head: snap.Head}
	main := *t.Repo
	main.GitDir = main.CommonDir
	if _, err := os.Stat(main.GitDir + "/HEAD"); err != nil {
		result.Rebuilt, result.Prefix = true, "refs/"
		if err := main.Init(ctx, len(snap.Refs[0].ID)); err != nil {
			return nil, err
		}
	}
	l := linker{room: t.Store.Limits.Bytes}
	if err := l.repository(t.Store.path(historyFolder, snap.History), main.GitDir); err != nil {
		return nil, err
	}
	var updates strings.Builder
	for _, ref := range snap.Refs {
		if name, ok := strings.CutPrefix(ref.Name, "refs/"); ok || !result.Rebuilt {
			fmt.Fprintf(&updates, "update %s%s %s\n", result.Prefix, name, ref.ID)
			result.Refs++
		}
	}
	_, err = main.Run(ctx, repo.Command{Args: []string{"update-ref", "--create-reflog", "--stdin"}, Stdin: strings.NewReader(updates.String())})
	if err != nil || !result.Rebuilt {
		return result, err
	}
	point := []string{"symbolic-ref", "HEAD", "refs/heads/" + snap.Branch}
	if snap.Branch == "" {
		point = []string{"update-ref", "--no-deref", "HEAD", snap.Head}
	}
	if _, err := main.Output(ctx, point...); err != nil {
		return nil, err
	}
	return result, main.OwnIndex("").Read(ctx, snap.Head)
}

func (t *Tree) withHistory(id string) (*Snapshot, error) {
	summaries, err := t.List()
	if err != nil {
		return nil, err
	}
	for _, summary := range summaries {
		if summary.History != "" && (id == "" || id == summary.ID) {
			return t.Store.Load(summary.ID)
		}
	}
	return nil, fmt.Errorf("%w that holds the repository's commits; one is saved when a unit begins", ErrNotFound)
}
