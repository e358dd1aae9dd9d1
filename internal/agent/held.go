package agent

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"
)

// A heldFile is one that has to be among the agent's own while runs need it. Each
// holds a shared lock on it, and the last takes it away. One that a crash leaves
// behind does nothing, and goes with the next run.
type heldFile struct {
	lock *flock.Flock
	// top is the outermost folder to remove with it, if that is left empty.
	top string
	// ours is set if all of top is ours. Otherwise the file goes only if it is alone there.
	ours bool
}

// hold puts a held file at name in the folder top. If a file with other text is
// there, it is the owner's, unless all of top is ours.
func (a *attaching) hold(top, name, text string, ours bool) {
	path := filepath.Join(top, name)
	for range 100 { // the last holder may be taking it away just now
		if _, err := os.Lstat(path); err == nil && read(path) != text && !ours {
			return
		} else if read(path) != text {
			if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), renameio.WriteFile(path, []byte(text), 0o644)); errors.Is(err, os.ErrNotExist) {
				continue
			} else if err != nil {
				a.fail(err)
				return
			}
		}
		lock := flock.New(path, flock.SetFlag(os.O_RDONLY))
		if lock.RLock() == nil && isAt(lock, path) {
			a.held = append(a.held, heldFile{lock, top, ours})
			return
		}
		_ = lock.Close()
	}
	a.fail(fmt.Errorf("%s can't be locked", path))
}

func isAt(lock *flock.Flock, path string) bool {
	locked, err := lock.Stat()
	there, _ := os.Stat(path)
	return err == nil && os.SameFile(locked, there)
}

// release takes the file away, unless another run needs it.
func (f heldFile) release() {
	defer f.lock.Close()
	neighbours, _ := os.ReadDir(f.top)
	if last, _ := f.lock.TryLock(); last && (f.ours || len(neighbours) == 1) && isAt(f.lock, f.lock.Path()) {
		// Removing a folder fails, rightly, if anything is left in it.
		for path := f.lock.Path(); os.Remove(path) == nil && path != f.top; {
			path = filepath.Dir(path)
		}
	}
}
