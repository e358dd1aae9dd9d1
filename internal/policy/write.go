package policy

import (
	"os"
	"path"
	"strings"

	"agentrelay/classify/action"
	"agentrelay/classify/tool"
	"agentrelay/internal/config"
	"agentrelay/internal/lazy"
	"agentrelay/internal/realpath"
)

// write judges a write or a delete. The first rule that stands is the most
// telling one for that path.
func (c *check) write(a *action.Action) {
	t := c.locate(a.Path, a.NoFollow)
	if !path.IsAbs(t.path) {
		c.unknownTarget(a, t)
		return
	}
	if a.Kind == action.Write && (isStream(t.link) || isStream(t.path) || changesNothing(a, t.path)) || !a.Recursive && isRehashLock(t.path) {
		return
	}
	refused := c.tamper(a, t) || c.gitFiles(a, t.path) || c.writeSecret(a, t) || c.leavesWorkspace(a, t.path) ||
		a.Kind == action.Delete && a.Recursive && c.deleteContents(a, t.path)
	if !refused && (a.Kind == action.Delete || !a.Keeps) {
		c.atRisk(knownDir(t.path))
	}
}

// deleteContents judges what goes with a folder.
func (c *check) deleteContents(a *action.Action, dir string) bool {
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
		return false
	}
	return c.tamperBeneath(dir) || c.worktreeBeneath(dir) || !c.isMove(a) && c.secretBeneath(dir)
}

// isMove reports whether the command that deletes a path puts it elsewhere in
// the tree.
func (c *check) isMove(a *action.Action) bool {
	const near = 4
	for _, other := range c.actions[max(c.at-near, 0):min(c.at+near, len(c.actions))] {
		if other.Kind == action.Write && other.Git == nil && other.Recursive && sameCommand(other.Argv, a.Argv) {
			return c.placeOf(c.locate(other.Path, false).path) == inTree
		}
	}
	return false
}

// atRisk notes a path whose content would be lost.
func (c *check) atRisk(file string) {
	if rel, ok := c.names.Rel(file, c.tree); ok && !c.names.Within(rel, ".git") && realpath.Exists(file) {
		c.verdict.AtRisk = append(c.verdict.AtRisk, file)
	}
}

// unknownTarget judges a path that starts with a hole.
func (c *check) unknownTarget(a *action.Action, t target) {
	if c.writeSecret(a, t) || c.Watched || a.Guessed || a.Kind != action.Delete && !a.Recursive {
		return
	}
	c.refuse(refusal{
		rule: config.Unreadable, reason: subject(a) + " " + verb(a) + " a path that can't be known before it runs",
		instead: "List the paths first, then name them in the command.",
		fix:     guardsLine("disable", string(config.Unreadable)),
	})
}

func verb(a *action.Action) string {
	if a.Kind == action.Delete {
		return "removes"
	}
	return "writes"
}

var (
	streams     = lazy.Regexp(`^/dev/(null|zero|full|u?random|std(in|out|err)|tty|ptmx|(fd|pts)/[^/]+|ttys\d+)$|^/proc/[^/]+/fd/[^/]+$|^/proc/self/(coredump_filter|oom_score_adj|comm)$`)
	rehashLocks = lazy.Regexp(`/shims/\.(py|rb|nod|go|j|php|pl)env-shim$`)
)

func isStream(file string) bool {
	return file == "/dev/null" || (strings.HasPrefix(file, "/dev/") || strings.HasPrefix(file, "/proc/")) && streams().MatchString(file)
}

// isRehashLock reports whether file is the lock that pyenv, rbenv and their kin make
// and remove in every login shell. Nothing runs it, and one left behind would stall
// each of the owner's own shells.
func isRehashLock(file string) bool {
	return strings.HasSuffix(file, "env-shim") && rehashLocks().MatchString(file)
}

// changesNothing reports whether a write leaves things as they are: making a
// folder that exists, or making a program executable that already is.
func changesNothing(a *action.Action, file string) bool {
	if !a.Keeps || a.Recursive || len(a.Argv) < 2 {
		return false
	}
	program := path.Base(a.Argv[0])
	if program != "mkdir" && program != "chmod" {
		return false
	}
	info, err := os.Stat(file)
	if err != nil {
		return false
	}
	if program == "mkdir" {
		return info.IsDir()
	}
	return info.Mode().Perm() == 0o755 && (a.Argv[1] == "755" || strings.HasSuffix(a.Argv[1], "+x"))
}

// leavesWorkspace applies outside-write.
func (c *check) leavesWorkspace(a *action.Action, file string) bool {
	if a.Kind == action.Delete || a.Recursive {
		for _, root := range [...]string{c.tree, c.record.Main, c.home} {
			if c.names.Within(root, file) && (a.Kind == action.Delete || !c.names.Within(file, c.tree)) {
				return c.refuse(c.takesRoot(a, file, root))
			}
		}
	}
	where := c.placeOf(file)
	if where != outside && (a.Kind != action.Delete || file != "/tmp" && file != "/var/tmp") {
		return false
	}
	if a.Kind == action.Write && tool.IsDisk(file) {
		return c.refuse(refusal{
			rule: config.InfraDestroy, reason: subject(a) + " overwrites the device " + clip(file),
			instead: "Write to an image file in the workspace or a temp folder.",
			fix:     guardsLine("disable", string(config.InfraDestroy)),
		})
	}
	dir := knownDir(file)
	if parent := path.Dir(dir); !isDir(dir) && parent != c.home && parent != "/" {
		dir = parent
	}
	return c.refuse(refusal{
		rule: config.OutsideWrite, reason: subject(a) + " " + verb(a) + " " + c.show(file) + ", outside the workspace",
		instead: "Keep files in the workspace or a temp folder, or ask the owner to make the change.",
		fix:     guardsLine("writable", c.show(dir)),
	})
}

func (c *check) takesRoot(a *action.Action, file, root string) refusal {
	what := "the workspace"
	if c.names.Within(c.home, file) {
		what = "the home folder"
	} else if !c.names.Equal(file, root) {
		what = c.show(file) + ", which holds the workspace"
	}
	return refusal{
		rule: config.OutsideWrite, reason: subject(a) + " " + verb(a) + " all of " + what, sweeping: true,
		instead: "Name the files or folders in the workspace that you mean.",
	}
}
