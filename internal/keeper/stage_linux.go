package keeper

import (
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// prepareStage makes what every sandbox has. If it fails, the system allows none.
func prepareStage() error {
	_ = os.WriteFile("/proc/self/comm", []byte("agentrelay"), 0) // else ps shows "exe", which it was started as
	return inOrder(
		func() error { return mount("", "/", unix.MS_REC|unix.MS_PRIVATE, "") },
		func() error { return mount("tmpfs", stage, unix.MS_NOSUID|unix.MS_NODEV, "mode=755") },
		func() error { return os.MkdirAll(stage+emptyDir, 0o755) },
		func() error { return os.Mkdir(stage+pins, 0o755) },
		func() error { return os.WriteFile(stage+emptyFile, nil, 0o644) },
		mountProc,
		mountDevices,
		raiseLoopback,
	)
}

func mountProc() error {
	const proc = stage + "/proc"
	if err := os.Mkdir(proc, 0o755); err != nil {
		return err
	}
	if err := mount("proc", proc, unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, ""); err != nil {
		return err
	}
	// A forwarded host port may be a low one. Without this, only that fails.
	_ = os.WriteFile(proc+"/sys/net/ipv4/ip_unprivileged_port_start", []byte("0"), 0)
	if !OwnsKernel(proc) {
		return nil
	}
	if err := forbidUserNamespaces(); err != nil {
		return err
	}
	for _, name := range []string{"sys", "sysrq-trigger", "irq", "bus", "fs", "acpi", "scsi", "dynamic_debug", "mtrr"} {
		if err := bind(proc+"/"+name, proc+"/"+name, readOnly); err != nil && !errors.Is(err, unix.ENOENT) {
			return err
		}
	}
	return nil
}

// OwnsKernel reports whether this user is the machine's root, given a /proc. Root
// needs no capability to change the kernel's settings, there or through a file system
// mounted in a user namespace of its own, so its sandboxes can make none.
func OwnsKernel(proc string) bool {
	var settings unix.Stat_t
	return os.Getuid() == 0 && (unix.Stat(proc+"/sys/kernel", &settings) != nil || settings.Uid == 0)
}

// forbidUserNamespaces holds within this sandbox alone.
func forbidUserNamespaces() error {
	const limit = stage + "/proc/sys/user/max_user_namespaces"
	if now, _ := os.ReadFile(limit); string(now) == "0\n" {
		return nil // and perhaps read-only by now
	}
	return os.WriteFile(limit, []byte("0"), 0)
}

func mountDevices() error {
	for _, m := range []Mount{
		{Path: "/dev/pts", Dir: true},
		{Path: "/dev/shm", Dir: true},
		{Path: "/dev/ptmx", Kind: Link, Source: "pts/ptmx"},
		{Path: "/dev/fd", Kind: Link, Source: "/proc/self/fd"},
		{Path: "/dev/stdin", Kind: Link, Source: "/proc/self/fd/0"},
		{Path: "/dev/stdout", Kind: Link, Source: "/proc/self/fd/1"},
		{Path: "/dev/stderr", Kind: Link, Source: "/proc/self/fd/2"},
	} {
		if err := m.create(stage); err != nil {
			return err
		}
	}
	for _, device := range []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty"} {
		if err := os.WriteFile(stage+device, nil, 0o600); err != nil {
			return err
		}
		// Read-only keeps the node's owner and mode, and lets data through.
		if err := bind(device, stage+device, unix.MOUNT_ATTR_NOSUID|unix.MOUNT_ATTR_RDONLY); err != nil {
			return fmt.Errorf("mounting %s: %w", device, err)
		}
	}
	if err := mount("tmpfs", stage+"/dev/shm", unix.MS_NOSUID|unix.MS_NODEV, ""); err != nil {
		return err
	}
	return mount("devpts", stage+"/dev/pts", unix.MS_NOSUID|unix.MS_NOEXEC, "newinstance,ptmxmode=666,mode=620")
}

// raiseLoopback switches on the one network interface of a new namespace.
func raiseLoopback() error {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return os.NewSyscallError("socket", err)
	}
	defer unix.Close(fd)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING)
	return os.NewSyscallError("raising loopback", unix.IoctlIfreq(fd, unix.SIOCSIFFLAGS, request))
}
