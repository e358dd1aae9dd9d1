package install

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"

	"agentrelay/internal/agent"
	"agentrelay/internal/realpath"
	"agentrelay/internal/state"
	"agentrelay/internal/trust"
	"agentrelay/internal/workspace"
)

// An agentHook is one agent's hook in the main tree, installed or not.
type agentHook struct {
	agent.Hook
	main   string
	folder folder
}

func hookOf(p *agent.Profile, dir state.Dir, main, commonDir string) agentHook {
	return agentHook{agent.Hook{Profile: p, Shim: dir.Shim(), Installed: true}, main, folderIn(commonDir)}
}

func (h agentHook) file() string { return filepath.Join(h.main, h.HookFile) }

// original is a copy of the owner's file as it was before the hook went in.
func (h agentHook) original() string { return string(h.folder) + "/" + h.Name + ".original" }

func (h agentHook) excludeFile() string { return h.folder.commonDir() + "/info/exclude" }

// exclusion keeps the file out of git. It is also the record that the hook was asked for.
func (h agentHook) exclusion() string {
	return "# AgentRelay's hook for " + h.Name + "\n/" + h.HookFile + "\n"
}

func (h agentHook) wanted(excludes string) bool { return strings.Contains(excludes, h.exclusion()) }

// Agents returns the hooks that [AddAgent] has installed.
func Agents(r *trust.Record) []agent.Hook {
	var list []agent.Hook
	excludes, _ := os.ReadFile(r.CommonDir + "/info/exclude") // without it there are none
	for _, p := range agent.All() {
		if h := hookOf(p, r.State, r.Main, r.CommonDir); h.wanted(string(excludes)) {
			list = append(list, h.Hook)
		}
	}
	return list
}

// AddAgent attaches an agent's hook for good, in a file of the main tree that it
// keeps out of git. From then on [Ensure] keeps the hook in place.
func AddAgent(ctx context.Context, w *workspace.Workspace, r *trust.Record, p *agent.Profile) (Changes, error) {
	h := hookOf(p, r.State, r.Main, r.CommonDir)
	steps, err := h.plan()
	if err == nil && mayBeTracked(ctx, w, h.file()) {
		err = fmt.Errorf("%s is tracked by git, and the hook names a path on this machine", h.HookFile)
	}
	if err != nil {
		return nil, fmt.Errorf("%w; `agentrelay run -- %s` attaches the hook without that file", err, p.Name)
	}
	excludes, err := os.ReadFile(h.excludeFile())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if !h.wanted(string(excludes)) {
		// At the top, it comes out again without a trace, however the file ends.
		steps = append([]step{{"keep " + h.HookFile + " out of git", func() error {
			return rewrite(h.excludeFile(), h.exclusion()+string(excludes))
		}}}, steps...)
	}
	var changes Changes
	return changes, changes.apply(steps)
}

// planAgents puts back a hook that has gone missing or out of date. A file that
// can't be edited now does not stop a run; doctor tells of it.
func planAgents(_ context.Context, r *trust.Record) (steps []step, _ error) {
	for _, hook := range Agents(r) {
		more, _ := hookOf(hook.Profile, r.State, r.Main, r.CommonDir).plan()
		steps = append(steps, more...)
	}
	return steps, nil
}

// read returns the file's text, and whether there is such a file.
func (h agentHook) read() (string, bool, error) {
	if realpath.Resolve(h.file()) != filepath.Join(realpath.Resolve(h.main), h.HookFile) {
		return "", false, fmt.Errorf("%s is behind a symlink, and other projects may share it", h.HookFile)
	}
	text, _, ok := readSmall(h.file())
	if info, err := os.Lstat(h.file()); !ok && err == nil && info.Mode()&fs.ModeSocket == 0 { // a socket is a sandbox's placeholder
		return "", false, fmt.Errorf("%s can't be read as a settings file", h.HookFile)
	}
	return text, ok, nil
}

func (h agentHook) plan() ([]step, error) {
	have, found, err := h.read()
	if err != nil {
		return nil, err
	}
	want, err := h.Install(have)
	if err != nil {
		return nil, fmt.Errorf("%s can't be edited, as %w", h.HookFile, err)
	} else if want == have {
		return nil, nil
	}
	return []step{{"add the hook for " + h.Title + " to " + h.HookFile, func() error {
		if found && !h.IsInstalled(have) {
			if err := writeFile(h.original(), []byte(have), 0o600); err != nil {
				return err
			}
		}
		return rewrite(h.file(), want)
	}}}, nil
}

// removeAgents takes out every agent's hook, and nothing else of the owner's settings.
func removeAgents(w *workspace.Workspace) []step {
	var steps []step
	for _, p := range agent.All() {
		h := hookOf(p, w.State, w.Main, w.CommonDir)
		if text, _, _ := h.read(); h.IsInstalled(text) {
			steps = append(steps, step{"remove the hook for " + p.Title, func() error { return h.remove(text) }})
		}
		if excludes, _ := os.ReadFile(h.excludeFile()); h.wanted(string(excludes)) {
			steps = append(steps, step{do: h.include})
		}
	}
	return steps
}

func (h agentHook) remove(text string) error {
	original, _, existed := readSmall(h.original())
	if installed, _ := h.Install(original); existed && installed == text {
		return rewrite(h.file(), original)
	}
	rest, err := h.Uninstall(text)
	if err != nil {
		return fmt.Errorf("%s can't be edited, as %w; mend it, or take out the agent-hook entries yourself", h.HookFile, err)
	} else if rest != "" {
		return rewrite(h.file(), rest)
	}
	err = os.Remove(h.file())
	for dir := filepath.Dir(h.file()); dir != h.main && os.Remove(dir) == nil; { // only an empty one goes
		dir = filepath.Dir(dir)
	}
	return err
}

// include undoes the exclusion.
func (h agentHook) include() error {
	excludes, err := os.ReadFile(h.excludeFile())
	if err != nil {
		return err
	}
	if rest := strings.Replace(string(excludes), h.exclusion(), "", 1); rest != "" {
		return rewrite(h.excludeFile(), rest)
	}
	return os.Remove(h.excludeFile())
}

// rewrite gives one of the owner's files new text, and keeps its mode. Unlike our
// own files, it could not be written again after a crash, so this waits for the disk.
func rewrite(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	path = realpath.Resolve(path)
	return renameio.WriteFile(path, []byte(text), 0o644, renameio.WithTempDir(filepath.Dir(path)))
}
