package doctor

import (
	"cmp"
	"context"
	"crypto/rand"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agentrelay/install"
	"agentrelay/internal/shim"
)

func checkHooks(ctx context.Context, s Subject) []Finding {
	return []Finding{
		// A dry run, to this same repository, that deletes a branch which is not there.
		s.tryHook(ctx, "pre-push", "push", "--dry-run", "--no-recurse-submodules", ".", ":refs/heads/agentrelay-doctor-"+rand.Text()),
		s.tryHook(ctx, "pre-commit", "hook", "run", "pre-commit"),
	}
}

// tryHook makes git fire a hook, unless what it would run is someone else's.
func (s Subject) tryHook(ctx context.Context, hook string, gitArgs ...string) Finding {
	name := hook + " hook"
	path, err := s.run(ctx, nil, s.Record.Git, "rev-parse", "--git-path", "hooks/"+hook)
	if err != nil {
		return failed(name, "git can't say where its hooks are: "+cmp.Or(path, err.Error()), "mend what git names")
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(s.Workspace.Root, path)
	}
	if !install.IsHook(path) {
		return failed(name, "git looks for it at "+path+", and AgentRelay's is not there", reinstall)
	}
	// The hook is tried alone first, since git may wait for ever on one that it can't start.
	fired, said := s.probe(ctx, path)
	if fired {
		fired, said = s.probe(ctx, s.Record.Git, gitArgs...)
		fired = fired || strings.Contains(said, "git --help") // `git hook` came with git 2.36
	}
	if !fired {
		return failed(name, "it gave no verdict: "+said, reinstall)
	}
	return passed(name, "fires")
}

func checkShims(ctx context.Context, s Subject) []Finding {
	var findings []Finding
	for _, tool := range shim.Tools {
		if _, ok := shim.Real(tool, os.Getenv("PATH")); ok {
			findings = append(findings, s.tryShim(ctx, tool))
		}
	}
	return findings
}

// tryShim shows that a shim can refuse, and that it can let a command through.
func (s Subject) tryShim(ctx context.Context, tool string) Finding {
	name, path, args := tool+" shim", s.Record.State.Shims()+"/"+tool, shim.TrialArgs(tool)
	if fired, said := s.probe(ctx, path, args...); !fired {
		return failed(name, "it gave no verdict: "+said, reinstall)
	}
	if said, err := s.run(ctx, nil, path, args...); err != nil && strings.Contains(said, "agentrelay: ") {
		return failed(name, "it does not let a harmless command through: "+firstLine(said), "check guards.forbid_cmd, or "+reinstall)
	}
	return passed(name, "fires")
}

// probe runs a command that a guard should refuse for the probe's sake. If none
// did, said is what happened instead.
func (s Subject) probe(ctx context.Context, program string, args ...string) (fired bool, said string) {
	word := rand.Text()
	out, err := s.run(ctx, []string{shim.ProbeVar + "=" + word}, program, args...)
	if err == nil {
		return false, "the command went through"
	}
	return strings.Contains(out, word), cmp.Or(firstLine(out), err.Error())
}

// run runs a command in the workspace as the caller would, and returns all that it printed.
func (s Subject) run(ctx context.Context, env []string, program string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.WaitDelay = s.Workspace.Root, time.Second
	cmd.Env = append(slices.DeleteFunc(os.Environ(), namesRepository), env...)
	out, err := cmd.CombinedOutput()
	return strings.TrimSpace(string(out)), err
}

func namesRepository(entry string) bool {
	name, _, _ := strings.Cut(entry, "=")
	return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE"}, name)
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}
