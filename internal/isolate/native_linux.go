package isolate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"syscall"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"agentrelay/internal/config"
	"agentrelay/internal/keeper"
	"agentrelay/internal/trust"
)

// startNative works out the view while a keeper starts in new namespaces.
func (s *Spec) startNative(ctx context.Context, box *Sandbox) error {
	spare := s.Spare
	if spare == nil || spare.taken {
		spare = NewSpare(s.Trusted, config.ModeNative)
	}
	plan, planErr := box.plan(ctx, s, keeper.Namespaces)
	err := spare.starting.Wait()
	box.Client, spare.taken = spare.keeper, true
	for _, refusal := range []error{unix.EPERM, unix.EACCES, unix.ENOSPC, unix.EINVAL, unix.ENOSYS, unix.EUSERS, unix.EROFS} {
		if errors.Is(err, refusal) {
			return fmt.Errorf("%w (making user namespaces: %w)", keeper.ErrUnsupported, refusal)
		}
	}
	if err = cmp.Or(err, planErr); err != nil {
		return err
	}
	plan.Nests = s.Profile.Nests || s.Trusted.Config.Isolation.Nested
	return box.prepare(s, plan)
}

// A Spare is a keeper in new namespaces, started before it is needed. One that is
// never used ends with this process.
type Spare struct {
	starting errgroup.Group
	keeper   *keeper.Client
	taken    bool
}

// NewSpare starts a spare in the background, if a run that asks for mode could use one.
func NewSpare(trusted *trust.Record, mode config.Mode) *Spare {
	if mode = cmp.Or(mode, trusted.Config.Isolation.Mode); mode != config.ModeAuto && mode != config.ModeNative {
		return nil
	}
	spare := &Spare{}
	spare.starting.Go(func() (err error) {
		spare.keeper, err = keeper.Spawn(trusted.State.Program(), namespaces())
		return err
	})
	return spare
}

// namespaces keeps the owner's ids, and lends the keeper the capabilities to mount,
// to raise loopback, to forbid further user namespaces, and to give all of them up.
func namespaces() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{
		Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWNET | unix.CLONE_NEWIPC,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: os.Getuid(), HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: os.Getgid(), HostID: os.Getgid(), Size: 1}},
		AmbientCaps: []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN, unix.CAP_SYS_RESOURCE, unix.CAP_SETPCAP},
		Setsid:      true,
	}
}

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
