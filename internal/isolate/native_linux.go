package isolate

import (
	"context"
	"errors"
	"fmt"
	"os"
	"syscall"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"agentrelay/internal/keeper"
)

// startNative starts a keeper in new namespaces, and works out the view meanwhile.
func (s *Spec) startNative(ctx context.Context, box *Sandbox) error {
	var spawning errgroup.Group
	spawning.Go(func() (err error) {
		box.Client, err = keeper.Spawn(s.Trusted.State.Program(), namespaces())
		for _, refusal := range []error{unix.EPERM, unix.EACCES, unix.ENOSPC, unix.EINVAL, unix.ENOSYS, unix.EUSERS, unix.EROFS} {
			if errors.Is(err, refusal) {
				return fmt.Errorf("%w (making user namespaces: %w)", keeper.ErrUnsupported, refusal)
			}
		}
		return err
	})
	plan, err := box.plan(ctx, s, keeper.Namespaces)
	if spawnErr := spawning.Wait(); spawnErr != nil {
		return spawnErr
	} else if err != nil {
		return err
	}
	return box.prepare(s, plan)
}

// namespaces keeps the owner's ids, and lends the keeper the capabilities to mount,
// to raise loopback, and to give all of them up.
func namespaces() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{
		Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWNET | unix.CLONE_NEWIPC,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: os.Getuid(), HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: os.Getgid(), HostID: os.Getgid(), Size: 1}},
		AmbientCaps: []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN, unix.CAP_SETPCAP},
		Setsid:      true,
	}
}
