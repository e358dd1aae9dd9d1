package checkpoint

import (
	"cmp"
	"fmt"
	"slices"

	"agentrelay/internal/repo"
	"agentrelay/internal/snapshot"
)

// Version is the version of the formats of [Baseline] and [Leftovers].
const Version = 1

// A Baseline is the owner's uncommitted work at the start of a unit. It is
// stored as JSON; the content is in the snapshot store.
type Baseline struct {
	Version int `json:"version"`
	// Snapshots are pinned until [Workspace.Release]. The first is from the start.
	Snapshots []string `json:"snapshots"`
	Head      string   `json:"head,omitempty"`
	Branch    string   `json:"branch,omitempty"`
	// Owned is sorted by path.
	Owned []Owned `json:"owned,omitempty"`
	// Ignored holds the files and folders that git ignored, and by-products. They are the owner's too.
	Ignored []repo.Path `json:"ignored,omitempty"`
	// Secrets holds the keyed hashes of the forbidden paths that were not as committed.
	Secrets []snapshot.File `json:"secrets,omitempty"`
	// Skipped names the owner's work that the snapshot does not hold, secrets aside.
	Skipped []snapshot.Skipped `json:"skipped,omitempty"`

	// Refs holds the full names of the refs that existed, Stashes the ids of the
	// stashes, and Worktrees the roots of the worktrees.
	Refs      []string `json:"refs,omitempty"`
	Stashes   []string `json:"stashes,omitempty"`
	Worktrees []string `json:"worktrees,omitempty"`
	// SetAside holds those of Stashes that the owner made during the unit.
	SetAside []string `json:"set_aside,omitempty"`

	// Solo says that only the agent works in this tree, so every commit is its own.
	Solo bool `json:"solo,omitempty"`
	// CommittedOn holds the commits on top of which the agent was seen to commit, and
	// CommittedIn the owner's files of which it then committed its own hunks.
	CommittedOn []string    `json:"committed_on,omitempty"`
	CommittedIn []repo.Path `json:"committed_in,omitempty"`
}

// Owned is one path of the owner's, as it was on disk, in HEAD and in the index.
type Owned struct {
	snapshot.File
	Head  repo.Entry `json:"head,omitzero"`
	Index repo.Entry `json:"index,omitzero"`
	// Staged is the stored copy of Index, if that was in neither HEAD nor File.
	Staged snapshot.File `json:"staged,omitzero"`
	// Intent marks "git add -N". Unindexed says that the path had no one entry in
	// this index: it had a conflict, or is inside a nested repository.
	Intent    bool `json:"intent,omitempty"`
	Unindexed bool `json:"unindexed,omitempty"`
}

func (b *Baseline) find(path repo.Path) (Owned, bool) {
	i, ok := slices.BinarySearchFunc(b.Owned, path, func(o Owned, p repo.Path) int { return cmp.Compare(o.Path, p) })
	if !ok {
		return Owned{}, false
	}
	return b.Owned[i], true
}

// Owns reports whether the owner had uncommitted work at path, or had git ignore it.
func (b *Baseline) Owns(path string) bool {
	_, ok := b.find(repo.Path(path))
	return ok || b.ignored(repo.Path(path))
}

func (b *Baseline) ignored(path repo.Path) bool {
	return slices.ContainsFunc(append(path.Parents(), path), func(p repo.Path) bool {
		_, found := slices.BinarySearch(b.Ignored, p)
		return found
	})
}

// OwnerPaths lists the owner's uncommitted work, without what git ignored.
func (b *Baseline) OwnerPaths() []string {
	paths := make([]string, len(b.Owned))
	for i, o := range b.Owned {
		paths[i] = string(o.Path)
	}
	return paths
}

// own adds entries, in place of any for the same paths.
func (b *Baseline) own(entries []Owned) {
	b.Owned = append(entries, b.Owned...)
	slices.SortStableFunc(b.Owned, func(x, y Owned) int { return cmp.Compare(x.Path, y.Path) })
	b.Owned = slices.CompactFunc(b.Owned, func(x, y Owned) bool { return x.Path == y.Path })
}

func (b *Baseline) check() error {
	if b.Version != Version {
		return fmt.Errorf("the unit's baseline has format %d, and this AgentRelay reads %d; finish the unit with the version that began it", b.Version, Version)
	}
	return nil
}
