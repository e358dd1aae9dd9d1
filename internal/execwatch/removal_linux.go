package execwatch

import (
	"errors"
	"path"
	"strings"

	"golang.org/x/sys/unix"
)

// An operand is a path in the caller's memory, and the descriptor that it starts from.
type operand struct {
	from    int
	address uint64
}

// operands returns the paths and the flags of a call that removes or renames.
func operands(c call, args [6]uint64) ([]operand, uint32) {
	plain := func(i int) operand { return operand{unix.AT_FDCWD, args[i]} }
	at := func(i int) operand { return operand{int(int32(args[i])), args[i+1]} }
	switch c {
	case unlink:
		return []operand{plain(0)}, 0
	case rmdir:
		return []operand{plain(0)}, unix.AT_REMOVEDIR
	case unlinkat:
		return []operand{at(0)}, uint32(args[2])
	case rename:
		return []operand{plain(0), plain(1)}, 0
	case renameat:
		return []operand{at(0), at(2)}, 0
	default:
		return []operand{at(0), at(2)}, uint32(args[4])
	}
}

// removeFor has a removal made in its caller's stead, and returns how that ended.
func (s *server) removeFor(n *notification, c call, memory *memory) unix.Errno {
	paths, flags := operands(c, n.args)
	r, folders := Removal{Flags: flags}, []int(nil)
	for _, p := range paths {
		text, err := memory.string(p.address)
		if err != nil {
			return errnoOf(err)
		} else if len(text) >= unix.PathMax {
			return unix.ENAMETOOLONG
		}
		dir, _ := path.Split(strings.TrimRight(text, "/"))
		folder, err := n.process().openFolder(p.from, dir)
		if err != nil {
			return errnoOf(err)
		}
		defer unix.Close(folder)
		r.Names, folders = append(r.Names, text[len(dir):]), append(folders, folder)
	}
	if !s.waits(n) {
		return unix.EPERM
	}
	return s.remove(r, folders)
}

// Do makes the call, given the open folder of each name.
func (r Removal) Do(folders []int) unix.Errno {
	// The caller's own mounts hold too, as they would have.
	for i, name := range r.Names {
		var info unix.Statx_t
		err := unix.Statx(folders[i], strings.TrimRight(name, "/"), unix.AT_SYMLINK_NOFOLLOW, unix.STATX_TYPE, &info)
		if err == nil && info.Attributes&unix.STATX_ATTR_MOUNT_ROOT != 0 {
			return unix.EBUSY
		}
	}
	if len(r.Names) == 1 {
		return errnoOf(unix.Unlinkat(folders[0], r.Names[0], int(r.Flags)))
	}
	return errnoOf(unix.Renameat2(folders[0], r.Names[0], folders[1], r.Names[1], uint(r.Flags)))
}

func errnoOf(err error) unix.Errno {
	if errno, ok := errors.AsType[unix.Errno](err); ok || err == nil {
		return errno
	}
	return unix.EPERM
}
