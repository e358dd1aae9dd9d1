package api

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"agentrelay/internal/proc"
	"agentrelay/internal/run"
	"agentrelay/internal/state"
	"agentrelay/internal/trust"
	"agentrelay/internal/wire"
)

// DaemonCommand is the hidden agentrelay command that is the daemon. It takes the
// state folder. It closes stdout once it listens, having written there only why
// it could not.
const DaemonCommand = "daemon"

// ErrConfined is the error when a daemon is needed but may not be started from
// here, where it would inherit a sandbox or end with an agent.
var ErrConfined = errors.New("the daemon is not running, and can't be started from inside a sandbox or a run; try again, or run `agentrelay status` outside it")

// Start makes sure that a daemon is listening, in place of one that hangs. The
// daemon gets the environment recorded at trust, and nothing of the caller's.
func Start(ctx context.Context, dir state.Dir) error {
	if run.Confined(dir) {
		return awaitRevival(ctx, dir)
	}
	record, err := trust.Load(dir)
	if err != nil {
		return err
	}
	if proc.Restricted() && !record.Restricted || run.RequireOwner(dir) != nil {
		return awaitRevival(ctx, dir)
	}
	// The lock only spares a crowd of callers from each starting a daemon that leaves at once.
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	lock := flock.New(dir.Join("start.lock"))
	if _, err := lock.TryLockContext(ctx, 2*time.Millisecond); err != nil {
		return fmt.Errorf("starting the daemon: %w; check that %s is writable", err, dir)
	}
	defer lock.Close()
	if err := healthy(ctx, dir); !errors.Is(err, ErrNotRunning) {
		return err
	}
	return spawn(record)
}

// healthy returns nil if the daemon answers, and [ErrNotRunning] if there is need
// and room for a new one. It ends a daemon that is suspended or silent.
func healthy(ctx context.Context, dir state.Dir) error {
	daemon, _ := run.Daemon(dir)
	err := ErrHung
	if !daemon.Stopped {
		_, err = Status.CallIfRunning(ctx, dir, None{}, nil)
	}
	_, refused := errors.AsType[wire.Refusal](err)
	switch {
	case errors.Is(err, ErrHung):
		if now, _ := run.Daemon(dir); now.PID == daemon.PID {
			Depose(dir)
		}
	case !refused && !errors.Is(err, ErrLost) && !errors.Is(err, wire.ErrRetry):
		return err
	}
	return ErrNotRunning
}

// Depose ends the daemon by force. All that it stores is safe from that.
func Depose(dir state.Dir) {
	if daemon, running := run.Daemon(dir); running {
		_ = syscall.Kill(daemon.PID, syscall.SIGKILL)
	}
}

// awaitRevival gives a run the moment that it needs to replace a dead daemon.
func awaitRevival(ctx context.Context, dir state.Dir) error {
	for deadline := time.Now().Add(2 * time.Second); (os.Getenv(run.Var) != "" || run.Confined(dir)) && time.Now().Before(deadline) && ctx.Err() == nil; {
		conn, err := wire.Dial(dir.Agent())
		if err == nil {
			conn.Close()
			return nil
		} else if err = dialError(err); !errors.Is(err, ErrNotRunning) {
			return err
		}
		time.Sleep(5 * time.Millisecond)
	}
	return ErrConfined
}

func spawn(record *trust.Record) error {
	keepDescriptors()
	cmd := exec.Command(record.State.Program(), DaemonCommand, string(record.State))
	cmd.Dir, cmd.Env = "/", append([]string{}, record.Env...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return fmt.Errorf("starting the daemon: %w; run `agentrelay install` to repair it", err)
	}
	complaint, _ := io.ReadAll(out)
	go cmd.Wait() //nolint:errcheck // collects it, should this process outlive it
	if len(complaint) > 0 {
		return fmt.Errorf("the daemon could not start: %s", bytes.TrimSpace(complaint))
	}
	return nil
}

// keepDescriptors keeps what this process inherited from reaching the daemon,
// where a pipe held open would make some caller wait for ever.
func keepDescriptors() {
	entries, _ := os.ReadDir("/dev/fd")
	for _, entry := range entries {
		if fd, err := strconv.Atoi(entry.Name()); err == nil && fd > 2 {
			syscall.CloseOnExec(fd)
		}
	}
}

// Shutdown ends every run and the daemon, by force if that does not answer. It
// reports whether a daemon was running.
func Shutdown(ctx context.Context, dir state.Dir) (Stopped, bool, error) {
	if err := run.RequireOwner(dir); err != nil {
		return Stopped{}, false, err
	}
	call := Stop.CallIfRunning
	for _, r := range run.List(dir) {
		if r.Alive() {
			call = Stop.Call // a run between two daemons must hear it too
		}
	}
	stopped, err := call(ctx, dir, None{}, nil)
	if errors.Is(err, run.ErrSupervised) {
		return stopped, true, err
	}
	daemon, running := run.Daemon(dir)
	if err != nil {
		Depose(dir)
	}
	found := err == nil || running
	for ; running && ctx.Err() == nil; time.Sleep(time.Millisecond) {
		now, ok := run.Daemon(dir)
		running = ok && now.PID == daemon.PID
	}
	return stopped, found, ctx.Err()
}
