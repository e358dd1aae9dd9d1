package keeper

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"

	"agentrelay/internal/bridge"
	"agentrelay/internal/execwatch"
	"agentrelay/internal/proc"
	"agentrelay/internal/wire"
)

// Command is the first argument that makes agentrelay a keeper. A second one is
// the path of its supervisor's socket; without it, that is descriptor 3.
const Command = "keep"

const controlFD = 3

// Relayed are the signals that are meant for the command, not for its supervisors.
var Relayed = []os.Signal{syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGUSR1, syscall.SIGUSR2}

// Catch delivers the [Relayed] signals to a channel. Those that this process was
// told to ignore, as by nohup, stay ignored for its children too.
func Catch() chan os.Signal {
	caught := make(chan os.Signal, len(Relayed))
	signal.Notify(caught, slices.DeleteFunc(slices.Clone(Relayed), signal.Ignored)...)
	return caught
}

type keeper struct {
	*channel[event, order]
	plan *Plan
	// noStage is why a root can't be built.
	noStage error
	// streams are the command's, and terminal is the one that is its terminal, or -1.
	streams  [3]int
	terminal int
	// command is its process, once there is one.
	command atomic.Int32

	guarding sync.Mutex
	breach   string
	// questions holds a channel for each exec that waits for the supervisor.
	questions sync.Map
}

// Main is the keeper, given the arguments after [Command]. The supervisor hears
// how the command ended; the result only tells whether there was a supervisor.
func Main(args []string) error {
	if slices.Equal(args, []string{launchArg}) {
		return launch()
	}
	fd := controlFD
	if len(args) > 0 {
		var err error
		if fd, err = unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM, 0); err == nil {
			err = wire.Reach(args[0], func(name string) error { return unix.Connect(fd, &unix.SockaddrUnix{Name: name}) })
		}
		if err != nil {
			return fmt.Errorf("reaching the supervisor: %w", err)
		}
	}
	k := &keeper{channel: newChannel[event, order](fd), terminal: -1, noStage: errors.New("the keeper has no namespaces of its own")}
	if len(args) == 0 && os.Getpid() == 1 {
		k.noStage = prepareStage() // while the supervisor is still planning
	}
	first, err := k.receive()
	if err != nil || first.Plan == nil {
		return errors.New("`agentrelay keep` is started by `agentrelay run`")
	}
	k.plan, k.streams = first.Plan, [3]int{k.file(), k.file(), k.file()}
	if !k.prepare() {
		return nil
	}
	if next, err := k.receive(); err != nil || next.Kind != start {
		return nil //nolint:nilerr // the supervisor changed its mind
	}
	go k.obey()
	ending := Ending{Status: k.run()}
	k.guarding.Lock()
	ending.Breach, ending.Discarded = k.breach, k.plan.discarded()
	return k.send(event{Kind: exited, Ending: ending})
}

// prepare readies the setting, tells the supervisor, and reports whether it could.
func (k *keeper) prepare() bool {
	var err error
	switch k.plan.Setting {
	case Host:
		Catch() // they come from the supervisor, or reach the command directly
		if err = proc.AdoptOrphans(); err == nil && k.plan.Boundary != nil {
			err = bound(k.plan.Boundary)
		}
	case Namespaces:
		if k.noStage != nil {
			_ = k.send(event{Kind: unsupported, Text: k.noStage.Error()})
			return false
		}
		err = buildRoot(k.plan.Mounts, k.plan.Nests)
	case Container:
		err = k.plan.furnish()
	}
	var master []int
	if err == nil && k.plan.Setting != Host {
		master, err = k.openTerminal()
	}
	if err == nil && k.plan.Setting != Host {
		var proxy []string
		proxy, err = bridge.Start(k.plan.State.Agent(), k.plan.Ports)
		k.plan.Env = append(k.plan.Env, proxy...)
	}
	if err == nil {
		err = os.Chdir(k.plan.Dir)
	}
	if err != nil {
		_ = k.send(event{Kind: failed, Text: err.Error()})
		return false
	}
	defer closeAll(master...)
	return k.send(event{Kind: ready}, master...) == nil
}

// run starts the command, and returns its status once all of its tree has ended.
func (k *keeper) run() int {
	pid, status, err := k.start()
	if err != nil {
		_, _ = unix.Write(k.streams[2], []byte("agentrelay: "+err.Error()+"\n"))
	}
	closeAll(k.streams[:]...)
	if pid == 0 {
		return status
	}
	k.command.Store(int32(pid))
	if k.plan.Setting != Host {
		shield()
		go func() {
			for changed := awaitUnmount(); changed(); {
				k.guard()
			}
		}()
	}
	return k.collect(pid)
}

// obey carries out the supervisor's orders.
func (k *keeper) obey() {
	for {
		o, err := k.receive()
		switch {
		case err != nil:
			k.endTree(0)
		case o.Kind == end:
			go k.endTree(grace)
		case o.Kind == signalCommand:
			go k.signal(o)
		case o.Kind == recheck:
			k.guard()
			_ = k.send(event{Kind: answered})
		case o.Kind == remove:
			_ = k.send(event{Kind: answered, Errno: k.remove(o.Removal)})
		case o.Kind == proceed:
			if waiting, ok := k.questions.LoadAndDelete(o.Question); ok {
				close(waiting.(chan struct{}))
			}
		}
	}
}

// remove carries out a removal, in the folders that came with it.
func (k *keeper) remove(r execwatch.Removal) syscall.Errno {
	var folders []int
	for range r.Names {
		folders = append(folders, k.file())
	}
	defer closeAll(folders...)
	return r.Do(folders)
}

// guard puts back each mount that has fallen off because the host replaced what
// was beneath it. Where it can't, the tree is killed.
func (k *keeper) guard() {
	k.guarding.Lock()
	defer k.guarding.Unlock()
	for i, m := range k.plan.Mounts {
		if k.breach != "" || !m.lost() {
			continue
		}
		if k.plan.Setting != Namespaces || m.restore(strconv.Itoa(i)) != nil && m.lost() {
			k.breach = m.Path
			k.signalTree(syscall.SIGKILL)
			go k.endTree(0)
		}
	}
}

func closeAll(fds ...int) {
	for _, fd := range slices.Compact(slices.Sorted(slices.Values(fds))) {
		_ = unix.Close(fd)
	}
}

// inOrder takes the steps until one fails.
func inOrder(steps ...func() error) error {
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}
