package keeper

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// A Mount puts one thing at one path.
type Mount struct {
	Kind Kind
	Path string
	// Source is the host's path, or the target of a Link or of a protected symlink.
	Source string
	// Dir tells a folder from a file.
	Dir bool
	// Make is set when Path lies in a private folder, where it must be created.
	Make bool
	// Expected, if set, is the file that a container engine must have put at Path.
	Expected FileID
	// Text is the content of a File or a Cover, or of the .gitignore in a Cover's folder.
	Text string
	// Modified, if set, is the time that the Text was written, in nanoseconds.
	Modified int64
	// Scratch makes a Cover writable. What is written there is thrown away.
	Scratch bool
	// Names are the empty files, and with a final slash the folders, in a Cover.
	Names []string
}

// A FileID tells a file from every other on the machine.
type FileID struct{ Device, Inode uint64 }

// Kind says what a Mount puts at its path.
type Kind int

// The kinds of Mount.
const (
	// ReadOnly and Writable show the host's Source.
	ReadOnly Kind = iota
	Writable
	// Temp is an empty folder that lasts as long as the sandbox.
	Temp
	// Link and File are made in a Temp, or in the root.
	Link
	File
	// Protect makes read-only what is there already.
	Protect
	// Cover puts a read-only stand-in over what is there.
	Cover
	// Pin keeps a folder from being renamed or removed.
	Pin
)

// Guards reports whether m is lost when the host replaces what is at its path.
func (m Mount) Guards() bool {
	return !m.Make && (m.Kind == Protect || m.Kind == Cover || m.Kind == Writable && m.Source != m.Path)
}

// WriteStandIn creates, at path, what a Cover shows.
func (m Mount) WriteStandIn(path string) error {
	if !m.Dir {
		return m.write(path)
	}
	err := os.Mkdir(path, 0o755)
	if err == nil && m.Text != "" {
		err = m.write(path + "/.gitignore")
	}
	for _, name := range m.Names {
		if err != nil {
			break
		}
		if strings.HasSuffix(name, "/") {
			err = os.Mkdir(filepath.Join(path, name), 0o755)
		} else {
			err = os.WriteFile(filepath.Join(path, name), nil, 0o644)
		}
	}
	return err
}

// create makes a Link, a File or a mount point beneath root.
func (m Mount) create(root string) error {
	path := root + m.Path
	if m.Dir {
		return os.MkdirAll(path, 0o755)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	if m.Kind == Link {
		return os.Symlink(m.Source, path)
	}
	return m.write(path)
}

func (m Mount) write(path string) error {
	if err := os.WriteFile(path, []byte(m.Text), 0o600); err != nil || m.Modified == 0 {
		return err
	}
	return os.Chtimes(path, time.Time{}, time.Unix(0, m.Modified))
}

// TempOptions returns the tmpfs options of a Temp.
func (m Mount) TempOptions() string {
	if filepath.Base(m.Path) == "tmp" {
		return "mode=1777"
	}
	return "mode=700"
}

// furnish makes the links and files that a container engine can't. An engine follows
// symlinks, so it also checks that nobody has swapped one in for a mount's source.
func (p *Plan) furnish() error {
	for _, m := range p.Mounts {
		if m.Kind == Link || m.Kind == File {
			if err := m.create(""); err != nil {
				return err
			}
		} else if id, err := Identify(m.Path); m.Expected != (FileID{}) && (err != nil || id != m.Expected) && !m.outOfReach(err) {
			return fmt.Errorf("%s changed while the container was starting; try again", m.Path)
		}
	}
	return nil
}

// outOfReach reports whether err says that m has nothing to guard: its path is in
// another user's folder, which the sandbox can neither enter nor open up. Root finds
// secrets and sockets there when it makes the plan.
func (m Mount) outOfReach(err error) bool {
	if m.Kind != Cover && m.Kind != Pin || !errors.Is(err, fs.ErrPermission) {
		return false
	}
	dir := m.Path
	info, err := os.Lstat(dir)
	for errors.Is(err, fs.ErrPermission) && dir != "/" {
		dir = filepath.Dir(dir)
		info, err = os.Lstat(dir)
	}
	return err == nil && dir != m.Path && int(info.Sys().(*syscall.Stat_t).Uid) != os.Getuid()
}

// discarded lists the first files that the command has left in its throwaway home.
// Those in dot folders are the tools' own business.
func (p *Plan) discarded() []string {
	const most = 20
	var files []string
	if p.Home == "" {
		return nil
	}
	_ = filepath.WalkDir(p.Home, func(path string, entry fs.DirEntry, err error) error {
		mounted := slices.ContainsFunc(p.Mounts, func(m Mount) bool { return m.Path == path && m.Kind != Temp })
		switch {
		case err != nil || len(files) == most:
			return fs.SkipAll
		case mounted || strings.HasPrefix(path, p.Home+"/."):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case !entry.IsDir():
			files = append(files, path)
		}
		return nil
	})
	return files
}
