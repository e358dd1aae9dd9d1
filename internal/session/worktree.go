package session

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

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
}

// NewAnnex makes a worktree called after name, from the tree in whose folder dir the owner stands.
func NewAnnex(ctx context.Context, trusted *trust.Record, from, dir, name string) (*Annex, error) {
	w, err := worktree.Create(ctx, trusted, from, redact.Own(name))
	if err != nil {
		return nil, err
	}
	a := &Annex{Worktree: w, Dir: w.Root, trusted: trusted}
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
	return []string{
		fmt.Sprintf("the work is on branch %s, in %s", a.Branch, words.Quote(a.Root)),
		fmt.Sprintf("bring its checkpoints here with `agentrelay accept %s`", a.Branch),
	}
}
