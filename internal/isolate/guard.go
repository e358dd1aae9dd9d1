package isolate

import (
	"os"
	"strings"
	"syscall"

	"agentrelay/internal/keeper"
)

// maxGuards bounds the mounts on single files. Up to fewGuards are checked at each exec.
const maxGuards, fewGuards = 5000, 32

// A guard is a mount that falls off if the host replaces the file beneath it.
type guard struct {
	keeper.Mount
	was identity
	// missing is set if nothing was at its path at the last round.
	missing bool
}

// An identity changes when a file is replaced, even if its inode is used again.
type identity struct {
	inode    uint64
	modified int64
}

func identify(path string) identity {
	info, err := os.Lstat(path)
	if err != nil {
		return identity{}
	}
	id := identity{inode: info.Sys().(*syscall.Stat_t).Ino}
	if !info.IsDir() {
		id.modified = info.ModTime().UnixNano()
	}
	return id
}

// Catchup brings the sandbox and the host up to date with each other: git's state
// on both sides, and the guards on files that the owner has replaced. Call it
// before each exec, and thoroughly before git and a few times a second.
func (b *Sandbox) Catchup(thorough bool) {
	if b.view == nil {
		return
	}
	b.tending.Lock()
	defer b.tending.Unlock()
	if b.closed {
		return
	}
	if thorough {
		b.view.git.Sync()
	} else {
		b.view.git.SyncChanged()
	}
	replaced := false
	for i := range b.guards {
		// What an owner's editor replaces is a file of their own.
		if g := &b.guards[i]; thorough || !g.Dir && !strings.HasPrefix(g.Path, "/etc/") && len(b.guards) <= fewGuards {
			now := identify(g.Path)
			replaced, g.was = replaced || now != g.was, now
		}
	}
	if replaced {
		b.Recheck()
	}
}

// Tend is the [Sandbox.Catchup] for a timer. It also fills the place of a protected
// file that the owner has removed, once that is clearly not an editor's save.
func (b *Sandbox) Tend() {
	b.tending.Lock()
	for i := range b.guards {
		g := &b.guards[i]
		missing := g.was == identity{} && (g.Kind == keeper.Protect || g.Kind == keeper.Cover && g.Text != "")
		if missing && g.missing && !b.closed {
			_, _ = b.view.placeholders.hold(g.Path, g.Dir, b.view.inTree(g.Path)) // tried again next round
		}
		g.missing = missing
	}
	b.tending.Unlock()
	b.Catchup(true)
}
