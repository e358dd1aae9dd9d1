package daemon

import (
	"context"
	"os"

	"golang.org/x/sys/unix"
)

// watch returns a function that sleeps until one of the files may have changed. It
// returns false once ctx ends.
func watch(ctx context.Context, paths []string) (changed func() bool) {
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return poll(ctx) // the user's watches are used up
	}
	events := os.NewFile(uintptr(fd), "inotify")
	context.AfterFunc(ctx, func() { _ = events.Close() })
	for _, path := range paths {
		// Deleting a file that is still open shows only as a change in its count of links.
		mask := uint32(unix.IN_ATTRIB | unix.IN_MODIFY | unix.IN_MOVE_SELF | unix.IN_DELETE_SELF)
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			mask = unix.IN_MOVE_SELF
		}
		if _, err := unix.InotifyAddWatch(fd, path, mask); err != nil {
			return poll(ctx)
		}
	}
	return func() bool {
		_, err := events.Read(make([]byte, 512))
		return err == nil
	}
}
