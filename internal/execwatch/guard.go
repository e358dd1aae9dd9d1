package execwatch

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"agentrelay/hooks"
	"agentrelay/internal/shim"
	"agentrelay/internal/state"
	"agentrelay/internal/wire"
)

// Guard returns the [Judge] that asks a workspace's daemon, through a run's door.
// hooksDir is where the workspace's git hooks are.
func Guard(dir state.Dir, door state.Door, hooksDir string) Judge {
	g := guard{dir: dir, door: door, idle: make(chan *wire.Conn, 4)}
	return func(e *Exec) (bool, string) {
		if g.shimAsks(e) || gitStep(e) {
			return true, ""
		}
		request := &wire.Request{Entrance: wire.ExecWatch, Argv: []string{e.Path}, Dir: e.Dir, Env: e.Env}
		if len(e.Argv) > 1 {
			request.Argv = append(request.Argv, e.Argv[1:]...)
		}
		if e.Unreadable != nil {
			request.Argv[0], request.Input = "process-"+strconv.Itoa(e.PID), e.Unreadable.Error()
		}
		request.OwnersHook = hooks.InsideGitHook(e.PID, e.Env, hooksDir)
		verdict := g.ask(request)
		return verdict.Decision == wire.Allow, verdict.Message
	}
}

type guard struct {
	dir  state.Dir
	door state.Door
	idle chan *wire.Conn
}

// shimAsks reports whether the exec starts the workspace's shim or a hook, or is that
// shim becoming its tool. The shim gets the verdict on those.
func (g guard) shimAsks(e *Exec) bool {
	if e.Real == g.dir.Shim() {
		return true
	}
	if !slices.Contains(shim.Tools, filepath.Base(e.Path)) {
		return false
	}
	caller, _ := os.Readlink("/proc/" + strconv.Itoa(e.PID) + "/exe")
	return caller == g.dir.Shim()
}

// ask keeps its connections, which saves most of a verdict's time.
func (g guard) ask(request *wire.Request) wire.Verdict {
	for {
		var conn *wire.Conn
		reused := true
		select {
		case conn = <-g.idle:
		default:
			var err error
			if conn, err = wire.Dial(g.door); err != nil {
				return shim.Ask(g.dir, request)
			}
			reused = false
		}
		verdict, err := conn.Ask(request)
		if err == nil {
			g.keep(conn)
			return verdict
		}
		if conn.Close(); !reused {
			return shim.Ask(g.dir, request)
		}
	}
}

func (g guard) keep(conn *wire.Conn) {
	select {
	case g.idle <- conn:
	default:
		conn.Close()
	}
}
