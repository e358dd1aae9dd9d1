package isolate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"syscall"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"agentrelay/internal/config"
	"agentrelay/internal/keeper"
)

// startNative works out the view while a keeper starts in new namespaces.
func (s *Spec) startNative(ctx context.Context, box *Sandbox) error {
	spare := s.Spare
	if spare == nil || spare.taken {
		spare = NewSpare(config.ModeNative)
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
	box.Report.NoNesting = plan.Nests && keeper.OwnsKernel("/proc")
	return box.prepare(s, plan)
}

// A Spare is a keeper in new namespaces, started before anything is known of the
// workspace. One that no sandbox gets ends with this process.
type Spare struct {
	starting errgroup.Group
	keeper   *keeper.Client
	taken    bool
}

// NewSpare starts a spare in the background, if a run that asks for mode could use one.
func NewSpare(mode config.Mode) *Spare {
	if mode == config.ModeDocker || mode == config.ModeOff {
		return nil
	}
	spare := &Spare{}
	spare.starting.Go(func() (err error) {
		spare.keeper, err = keeper.Spawn("/proc/self/exe", namespaces())
		return err
	})
	return spare
}

// discard ends the spare, unless a sandbox has taken it. It may be nil.
func (s *Spare) discard() {
	if s != nil && !s.taken && s.starting.Wait() == nil {
		s.taken = true
		s.keeper.Close()
	}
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
