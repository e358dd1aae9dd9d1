package e2e

import (
	"strings"
	"testing"
	"time"

	"agentrelay/internal/gate"
	"agentrelay/internal/rig"
	"agentrelay/internal/unit"
)

// The agent and the owner take turns in one run.
func TestOwnersStagingStandsBesideTheAgents(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ first, owner, second, last, status string }{
		"before it adds all":        {owner: "git add mine", second: "git add -A", status: "M  mine\n?? notes\n"},
		"before it resets":          {owner: "git add notes", second: "git reset -q", status: " M mine\nA  notes\n"},
		"after it commits its file": {first: "touch x; git add x; git commit -qm X", owner: "git add mine", status: "M  mine\n?? notes\n"},
		"after it adds a file":      {first: "git add notes", owner: "git add mine", status: "M  mine\n?? notes\n"},
		"stashed":                   {owner: "git stash -q", second: "git add -A", status: "?? notes\n"},
		"stashed and popped":        {owner: "git stash -q", second: "git add -A", last: "git stash pop -q", status: " M mine\n?? notes\n"},
		"popped after a failure":    {owner: "git stash -q", second: "touch fail.flag; agentrelay done; rm fail.flag", last: "git stash pop -q", status: " M mine\n?? notes\n"},
		"popped after a checkpoint": {owner: "git stash -qu", second: "agentrelay done", last: "git stash pop -q", status: " M mine\n?? notes\n"},
		"applied, then it stashes":  {owner: "git stash -q; git stash apply -q", second: "git stash -qm Agent", status: " M mine\n?? notes\n"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := gateProject(t, gateConfig("test ! -e fail.flag"), "mine", "one\n", ".gitignore", "*.flag\n")
			m.Sh("echo OWNER | tee notes >> mine").OK()
			pause := func(n string) string {
				return "\ntouch up" + n + ".flag; until test -e go" + n + ".flag; do sleep 0.05; done\n"
			}
			wait := m.Start(m.Command("agentrelay", "run", "--", "sh", "-c", c.first+pause("1")+"touch new; "+c.second+pause("2")))
			for _, turn := range [][2]string{{"1", c.owner}, {"2", c.last}} {
				rig.Eventually(t, "the agent waits", func() bool { return m.Exists("up" + turn[0] + ".flag") })
				m.Sh("set -e\n" + turn[1] + "\ntouch go" + turn[0] + ".flag").OK()
			}
			wait().OK().Says("holds new").Lacks("left out")
			m.Sh("git status --short").Prints(c.status)
			m.Sh("git log -p HEAD").Lacks("OWNER")
		})
	}
}

func TestBareRestoreStaysWithinTheLatestUnit(t *testing.T) {
	t.Parallel()
	m := unitProject(t, "true")
	m.Relay("run", "--", "sh", "-c", "echo draft > draft; rm draft; touch new").OK()
	m.Relay("restore").OK().Says("draft")
	m.Sh("echo later > untracked; git add -A; git commit -qm All").OK()
	m.Relay("run", "--", "true").OK()
	m.Relay("restore").Exits(1).Says("agentrelay snapshots")
	gateWant(t, "the file", m.Read("untracked"), "later\n")
}

func TestWorktreeWithASubmodulesOnlyCommitStays(t *testing.T) {
	t.Parallel()
	m := gateProject(t, gateConfig("true"))
	m.Sh("git -c protocol.file.allow=always submodule -q add ../remote.git sub && git commit -qm Sub").OK()
	m.Relay("run", "--worktree", "--isolation", "off", "--", "sh", "-ec",
		"git -c protocol.file.allow=always submodule -q update --init; git -C sub commit -q --allow-empty -m Only").OK().Says("holds sub")
	m.Relay("accept").OK().Says("worktree stays")
}

func TestSourceInAFolderNamedLikePackagesIsCommitted(t *testing.T) {
	t.Parallel()
	m := gateProject(t, gateConfig("true"), "action/node_modules/kept.js", "")
	m.Relay("run", "--", "sh", "-c", `mkdir -p src/venv/__pycache__ .venv node_modules/a/fixtures test/node_modules e2e/node_modules
		touch test/node_modules/stub.js e2e/package.json e2e/node_modules/installed.js
		touch src/venv/a.py src/venv/__pycache__/a.pyc .venv/pyvenv.cfg node_modules/a/fixtures/x action/node_modules/new.js`).OK()
	gateWant(t, "the commit", unitFiles(m), "action/node_modules/new.js e2e/package.json src/venv/a.py test/node_modules/stub.js")
}

func TestOldRecordsArePruned(t *testing.T) {
	t.Parallel()
	m := gateProject(t, gateConfig("seq 1000 1400 | sed 's/$/ a line of output/'"))
	m.Relay("run", "--name", "idle", "--", "true").OK()
	m.Relay("run", "--name", "busy", "--", "touch", "new").OK()
	dir, store := m.State(), gate.Store(m.State().Evidence())
	units, _ := unit.List(dir)
	recent := units[1].Attempts[0].Evidence
	backdated := func(age time.Duration) string {
		e, err := store.Load(recent)
		if err == nil {
			e.ID, e.Time = "", e.Time.Add(-age)
			err = store.Save(e)
		}
		if err != nil {
			t.Fatal(err)
		}
		return e.ID
	}
	const year = 365 * 24 * time.Hour
	cited, stray := backdated(year), backdated(2*year)
	m.Sh("git log -1 --format=%B | sed s/" + recent + "/" + cited + "/ | git commit -q --amend -F -").OK()
	m.In(dir.Units()).Sh(`sed -i -e 's/"ended":"..../"ended":"2001/' -e s/` + recent + "/" + cited + "/g *.json && touch -d 2001-01-01 pruned trees/* trees/gone.json ../snapshots/pins/1").OK()

	m.Relay("begin", "next").OK()
	gateWant(t, "units", gateUnits(m), "busy=done next=unverified")
	gateWant(t, "an abandoned pin is left", m.Exists(dir.Snapshots()+"/pins/1"), false)
	gateWant(t, "a removed worktree's file is left", m.Exists(dir.Units()+"/trees/gone.json"), false)
	m.Relay("checkpoints").OK().Says("busy").Lacks("no evidence")
	for id, want := range map[string]string{recent: "whole", cited: "abridged", stray: "gone"} {
		got := "gone"
		if e, err := store.Load(id); err == nil && strings.Contains(e.Results[0].Output, "1400") {
			got = "whole"
		} else if err == nil {
			got = "abridged"
		}
		gateWant(t, "evidence "+id, got, want)
	}
}

func TestAnOlderStashThatGoesDuringAUnit(t *testing.T) {
	t.Parallel()
	for command, committed := range map[string]string{"pop": "new", "drop": "new shared"} {
		m := gateProject(t, gateConfig("true"), "shared", unitLines)
		m.Sh("sed -i 1s/.*/OWNER/ shared && git stash -q && agentrelay begin").OK()
		m.Git("stash", command)
		m.Sh("echo agent | tee new >>shared").OK()
		if result := m.Relay("done").OK(); command == "pop" {
			result.Says("left to the owner", "shared")
		}
		gateWant(t, "the commit after a "+command, unitFiles(m), committed)
		m.Sh("git log -p HEAD").Lacks("OWNER")
	}
}

func TestTheAgentsHunksThatTheOwnerStagedAreNamed(t *testing.T) {
	t.Parallel()
	m := gateProject(t, gateConfig("true"), "shared", unitLines, ".gitignore", "*.flag\n")
	m.Sh("sed -i 1s/.*/OWNER/ shared").OK()
	wait := m.Start(m.Command("agentrelay", "run", "--", "sh", "-c", "echo agent >>shared; touch new up.flag; until test -e go.flag; do sleep 0.05; done"))
	rig.Eventually(t, "the agent waits", func() bool { return m.Exists("up.flag") })
	m.Sh("git add -A && touch go.flag").OK()
	wait().OK().Says("holds new", "left out of the checkpoint: shared")
	m.Sh("git status --short").Prints("M  shared\n")
}

func TestTheOwnersDeletedFileIsNamedWithItsSnapshot(t *testing.T) {
	t.Parallel()
	m := unitProject(t, "true")
	m.Relay("run", "--", "sh", "-c", "echo agent >untracked; rm untracked; touch new").OK().Says("`agentrelay restore 1 untracked`").Lacks("stays on disk")
	m.Relay("restore", "1", "untracked").OK()
	unitCheckOwner(m)
	m.Relay("restore", "absent").Exits(1).Says("absent")
}
