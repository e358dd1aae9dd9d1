package keeper

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

const (
	// stage is where the new root is put together. Every Linux has this folder,
	// and nothing beneath it is ever a source.
	stage = "/dev/pts"
	// backstage holds stand-ins and pins, within the new root.
	backstage = "/.agentrelay"
	emptyFile = backstage + "/file"
	emptyDir  = backstage + "/dir"
	pins      = backstage + "/pins"

	locked   = unix.MOUNT_ATTR_NOSUID | unix.MOUNT_ATTR_NODEV
	readOnly = locked | unix.MOUNT_ATTR_RDONLY
	// unlock is no attribute of the kernel's. It makes writable a stand-in from the read-only root.
	unlock = 1 << 63
)

// buildRoot makes the mounts on the stage, and moves into them.
func buildRoot(mounts []Mount, nests bool) error {
	if !nests {
		if err := forbidUserNamespaces(); err != nil {
			return err
		}
	}
	for i, m := range mounts {
		if err := m.apply(strconv.Itoa(i)); err != nil {
			return fmt.Errorf("mounting %s: %w", m.Path, err)
		}
	}
	return inOrder(
		func() error { return bind(stage+emptyDir, stage+pins, readOnly) },
		func() error { return os.Chdir(stage) },
		func() error { return os.NewSyscallError("pivot_root", unix.PivotRoot(".", ".")) },
		func() error { return os.NewSyscallError("umount", unix.Unmount(".", unix.MNT_DETACH)) },
		func() error {
			return os.NewSyscallError("mount_setattr", unix.MountSetattr(unix.AT_FDCWD, "/", 0, &unix.MountAttr{Attr_set: readOnly}))
		},
	)
}

// apply makes one mount on the stage. id names what it keeps backstage.
func (m Mount) apply(id string) error {
	if m.Make {
		if err := m.create(stage); err != nil {
			return err
		}
	}
	var err error
	switch target := stage + m.Path; m.Kind {
	case ReadOnly:
		err = bind(m.Source, target, readOnly)
	case Writable:
		err = bind(m.Source, target, locked)
	case Temp:
		err = mount("tmpfs", target, unix.MS_NOSUID|unix.MS_NODEV, m.TempOptions())
	case Protect:
		err = bind(target, target, readOnly)
	case Cover:
		standIn := stage + backstage + "/" + id
		if err = m.WriteStandIn(standIn); err == nil {
			err = bind(standIn, target, m.coverAttributes())
		}
	case Pin:
		err = pin(m.Path, stage+pins+"/"+id)
	}
	if m.Guards() && m.Kind != Writable && errors.Is(err, unix.ENOENT) {
		return nil // gone since the plan was made
	}
	if m.outOfReach(err) {
		return nil
	}
	return err
}

// pin makes path a mount point in a second, unreachable view of its parent. The
// kernel then refuses to rename it through any view, while files still move in
// and out of it, which they could not if it were a mount of its own.
func pin(path, view string) error {
	return inOrder(
		func() error { return os.Mkdir(view, 0o755) },
		func() error { return bind(filepath.Dir(path), view, readOnly) },
		func() error { return bind(stage+emptyDir, view+"/"+filepath.Base(path), readOnly) },
	)
}

func (m Mount) coverAttributes() uint64 {
	if m.Scratch {
		return locked | unlock
	}
	return readOnly
}

// restore puts a guard back on what the host has put at its path. id is as for apply.
func (m Mount) restore(id string) error {
	info, err := os.Lstat(m.Path)
	switch {
	case err != nil:
		return err
	case m.Kind == Protect:
		return bind(m.Path, m.Path, readOnly)
	case m.Kind != Cover:
		return errors.ErrUnsupported // its source is out of reach by now
	case info.IsDir() == m.Dir:
		return bind(backstage+"/"+id, m.Path, m.coverAttributes())
	case info.IsDir():
		return bind(emptyDir, m.Path, readOnly)
	}
	return bind(emptyFile, m.Path, readOnly)
}

// lost reports whether something stands unguarded at the path of a guard.
func (m Mount) lost() bool {
	var info unix.Statx_t
	return m.Guards() && unix.Statx(unix.AT_FDCWD, m.Path, unix.AT_SYMLINK_NOFOLLOW, unix.STATX_TYPE, &info) == nil &&
		info.Attributes&unix.STATX_ATTR_MOUNT_ROOT == 0
}

// bind shows source, with all that is mounted beneath it, at target. Neither may
// pass through a symlink: a process in another sandbox may be changing the tree.
func bind(source, target string, attributes uint64) error {
	from, err := openPath(source)
	if err != nil {
		return err
	}
	defer unix.Close(from)
	to, err := openPath(target)
	if err != nil {
		return err
	}
	defer unix.Close(to)
	tree, err := unix.OpenTree(from, "", unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_RECURSIVE|unix.AT_EMPTY_PATH)
	if err != nil {
		return os.NewSyscallError("open_tree", err)
	}
	defer unix.Close(tree)
	change := unix.MountAttr{Attr_set: attributes &^ unlock}
	if attributes&unlock != 0 {
		change.Attr_clr = unix.MOUNT_ATTR_RDONLY
	}
	if err := unix.MountSetattr(tree, "", unix.AT_RECURSIVE|unix.AT_EMPTY_PATH, &change); err != nil {
		return os.NewSyscallError("mount_setattr", err)
	}
	return os.NewSyscallError("move_mount", unix.MoveMount(tree, "", to, "", unix.MOVE_MOUNT_F_EMPTY_PATH|unix.MOVE_MOUNT_T_EMPTY_PATH))
}

func openPath(path string) (int, error) {
	fd, err := unix.Openat2(unix.AT_FDCWD, path, &unix.OpenHow{Flags: unix.O_PATH | unix.O_NOFOLLOW | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS})
	return fd, os.NewSyscallError("openat2", err)
}

// Identify returns the identity of the file at a path that passes through no symlink.
func Identify(path string) (FileID, error) {
	fd, err := unix.Open("/", unix.O_PATH|unix.O_CLOEXEC, 0)
	// Step by step, since a container engine's filter may not know openat2.
	for name := range strings.SplitSeq(path[1:], "/") {
		if err != nil {
			break
		}
		parent := fd
		fd, err = unix.Openat(parent, name, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
		_ = unix.Close(parent)
	}
	var info unix.Stat_t
	if err == nil {
		err = errors.Join(unix.Fstat(fd, &info), unix.Close(fd))
	}
	if err != nil {
		return FileID{}, &os.PathError{Op: "finding", Path: path, Err: err}
	}
	return FileID{info.Dev, info.Ino}, nil
}

func mount(fsType, target string, flags uintptr, options string) error {
	return os.NewSyscallError("mount "+fsType, unix.Mount(fsType, target, fsType, flags, options))
}

// awaitUnmount returns a function that waits for a change in the mounts.
func awaitUnmount() func() bool {
	fd, err := unix.Open("/proc/self/mountinfo", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	return func() bool {
		_, _ = unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLPRI}}, 1000) // a needless check does no harm
		return err == nil
	}
}
