package session

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"agentrelay/internal/api"
	"agentrelay/internal/redact"
	"agentrelay/internal/trust"
	"agentrelay/internal/ui"
	"agentrelay/internal/words"
	"agentrelay/internal/worktree"
)

// An Annex is the worktree that a run was given.
type Annex struct {
	worktree.Worktree
	// Dir is the folder in it that answers to the one where the owner stood.
	Dir string

	trusted *trust.Record
	made    time.Time
}

// NewAnnex makes a worktree called after name, from the tree in whose folder dir the owner stands.
func NewAnnex(ctx context.Context, trusted *trust.Record, from, dir, name string) (*Annex, error) {
	w, err := worktree.Create(ctx, trusted, from, redact.Own(name))
	if err != nil {
		return nil, err
	}
	a := &Annex{Worktree: w, Dir: w.Root, trusted: trusted, made: time.Now()}
	if rel, err := filepath.Rel(from, dir); err == nil {
		if info, err := os.Stat(filepath.Join(w.Root, rel)); err == nil && info.IsDir() {
			a.Dir = filepath.Join(w.Root, rel)
		}
	}
	return a, nil
}

// Setup readies the run's worktree with the config's setup command.
func (s *Session) Setup(terminal *ui.Terminal) error {
	d := s.desk(terminal)
	_, err := api.Setup.Call(s.life, d.State, d.Dir, api.None{}, d.Show)
	return err
}

// Leave removes the worktree if it holds no work, and otherwise says how to get at that.
func (a *Annex) Leave(ctx context.Context) []string {
	if worktree.Retire(ctx, a.trusted, a.Worktree, a.Start) {
		return []string{"nothing changed, so the worktree was removed"}
	}
	next := fmt.Sprintf("bring its checkpoints here with `agentrelay accept %s`", a.Branch)
	if a.lacksCheckpoint(ctx) {
		next = "it has no checkpoint yet; carry on in that folder, or drop the work with `git worktree remove --force` and that path"
	}
	return []string{fmt.Sprintf("the work is on branch %s, in %s", a.Branch, words.Quote(a.Root)), next}
}

// lacksCheckpoint reports whether it is certain that none was made in the worktree.
func (a *Annex) lacksCheckpoint(ctx context.Context) bool {
	list, err := api.Checkpoints.Call(ctx, a.trusted.State, a.Root, api.None{}, nil)
	return err == nil && (len(list) == 0 || list[0].Time.Before(a.made.Truncate(time.Second)))
}
