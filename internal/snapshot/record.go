package snapshot

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/filesystem"
)

const (
	snapshotRefs = "refs/snapshots/"
	manifestName = "manifest.json"
)

// ids returns the ids of all snapshots, newest first.
func (s *Store) ids() ([]string, error) { return numbered(s.path(snapshotRefs)) }

// record stores snap, whose blobs are in the store, under the next id. The ref
// comes last, so a snapshot is listed only once it is whole. One that holds files
// is on disk when this returns.
func (s *Store) record(snap *Snapshot, blobs []string, pin bool) (commit string, err error) {
	ids, err := s.ids()
	if err != nil {
		return "", err
	}
	last := 0
	if len(ids) > 0 {
		last, _ = strconv.Atoi(ids[0])
	}
	snap.Version, snap.ID, snap.Time = Version, strconv.Itoa(last+1), time.Now()
	commit, err = s.writeCommit(snap, blobs)
	if err != nil {
		return "", err
	}
	if pin {
		if err := os.WriteFile(s.path("pins", snap.ID), nil, 0o600); err != nil {
			return "", err
		}
	}
	if err := s.replace(snapshotRefs+snap.ID, []byte(commit+"\n")); err != nil {
		return "", err
	}
	if len(blobs) > 0 {
		if err := s.sync(); err != nil {
			return "", err
		}
	}
	return commit, s.keepWithinLimits(len(ids) + 1)
}

func (s *Store) writeCommit(snap *Snapshot, blobs []string) (string, error) {
	manifest, err1 := json.Marshal(snap)
	summary, err2 := json.Marshal(snap.Summary)
	manifestID, err3 := s.put(plumbing.BlobObject, manifest)
	if err := errors.Join(err1, err2, err3); err != nil {
		return "", err
	}
	var tree object.Tree
	slices.Sort(blobs)
	for _, id := range slices.Compact(blobs) {
		tree.Entries = append(tree.Entries, object.TreeEntry{Name: id, Mode: filemode.Regular, Hash: plumbing.NewHash(id)})
	}
	tree.Entries = append(tree.Entries, object.TreeEntry{Name: manifestName, Mode: filemode.Regular, Hash: plumbing.NewHash(manifestID)})
	treeID, err := s.putEncoded(tree.Encode)
	if err != nil {
		return "", err
	}
	us := object.Signature{Name: "AgentRelay", Email: "agentrelay@localhost", When: snap.Time}
	commit := object.Commit{Author: us, Committer: us, Message: string(summary) + "\n", TreeHash: plumbing.NewHash(treeID)}
	return s.putEncoded(commit.Encode)
}

// ErrNotFound is the error for a snapshot that does not exist.
var ErrNotFound = errors.New("there is no snapshot")

var errDamaged = errors.New("is damaged")

func (s *Store) commit(storage *filesystem.Storage, id string) (*object.Commit, error) {
	missing := fmt.Errorf("%w %q; `agentrelay snapshots` lists them", ErrNotFound, id)
	if _, err := strconv.Atoi(id); err != nil {
		return nil, missing
	}
	target, err := os.ReadFile(s.path(snapshotRefs, id))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, missing
	} else if err != nil {
		return nil, err
	}
	commit, err := object.GetCommit(storage, plumbing.NewHash(strings.TrimSpace(string(target))))
	if err != nil {
		return nil, fmt.Errorf("snapshot %s %w: %w", id, errDamaged, err)
	}
	return commit, nil
}

func (s *Store) summary(storage *filesystem.Storage, id string) (summary Summary, err error) {
	commit, err := s.commit(storage, id)
	if err == nil {
		err = json.Unmarshal([]byte(commit.Message), &summary)
	}
	return summary, err
}

// Load returns the snapshot with this id.
func (s *Store) Load(id string) (*Snapshot, error) {
	commit, err := s.commit(s.storage(), id)
	if err != nil {
		return nil, err
	}
	var snap Snapshot
	if err := decodeManifest(commit, &snap); err != nil {
		return nil, fmt.Errorf("snapshot %s %w: %w", id, errDamaged, err)
	}
	if snap.Version != Version {
		return nil, fmt.Errorf("snapshot %s has format %d, and this AgentRelay reads %d; use the version that saved it", id, snap.Version, Version)
	}
	return &snap, nil
}

func decodeManifest(commit *object.Commit, into *Snapshot) error {
	file, err := commit.File(manifestName)
	if err != nil {
		return err
	}
	text, err := file.Contents()
	if err != nil {
		return err
	}
	return json.Unmarshal([]byte(text), into)
}

// List returns the tree's snapshots, newest first. A damaged one is passed over.
func (t *Tree) List() ([]Summary, error) {
	ids, err := t.Store.ids()
	storage := t.Store.storage()
	summaries := []Summary{}
	for _, id := range ids {
		if summary, err := t.Store.summary(storage, id); err == nil && string(summary.Root) == t.Repo.Root {
			summaries = append(summaries, summary)
		}
	}
	return summaries, err
}
