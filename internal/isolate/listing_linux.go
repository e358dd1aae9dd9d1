package isolate

import (
	"io/fs"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"
)

func stampOf(info fs.FileInfo) folderStamp {
	stat := info.Sys().(*syscall.Stat_t)
	return folderStamp{stat.Dev, stat.Ino, stat.Ctim.Nano()}
}

// keepsStamps reports whether dir is on a file system that is known to stamp a
// folder at each change. A network's or a virtual machine's shared one may not.
func keepsStamps(dir string) bool {
	var system unix.Statfs_t
	return unix.Statfs(dir, &system) == nil &&
		slices.Contains([]int64{unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.TMPFS_MAGIC}, system.Type)
}
