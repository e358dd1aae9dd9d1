package isolate

import (
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"agentrelay/internal/keeper"
	"agentrelay/internal/realpath"
	"agentrelay/internal/wire"
)

// controlDir is where a container finds its supervisor's socket.
const controlDir = "/.agentrelay"

// startDocker has a container made whose first process is a keeper. The keeper
// calls back, and gets its command, environment and streams over that socket, so
// the engine sees none of them.
func (s *Spec) startDocker(ctx context.Context, box *Sandbox) error {
	if runtime.GOOS != "linux" {
		return fmt.Errorf("%w (it needs Linux)", keeper.ErrUnsupported)
	}
	plan, err := box.plan(ctx, s, keeper.Container)
	if err != nil {
		return err
	}
	box.Report.NoNesting = s.Profile.Nests || s.Trusted.Config.Isolation.Nested
	container, err := s.container(box.view, plan)
	if err != nil {
		return err
	}
	listener, err := listen(s.scratch("control"))
	if err != nil {
		return err
	}
	defer listener.Close()
	if err := s.Create(ctx, container); err != nil {
		return err
	}
	fd, err := acceptKeeper(ctx, listener)
	if err != nil {
		return fmt.Errorf("the container started, but its keeper never called back; the engine must run on this machine: %w", err)
	}
	_ = listener.Close() // before anything else in the container can call
	box.Client = keeper.Attach(fd)
	return box.prepare(s, plan)
}

func listen(dir string) (listener *net.UnixListener, err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	err = wire.Reach(dir+"/sock", func(name string) error {
		if listener, err = net.ListenUnix("unix", &net.UnixAddr{Name: name}); err == nil {
			listener.SetUnlinkOnClose(false)
		}
		return err
	})
	return listener, err
}

// acceptKeeper returns the first connection as a blocking descriptor.
func acceptKeeper(ctx context.Context, listener *net.UnixListener) (int, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	conn, err := listener.AcceptUnix()
	if err != nil {
		return -1, err
	}
	defer conn.Close()
	file, err := conn.File()
	if err != nil {
		return -1, err
	}
	defer file.Close()
	fd, err := unix.FcntlInt(file.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	return fd, errors.Join(err, unix.SetNonblock(fd, false))
}

// container translates a plan, and leaves in it only what is still the keeper's to do.
func (s *Spec) container(v *view, plan *keeper.Plan) (Container, error) {
	c := Container{Run: s.Run.ID, Keeper: realpath.Resolve(s.Trusted.State.Program()), Engine: engineVariables(s.Env)}
	c.bind(s.scratch("control"), controlDir, false)
	mounts := slices.DeleteFunc(slices.Clone(plan.Mounts), func(m keeper.Mount) bool { return m.Path == "/sys" })
	plan.Mounts = nil
	for _, dir := range tempsFor(v, mounts) {
		c.Temps = append(c.Temps, dir+":exec,nosuid,nodev,"+keeper.Mount{Path: dir}.TempOptions())
	}
	for i, m := range mounts {
		source := cmp.Or(m.Source, m.Path)
		switch {
		case m.Kind == keeper.Temp:
		case m.Kind == keeper.Link && filepath.Dir(m.Path) == "/":
			c.Links = append(c.Links, Link{m.Path, m.Source})
			continue
		case m.Kind == keeper.Link || m.Kind == keeper.File:
		case m.Kind == keeper.Protect && m.Source != "": // the engine would follow a symlink
			v.placeholders.links = append(v.placeholders.links, m)
			continue
		case m.Kind == keeper.Cover:
			source = s.scratch("cover-" + strconv.Itoa(i))
			if err := m.WriteStandIn(source); err != nil {
				return c, err
			}
			fallthrough
		default:
			var err error
			if m.Expected, err = keeper.Identify(source); err != nil {
				return c, err
			}
			c.bind(source, m.Path, m.Kind == keeper.Writable || m.Kind == keeper.Pin || m.Scratch)
		}
		plan.Mounts = append(plan.Mounts, m)
	}
	// Before version 25, an engine leaves writable what is mounted beneath a read-only bind.
	for _, path := range hostMountPoints() {
		if m := v.at(path); m.Path != path && m.Path != "/sys" && v.visible(path) && m.Kind != keeper.Writable {
			c.bind(path, path, false)
		}
	}
	return c, nil
}

func hostMountPoints() []string {
	var paths []string
	table, _ := os.ReadFile("/proc/self/mounts") // without /proc nothing gets this far
	unescape := strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`)
	for line := range strings.Lines(string(table)) {
		if fields := strings.Fields(line); len(fields) > 3 && strings.HasPrefix(fields[3], "rw") {
			paths = append(paths, unescape.Replace(fields[1]))
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// tempsFor lists the folders that must be a tmpfs of the owner's: each Temp, and
// each folder in one that the engine would otherwise create, as root, on the way
// to a mount. The root is read-only, so a link or file deep in it needs one too.
func tempsFor(v *view, mounts []keeper.Mount) []string {
	var dirs []string
	for _, m := range mounts {
		if m.Kind == keeper.Temp {
			dirs = append(dirs, m.Path)
		}
		inRoot, isMount := v.at(filepath.Dir(m.Path)).Path == "/", m.Kind != keeper.Link && m.Kind != keeper.File
		for dir := filepath.Dir(m.Path); m.Make && inRoot != isMount && v.at(dir).Path != dir; dir = filepath.Dir(dir) {
			dirs = append(dirs, dir)
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

func (c *Container) bind(source, target string, writable bool) {
	fields := []string{"type=bind", "source=" + source, "target=" + target}
	if !writable {
		fields = append(fields, "readonly")
	}
	var line strings.Builder
	_ = csv.NewWriter(&line).WriteAll([][]string{fields}) // a Builder does not fail
	c.Binds = append(c.Binds, strings.TrimSuffix(line.String(), "\n"))
}
