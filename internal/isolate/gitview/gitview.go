// Package gitview gives a confined process git folders that it can use freely,
// and from which nothing that runs a program reaches the owner's.
//
// Git replaces its files by renaming, so a mount can't guard them one by one: it
// would break "git branch -m", and fall off when the owner runs "git config".
// Instead a private folder is mounted over each git folder, and its entries are:
//
//   - shared, by a mount: objects, refs, logs and the like. A commit is on the
//     host as soon as it is made.
//   - read-only, by a mount: hooks, and what tells the branches of worktrees out of reach.
//   - mirrored, by [View.Sync], both ways and under git's own locks: HEAD, the
//     index, packed-refs, the state of a merge or rebase.
//   - filtered: the config goes in without credentials, and only settings known
//     to be inert come out. Reflogs that quote a password are mirrored without it.
//   - private: all else.
//
// Git may be half-way through a change whenever the mirror looks. So the mirror
// writes to a side only to carry over a change from the other, and never corrects
// one. Neither git then meets a file or a lock that it could not meet in a folder
// that both used.
package gitview

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"time"

	"agentrelay/internal/isolate/settings"
	"agentrelay/internal/keeper"
	"agentrelay/internal/repo"
)

// A View is the private git folders of one sandbox. After the last [View.Add],
// it is safe for concurrent use.
type View struct {
	repo    *repo.Repo
	scratch string
	// masked holds, by git folder, the tracked files that read as empty.
	masked map[string]mask

	mu sync.Mutex
	// folders holds those given to Add. The first is the repository's own.
	folders []*folder
	mounts  []keeper.Mount
	// temps counts the names given out in scratch.
	temps int
}

// A mask is tracked files, relative to their repository, that git must not compare.
type mask struct {
	repo  *repo.Repo
	paths []string
}

// New returns an empty view for the tree of r, which keeps its files in scratch.
func New(r *repo.Repo, scratch string) *View {
	return &View{repo: r, scratch: scratch, masked: map[string]mask{}}
}

// Mask makes git inside see no change in tracked files of r, whatever they hold.
// The owner's index is not affected. Call it before [View.Add].
func (v *View) Mask(r *repo.Repo, paths []string) {
	v.masked[r.GitDir] = mask{r, paths}
}

// Add makes a private folder for the git folder at dir, and for those of its
// worktrees and submodules.
func (v *View) Add(dir string) error {
	private := v.temp()
	if err := os.MkdirAll(private, 0o700); err != nil {
		return err
	}
	host, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	inside, err := os.OpenRoot(private)
	if err != nil {
		return errors.Join(err, host.Close())
	}
	v.mounts = append(v.mounts, keeper.Mount{Kind: keeper.Writable, Path: dir, Source: private, Dir: true})
	f := v.newFolder(side{host}, side{inside})
	v.folders = append(v.folders, f)
	// From a linked worktree, the main tree's HEAD and index are the owner's.
	f.foreign = dir == v.repo.CommonDir && dir != v.repo.GitDir
	return v.open(f, true)
}

// Mounts returns the mounts that put the view in place.
func (v *View) Mounts() []keeper.Mount { return v.mounts }

// Show makes an entry at the top of the repository's git folder readable, which
// would otherwise not be there: an included config, or a folder of hooks.
func (v *View) Show(name string) error {
	f := v.folders[0]
	info, err := f.host.Lstat(name)
	if err != nil || f.inside.stamp(name).exists() || f.mirrors(name) {
		return nil //nolint:nilerr // git passes over what is missing
	}
	if info.IsDir() {
		return v.mount(f, keeper.ReadOnly, name, f.host.path(name))
	}
	text, err := f.host.read(name)
	if err == nil {
		_, err = f.inside.replace(name, stamp{}, version{stamp: stampOf(info)}.with([]byte(settings.WithoutCredentials(string(text)))))
	}
	return err
}

// Sync brings both sides up to date. What git has locked waits for the next call.
func (v *View) Sync() { _ = v.sync(false) } // Close reports a failure that lasts

// SyncChanged is a [View.Sync] that costs next to nothing when nothing has
// changed. It misses a change made within a tick of the file system's clock.
func (v *View) SyncChanged() { _ = v.sync(true) }

func (v *View) sync(onlyChanged bool) error {
	v.mu.Lock()
	defer v.mu.Unlock()
	var errs []error
	for f := range walk(slices.DeleteFunc(slices.Clone(v.folders), (*folder).wiped)...) {
		if f.touched() || !onlyChanged {
			errs = append(errs, f.bury(), f.adopt(), f.sync())
		}
	}
	return errors.Join(errs...)
}

// Close syncs for the last time, waiting a while for the owner's git to let go
// of its locks. It returns the settings that stayed inside.
func (v *View) Close(ctx context.Context) (withheld []string, err error) {
	const patience, pause = 100, 30 * time.Millisecond
	for f := range walk(v.folders...) {
		f.closing = true
	}
	err = v.sync(false)
	for try := 0; errors.Is(err, errBusy) && try < patience && ctx.Err() == nil; try++ {
		time.Sleep(pause)
		err = v.sync(false)
	}
	for f := range walk(v.folders...) {
		for _, setting := range f.withheld {
			withheld = append(withheld, setting.Key)
		}
		f.close()
	}
	if err != nil {
		err = fmt.Errorf("bringing git's state out of the sandbox: %w", err)
	}
	slices.Sort(withheld)
	return slices.Compact(withheld), err
}

// temp names a file in the scratch folder, out of the sandbox's reach.
func (v *View) temp() string {
	v.temps++
	return filepath.Join(v.scratch, strconv.Itoa(v.temps))
}
