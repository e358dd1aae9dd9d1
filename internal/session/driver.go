package session

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"agentrelay/internal/chore"
	"agentrelay/internal/isolate"
	"agentrelay/internal/run"
	"agentrelay/internal/supervise"
	"agentrelay/internal/trust"
)

// Driver runs the shell text of a git filter or merge driver in dir, confined as a
// validator is, and returns its exit status. It has the caller's streams.
func Driver(ctx context.Context, trusted *trust.Record, dir, command string, arguments []string) (int, error) {
	spare := isolate.NewSpare("")
	record := run.New(trusted.TreeOf(dir))
	record.Chore = true
	argv := append([]string{"/bin/sh", "-c", command, "sh"}, arguments...)
	s, err := Open(ctx, trusted, record, argv)
	if err != nil {
		return 0, err
	}
	status, err := s.Supervise(supervise.Process{
		Argv: argv, Dir: dir, Env: chore.Environ(os.Environ(), trusted.WorkPath), Spare: spare,
		Profile: isolate.Profile{Readable: programsIn(trusted.Main, command)},
	})
	return status, errors.Join(err, s.Close(ctx, status))
}

// programsIn returns what a command names in the main tree, which a linked worktree's
// sandbox would not show: each program, or its whole virtual environment.
func programsIn(main, command string) (paths []string) {
	for _, after := range strings.Split(command, main+"/")[1:] {
		name, _, _ := strings.Cut(strings.NewReplacer(`"`, " ", "'", " ").Replace(after), " ")
		path := filepath.Join(main, name)
		if venv := filepath.Dir(filepath.Dir(path)); venv != main {
			if _, err := os.Stat(venv + "/pyvenv.cfg"); err == nil {
				path = venv
			}
		}
		if path != main {
			paths = append(paths, path)
		}
	}
	return paths
}
