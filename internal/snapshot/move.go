package snapshot

import (
	"errors"

	"agentrelay/internal/repo"
)

// Relocate has the snapshots follow their worktrees. moved gives each old root's
// new place. A damaged snapshot stays as it is.
func (s *Store) Relocate(moved func(root string) string) error {
	return s.locked(func() error {
		ids, err := s.ids()
		for _, id := range ids {
			if snap, blobs := s.whole(id); snap != nil && err == nil {
				snap.Root = repo.Path(moved(string(snap.Root)))
				var commit string
				if commit, err = s.writeCommit(snap, blobs); err == nil {
					err = s.replace(snapshotRefs+id, []byte(commit+"\n"))
				}
			}
		}
		return errors.Join(err, s.sync())
	})
}

// whole returns a snapshot and the blobs that it holds, or nil if it is damaged.
func (s *Store) whole(id string) (snap *Snapshot, blobs []string) {
	commit, err := s.commit(s.storage(), id)
	if err != nil {
		return nil, nil
	}
	tree, err := commit.Tree()
	if err != nil {
		return nil, nil
	}
	for _, entry := range tree.Entries {
		if entry.Name != manifestName {
			blobs = append(blobs, entry.Name)
		}
	}
	snap, _ = s.Load(id)
	return snap, blobs
}
