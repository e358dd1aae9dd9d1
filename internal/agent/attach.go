package agent

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"
)

// An Attachment is how to start an agent with our hook, for one run. None of the
// owner's files has been changed. Close it when the agent has ended.
type Attachment struct {
	Argv []string
	// Env holds NAME=VALUE entries to add.
	Env []string
	// Obstacles says what will keep the hook from firing, as far as is known.
	Obstacles []string

	held []heldFile
}

// An attaching is an attachment in the making.
type attaching struct {
	Attachment
	Hook
	Owner
	Site
	args arguments
	err  error
}

// A Site is the run that an agent is to start in.
type Site struct {
	// Tree is the root of the worktree, and Main that of the repository's main one.
	Tree, Main string
	// Folder is for the files that attaching takes. The agent must be able to read it.
	Folder string
	// Confined is set if the agent may run in a sandbox.
	Confined bool
	// Confirm asks the owner a question. It is nil if nobody is there.
	Confirm func(question string) bool
}

// Attach readies the hook for the command. shim is the path of the shim binary.
func (c *Command) Attach(o Owner, shim string, site Site) (*Attachment, error) {
	o.Env = slices.Concat(o.Env, c.program)
	a := &attaching{Hook: Hook{Profile: c.Profile, Shim: shim}, Owner: o, Site: site, args: c.args}
	if c.attach(a); a.err != nil {
		a.Close()
		return nil, fmt.Errorf("attaching the hook to %s: %w", c.Title, a.err)
	}
	a.Argv = slices.Concat(c.program, a.args)
	return &a.Attachment, nil
}

func (a *attaching) fail(err error) { a.err = errors.Join(a.err, err) }

func (a *attaching) setenv(name, value string) {
	a.Attachment.Env = append(a.Attachment.Env, name+"="+value)
}

func (a *attaching) obstructed(by ...string) {
	a.Obstacles = append(a.Obstacles, by...)
}

// write puts a file in the run's folder, and returns its path.
func (a *attaching) write(name, text string) string {
	path := filepath.Join(a.Folder, name)
	a.fail(os.MkdirAll(filepath.Dir(path), 0o700))
	a.fail(os.WriteFile(path, []byte(text), 0o600))
	return path
}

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

// Close takes away what no other run needs.
func (a *Attachment) Close() {
	for _, file := range a.held {
		neighbours, _ := os.ReadDir(file.top)
		if last, _ := file.lock.TryLock(); last && (file.ours || len(neighbours) == 1) && isAt(file.lock, file.lock.Path()) {
			// Removing a folder fails, rightly, if anything is left in it.
			for path := file.lock.Path(); os.Remove(path) == nil && path != file.top; {
				path = filepath.Dir(path)
			}
		}
		_ = file.lock.Close()
	}
	a.held = nil
}
