package isolate

import (
	"archive/tar"
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"agentrelay/internal/keeper"
	"agentrelay/internal/shim"
	"agentrelay/internal/trust"
)

// A Container is what a supervisor asks the daemon to start. The restrictions are
// not part of it: every container has them all.
type Container struct {
	Run string `json:"run"`
	// Keeper is the path of the agentrelay binary, on the host and inside.
	Keeper string `json:"keeper"`
	// Binds and Temps are the values of docker's --mount and --tmpfs.
	Binds []string `json:"binds"`
	Temps []string `json:"temps"`
	// Links are all that is in the image, unless the config names one.
	Links []Link `json:"links"`
	// Engine holds the variables that choose a Docker engine.
	Engine []string `json:"engine"`
}

// A Link is a symlink at the top of a container's root.
type Link struct {
	Path   string `json:"path"`
	Target string `json:"target"`
}

// maxProcesses stops a fork bomb, and no build.
const maxProcesses = 8192

func engineVariables(env []string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return name != "DOCKER_HOST" && name != "DOCKER_CONTEXT" && name != "DOCKER_CONFIG"
	})
}

// An engine is the docker CLI, aimed at one Docker engine.
type engine struct {
	trusted *trust.Record
	env     []string
}

// engineRecord is kept in a run's folder from before its container exists.
type engineRecord struct {
	Version int      `json:"version"`
	Engine  []string `json:"engine"`
}

func engineRecordPath(trusted *trust.Record, runID string) string {
	return trusted.State.Run(runID) + "/container.json"
}

func containerName(runID string) string { return "agentrelay-" + runID }

// NoEngine is the error when there is no Docker engine to ask. It says why.
type NoEngine string

func (e NoEngine) Error() string { return string(e) }

// Unwrap returns [keeper.ErrUnsupported].
func (NoEngine) Unwrap() error { return keeper.ErrUnsupported }

// Create starts the container of a run.
func Create(ctx context.Context, trusted *trust.Record, c Container) error {
	e := engine{trusted, engineVariables(c.Engine)}
	image, info, err := e.ready(ctx, c.Links)
	if err != nil {
		return err
	}
	if _, err := os.Stat(engineRecordPath(trusted, c.Run)); err == nil { // the run's last one may still be going
		if err := c.Remove(trusted); err != nil {
			return err
		}
	}
	record, err := json.Marshal(engineRecord{Version: 1, Engine: e.env})
	if err == nil {
		err = os.WriteFile(engineRecordPath(trusted, c.Run), record, 0o600)
	}
	if err == nil {
		_, err = e.docker(ctx, nil, append(c.runArguments(trusted, info), "--", image, keeper.Command, controlDir+"/sock")...)
	}
	return err
}

// ready describes the engine, and meanwhile sees to the image.
func (e engine) ready(ctx context.Context, links []Link) (image string, info engineInfo, err error) {
	group, ctx := errgroup.WithContext(ctx)
	var imageErr error
	if image = e.trusted.Config.Isolation.Image; image == "" {
		group.Go(func() error { image, imageErr = e.hostImage(ctx, links); return nil })
	}
	group.Go(func() (err error) { info, err = e.describe(ctx); return err })
	if err := group.Wait(); err != nil {
		return "", info, NoEngine(err.Error())
	}
	return image, info, imageErr
}

// runArguments returns those of "docker run", up to the image.
func (c Container) runArguments(trusted *trust.Record, info engineInfo) []string {
	uid, gid := os.Getuid(), os.Getgid()
	if slices.Contains(info.SecurityOptions, "name=rootless") {
		uid, gid = 0, 0 // which is the owner there
	}
	limits := trusted.Config.Isolation
	args := []string{
		"run", "--detach", "--rm", "--name", containerName(c.Run), "--label", "agentrelay.state=" + string(trusted.State),
		"--network", "none", "--cap-drop", "ALL", "--read-only", "--security-opt", "no-new-privileges",
		"--security-opt", "label=disable", "--user", fmt.Sprintf("%d:%d", uid, gid), "--init=false", "--no-healthcheck",
		"--log-driver", "none", "--shm-size", "2g", "--pids-limit", strconv.Itoa(maxProcesses),
		"--memory", strconv.FormatInt(cmp.Or(int64(limits.Memory), info.MemTotal), 10),
		"--cpus", fmt.Sprint(min(cmp.Or(limits.CPUs, float64(runtime.NumCPU())), info.NCPU)),
		"--entrypoint", c.Keeper,
	}
	for _, bind := range c.Binds {
		args = append(args, "--mount", bind)
	}
	for _, temp := range c.Temps {
		args = append(args, "--tmpfs", fmt.Sprintf("%s,uid=%d,gid=%d", temp, uid, gid))
	}
	return args
}

type engineInfo struct {
	NCPU            float64
	MemTotal        int64
	SecurityOptions []string
	ServerErrors    []string
}

func (e engine) describe(ctx context.Context) (info engineInfo, err error) {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	out, err := e.docker(ctx, nil, "info", "--format", "{{json .}}")
	if json.Unmarshal(out, &info) == nil && len(info.ServerErrors) > 0 {
		return info, errors.New(info.ServerErrors[0])
	}
	if err == nil && info.NCPU == 0 {
		err = errors.New("`docker info` describes no engine")
	}
	return info, err
}

// hostImage returns an image that holds only the links, for the host's own
// toolchain to be mounted in. Nothing is pulled.
func (e engine) hostImage(ctx context.Context, links []Link) (string, error) {
	var archive bytes.Buffer
	writer := tar.NewWriter(&archive)
	for _, link := range links {
		if err := writer.WriteHeader(&tar.Header{Typeflag: tar.TypeSymlink, Name: link.Path[1:], Linkname: link.Target, Mode: 0o777}); err != nil {
			return "", err
		}
	}
	if err := writer.Close(); err != nil {
		return "", err
	}
	image := fmt.Sprintf("agentrelay-host:%.6x", sha256.Sum256(archive.Bytes()))
	_, err := e.docker(ctx, nil, "image", "inspect", "--format", "{{.Id}}", image)
	if err != nil {
		_, err = e.docker(ctx, archive.Bytes(), "import", "-", image)
	}
	return image, err
}

// Remove returns once the container is gone. A keeper exits when its supervisor
// does, and the engine then removes it; this is also for one that never started.
func (c Container) Remove(trusted *trust.Record) error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	e, name := engine{trusted, engineVariables(c.Engine)}, containerName(c.Run)
	for {
		_, _ = e.docker(ctx, nil, "rm", "--force", "--volumes", name) // fails while the engine is at it
		left, err := e.docker(ctx, nil, "ps", "--all", "--quiet", "--filter", "name="+name)
		if err != nil || len(bytes.TrimSpace(left)) == 0 {
			return err
		}
		time.Sleep(50 * time.Millisecond)
	}
}

func (e engine) docker(ctx context.Context, input []byte, args ...string) ([]byte, error) {
	program, ok := shim.Real("docker", e.trusted.Getenv("PATH"))
	if !ok {
		return nil, errors.New("docker is not on the PATH that was last trusted")
	}
	var complaint bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stderr = "/", slices.Concat(e.trusted.Env, e.env), bytes.NewReader(input), &complaint
	cmd.WaitDelay = time.Second
	out, err := cmd.Output()
	if err != nil {
		said, _, _ := strings.Cut(strings.TrimSpace(complaint.String()), "\n\n")
		return out, fmt.Errorf("docker %s: %s", args[0], cmp.Or(said, err.Error()))
	}
	return out, nil
}
