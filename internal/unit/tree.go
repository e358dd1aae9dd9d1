package unit

import (
	"sync"

	"agentrelay/internal/checkpoint"
	"agentrelay/internal/forbid"
	"agentrelay/internal/gate"
	"agentrelay/internal/redact"
	"agentrelay/internal/repo"
	"agentrelay/internal/snapshot"
	"agentrelay/internal/trust"
)

// A Tree is one worktree, as the place where units happen. It is cheap to make,
// and serves one request at a time.
type Tree struct {
	Root string
	// Runner, Redactor and Progress are as in [gate.Gate].
	Runner   gate.Runner
	Redactor redact.Redactor
	Progress func(gate.Event)

	trusted   *trust.Record
	git       *repo.Repo
	forbidden func(rel string) bool
	snapshots *snapshot.Tree
	work      *checkpoint.Workspace
	evidence  gate.Store
	// byProducts is nil until [Tree.dispose] has read them.
	byProducts map[string]bool
	// packages holds the answers of [Tree.installed].
	packages map[string]bool
}

// In returns the worktree at root.
func In(trusted *trust.Record, root string) (*Tree, error) {
	git, err := trusted.Repo(root)
	if err != nil {
		return nil, err
	}
	// Making the list takes a hundred system calls, and a clean tree never asks.
	list := sync.OnceValue(func() *forbid.List { return forbid.New(trusted.Config.Guards, root, trusted.Home) })
	store, forbidden := snapshot.Open(trusted.State.Snapshots()), func(rel string) bool { return list().Forbids(rel) }
	t := &Tree{
		Root: root, trusted: trusted, git: git, forbidden: forbidden, evidence: gate.Store(trusted.State.Evidence()),
		snapshots: &snapshot.Tree{Store: store, Repo: git, Forbidden: forbidden},
		work:      checkpoint.New(git, store, forbidden), packages: map[string]bool{},
	}
	t.work.Disposable = t.disposable
	return t, nil
}

func (t *Tree) gate(progress func(gate.Event)) *gate.Gate {
	return &gate.Gate{
		Runner: t.Runner, Redactor: t.Redactor, Progress: progress,
		Scratch: t.trusted.State.Bin(), Main: t.trusted.Main, Home: t.trusted.Home,
	}
}

func (t *Tree) note(text string) {
	if t.Progress != nil {
		t.Progress(gate.Event{Note: text})
	}
}
