package e2e

import (
	"testing"

	"agentrelay/internal/rig"
)

// driverMark is shell text that leaves ~/ran, by a name that the guards can't work out.
const driverMark = `home=$(awk 'BEGIN { print ENVIRON["HOME"] }'); : >"$home/ran"` + "\n"

// driverProject has an owner's filter that upper-cases *.up files in git.
func driverProject(t *testing.T, clean string, files ...string) *rig.Machine {
	t.Helper()
	m := gateProject(t, "isolation: {mode: native}\n"+gateConfig("true"), append(files, ".gitattributes", "*.up filter=up\n")...)
	m.Git("config", "filter.up.clean", clean)
	m.Relay("trust", "--yes").OK()
	return m
}

// Promise 6. The agent's code only touches a file in the scratch home.
func TestAFilterThatTheAgentCanEditRunsConfined(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct{ clean, file, code string }{
		"a script":        {"./tools/upper %f", "tools/upper", "#!/bin/sh\n" + driverMark + "test -n \"$1\" && tr a-z A-Z\n"},
		"a Python module": {"python3 -B -m upper", "upper.py", "import os, sys\nopen(os.environ['HOME'] + '/ran', 'w')\nsys.stdout.write(sys.stdin.read().upper())\n"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := driverProject(t, test.clean, "tools/upper", "#!/bin/sh\ntr a-z A-Z\n")
			const file = "it's 100%; $(touch ran).up"
			m.Relay("begin").OK()
			m.Write(test.file, test.code)
			m.Write(file, "text\n")
			m.Relay("done").OK()
			gateWant(t, "the committed text", m.Git("cat-file", "blob", "HEAD:"+file), "TEXT")

			m.Relay("run", "--yes", "--", "sh", "-c", "echo one >b.up && agentrelay done && echo two >b.up && git checkout -q . && echo three >b.up").OK()
			gateWant(t, "the run's text", m.Git("cat-file", "blob", "HEAD:b.up"), "THREE")

			m.Write(m.Home+"/tasks.md", "- [ ] One\n- [ ] Two\n")
			m.Relay("work", "--yes", m.Home+"/tasks.md", "--", "sh", "-c", "echo night >>b.up").OK()
			m.Relay("accept", "--yes").OK()
			gateWant(t, "the night's text", m.Git("cat-file", "blob", "HEAD:b.up"), "THREE\nNIGHT\nNIGHT")
			gateWant(t, "the agent's code ran on the host", m.Exists(m.Home+"/ran") || m.Exists("ran"), false)
		})
	}
}

func TestAConfinedFilterThatFailsCommitsNothing(t *testing.T) {
	t.Parallel()
	m := driverProject(t, "sh upper", "upper", "cat ~/key >/dev/null && tr a-z A-Z\n")
	m.Write("../key", "")
	m.Relay("begin").OK()
	m.Write("a.up", "text\n")
	m.Relay("done").Fails().Says("isolation.readable").Lacks("is not trusted")
	gateWant(t, "the commit", m.Git("log", "-1", "--format=%s"), "Files")
}

func TestAFilterFromOutsideTheWorkspaceKeepsItsKey(t *testing.T) {
	t.Parallel()
	m := driverProject(t, "sh ~/upper clean", "clean/file", "")
	m.Write("../upper", "cat ~/key >/dev/null && tr a-z A-Z\n")
	m.Write("../key", "")
	m.Relay("run", "--yes", "--", "sh", "-c", "echo text >a.up").OK()
	gateWant(t, "the committed text", m.Git("cat-file", "blob", "HEAD:a.up"), "TEXT")
}

func TestAMergeDriverInTheWorkspaceRunsConfined(t *testing.T) {
	t.Parallel()
	m := gateProject(t, "isolation: {mode: native}\n"+gateConfig("true"), ".gitattributes", "list merge=both\n", "list", "a\n",
		"both", driverMark+"sort -u -o \"$1\" \"$1\" \"$2\"\n")
	m.Git("config", "merge.both.driver", "sh both %A %B")
	m.Relay("trust", "--yes").OK()
	m.Relay("run", "--worktree", "--", "sh", "-c", "echo b >>list").OK()
	m.Sh("echo c >>list && git commit -qam Mine").OK()
	m.Relay("accept", "--yes").OK()
	gateWant(t, "the merged file", m.Read("list"), "a\nb\nc\n")
	gateWant(t, "the driver ran on the host", m.Exists(m.Home+"/ran"), false)
}

// nbstripout installs itself in this form.
func TestAFilterInTheMainTreesVenvServesAWorktree(t *testing.T) {
	t.Parallel()
	m := driverProject(t, "cat", ".gitignore", ".venv\n")
	m.Sh(`python3 -m venv --without-pip .venv && cd .venv/lib/*/site-packages &&
		echo 'import sys; sys.stdout.write(sys.stdin.read().upper())' >upper.py`).OK()
	m.Git("config", "filter.up.clean", `"`+m.Project+`/.venv/bin/python" -m upper`)
	m.Relay("trust", "--yes").OK()
	m.Relay("run", "--worktree", "--", "sh", "-c", "echo text >a.up").OK()
	gateWant(t, "the committed text", m.Git("cat-file", "blob", "agent/sh:a.up"), "TEXT")
}

// The owner's versions are filtered in a scratch folder, which has no copy of the script.
func TestAConfinedFilterServesTheOwnersUncommittedFiles(t *testing.T) {
	t.Parallel()
	m := driverProject(t, "sh flip", "flip", "tr a-zA-Z A-Za-z\n")
	m.Git("config", "filter.up.smudge", "sh flip")
	m.Relay("trust", "--yes").OK()
	m.Sh("seq -f 'line %g' 9 >both.up && git add both.up && git commit -qm Both && sed -i 1s/.*/owner/ both.up").OK()
	m.Relay("run", "--", "sh", "-c", "echo agent >>both.up").OK().Says("holds both.up")
	m.Sh("git show HEAD:both.up").Says("LINE 1", "AGENT").Lacks("OWNER")
	m.Relay("undo", "--yes").OK()
	m.Sh("cat both.up").Says("owner", "line 9").Lacks("agent")
}

func TestAConfinedFilterGetsAQuotedName(t *testing.T) {
	t.Parallel()
	m := driverProject(t, `sh names %f '%f' "it's %f" \'%f`, "names", `cat >/dev/null; printf '<%s>' "$@"`)
	m.Relay("run", "--", "touch", "a b.up").OK()
	gateWant(t, "the arguments", m.Git("cat-file", "blob", "HEAD:a b.up"), "<a b.up><a b.up><it's a b.up><'a b.up>")
}

// The daemon holds the unit's lock while git reads the file, so the filter's git must not wait for it.
func TestAConfinedFilterMayRunGit(t *testing.T) {
	t.Parallel()
	m := driverProject(t, "sh tidy", "tidy", "git column | tr a-z A-Z\n", "mine.up", "one\n")
	m.Write("mine.up", "two\n")
	m.Exec("timeout", "60", "agentrelay", "run", "--", "touch", "new").OK().Says("holds new")
}
