// Package snapshot saves files that are about to be lost, and brings them back.
//
// A [Store] is a bare git repository outside the workspace, written without the
// git binary. Files go in byte for byte, through no filter. A [Tree] joins the
// store to one worktree:
//
//	tree := &snapshot.Tree{Store: snapshot.Open(dir), Repo: r, Forbidden: isSecret}
//	saved, err := tree.Save(ctx, snapshot.Request{Reason: "rm -r src", Paths: []string{"src"}})
//	restored, err := tree.Restore(ctx, saved.ID, nil)
//
// Whatever is not saved is named in [Snapshot.Skipped]. Of a forbidden path the
// store keeps only a keyed hash. A snapshot that holds files is on disk before Save
// returns, and what a power cut has torn is passed over or written again.
//
// Snapshot N is the commit refs/snapshots/N. Its message is the [Summary], and its
// tree has the [Snapshot] as manifest.json, and each content under its blob id.
// Beside git's files the store has:
//
//	pins/N      an empty file, while N belongs to an open unit
//	history/G/  hard links to the repository's objects
//	key         the secret for the hashes of forbidden paths
//	usage       the store's size in bytes
//	lock, tmp/  the writers' lock, and scratch files
package snapshot

import (
	"io/fs"
	"time"

	"agentrelay/internal/repo"
)

// Version is the version of the stored format.
const Version = 1

// A Tree is one worktree, with the store that holds its snapshots.
type Tree struct {
	Store *Store
	Repo  *repo.Repo
	// Forbidden reports whether a path, relative to the root, is secret.
	Forbidden func(path string) bool
}

// A Summary describes a snapshot without listing its files.
type Summary struct {
	Version int `json:"version"`
	// ID is a number that counts up from 1.
	ID     string    `json:"id"`
	Time   time.Time `json:"time"`
	Root   repo.Path `json:"root"`
	Reason string    `json:"reason"`
	Kind   Kind      `json:"kind,omitempty"`
	// Count and Bytes measure the files that went into the store. Unsaved is the
	// number of files and folders that were skipped.
	Count   int   `json:"count"`
	Bytes   int64 `json:"bytes"`
	Unsaved int   `json:"unsaved"`
	// History names the folder that holds the repository's objects, if they were kept.
	History string `json:"history,omitempty"`
}

// A Kind says what a snapshot is for. It is empty if files were about to be lost.
type Kind string

// The kinds of snapshot that belong to a unit's baseline.
const (
	Start   Kind = "start"
	Interim Kind = "interim"
)

// A Snapshot is the state of some paths at one moment.
type Snapshot struct {
	Summary
	Files []File `json:"files,omitempty"`
	// Staged holds the versions that were only in the index.
	Staged  []File    `json:"staged,omitempty"`
	Skipped []Skipped `json:"skipped,omitempty"`
	// Head is the commit that holds the files that had no changes. Those below
	// Committed are part of the snapshot, unless Files says otherwise.
	Head      string      `json:"head,omitempty"`
	Committed []repo.Path `json:"committed,omitempty"`
	// Branch and Refs are what [Tree.Recover] rebuilds.
	Branch string `json:"branch,omitempty"`
	Refs   []Ref  `json:"refs,omitempty"`
}

// A Ref is a branch, tag or other ref of the owner's repository.
type Ref struct {
	Name string `json:"name"`
	ID   string `json:"id"`
}

// Skipped names a file or folder that can't be restored.
type Skipped struct {
	Path   repo.Path `json:"path"`
	Reason Reason    `json:"reason"`
}

// A Reason says why something was not saved.
type Reason string

// The reasons for skipping.
const (
	Secret     Reason = "a forbid_path"
	TooLarge   Reason = "too large to save"
	NoRoom     Reason = "no room in the snapshot"
	Bulk       Reason = "a large folder of packages or build output"
	Unreadable Reason = "unreadable"
)

// A File is what was at a path. If nothing was, Mode is empty.
type File struct {
	Path repo.Path   `json:"path"`
	Mode repo.Mode   `json:"mode,omitempty"`
	Perm fs.FileMode `json:"perm,omitempty"`
	Size int64       `json:"size,omitempty"`
	// Sum changes when the content does. It is the id of the content as a blob,
	// unless Skip is set or the file is a nested repository.
	Sum  string `json:"sum,omitempty"`
	Skip Reason `json:"skip,omitempty"`
	// Stored is set if the content went into the store.
	Stored bool `json:"stored,omitempty"`
	// Stat, if set, lets a later look skip reading the file.
	Stat string `json:"stat,omitempty"`
}

// Exists reports whether anything was at the path.
func (f File) Exists() bool { return f.Mode != "" }

// Same reports whether two looks at a path saw the same mode and content.
func (f File) Same(other File) bool { return f.Mode == other.Mode && f.Sum == other.Sum }
