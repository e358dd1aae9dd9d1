package install

import (
	"cmp"
	"context"
	"os"
	"strings"

	"agentrelay/internal/shim"
	"agentrelay/internal/trust"
)

// planInterpreter gives our folder a hard link to the shim, which pre-push can name
// on its first line and so spare a shell. Unlike the state folder's, this name lasts
// as long as the hook does, and can still say why a push is refused.
func planInterpreter(_ context.Context, r *trust.Record) ([]step, error) {
	f := folderIn(r.CommonDir)
	if shim.SameFile(r.State.Shim(), f.interpreter()) || device(r.State.Shim()) != device(r.CommonDir) {
		return nil, nil
	}
	return []step{{do: func() error {
		temp := f.interpreter() + ".new"
		_ = os.Remove(temp)
		if os.MkdirAll(string(f), 0o755) != nil || os.Link(r.State.Shim(), temp) != nil {
			return nil //nolint:nilerr // the shell serves as well
		}
		return os.Rename(temp, f.interpreter())
	}}}, nil
}

// pushInterpreter returns the first line of pre-push, less its "#!".
func pushInterpreter(r *trust.Record) string {
	const longestLine = 125 // before Linux 5.1
	path := folderIn(r.CommonDir).interpreter()
	line := path + " " + shim.ShortcutCommand
	if len(line) > longestLine || strings.ContainsAny(path, " \t\n") || !shim.SameFile(r.State.Shim(), path) {
		return "/bin/sh"
	}
	return line
}

// wantShortcut tells the interpreter what [script] tells the shell.
func wantShortcut(r *trust.Record, s *survey) []step {
	f := folderIn(r.CommonDir)
	facts := shim.Shortcut{
		State: r.State, CommonDir: s.holdsFor(), Adopted: f.adopted(), Hooks: cmp.Or(s.Paths[0], f.plainHooks()),
		Survey: f.survey(), Watched: s.watched(),
	}
	return wantFile("", f.interpreter()+shim.ShortcutSuffix, facts.Encode(), 0o644)
}
