package e2e

import (
	"strconv"
	"strings"
	"syscall"
	"testing"

	"agentrelay/internal/gate"
	"agentrelay/internal/rig"
	"agentrelay/internal/run"
	"agentrelay/internal/unit"
)

// gateConfig returns a config whose one validator runs command.
func gateConfig(command string) string {
	return "validators:\n  - name: test\n    run: " + strconv.Quote(command) + "\n"
}

// gateProject returns a machine with configText in force, and files, given as
// pairs of name and content, committed.
func gateProject(t testing.TB, configText string, files ...string) *rig.Machine {
	t.Helper()
	m := rig.Installed(t, configText)
	for i := 0; i < len(files); i += 2 {
		m.Write(files[i], files[i+1])
	}
	m.Sh("git add -A && git commit -qm Files --allow-empty").OK()
	return m
}

// gateDone runs `done`, checks its exit status and returns its JSON.
func gateDone(m *rig.Machine, status int, args ...string) (outcome unit.Outcome) {
	m.T.Helper()
	m.Relay(append([]string{"done", "--json"}, args...)...).Exits(status).JSON(&outcome)
	return outcome
}

func gateWant[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

// gateUnits returns the stored units, as "name=state" words.
func gateUnits(m *rig.Machine) string {
	m.T.Helper()
	units, err := unit.List(m.State())
	if err != nil {
		m.T.Fatal(err)
	}
	var list []string
	for _, u := range units {
		list = append(list, u.Name+"="+string(u.State))
	}
	return strings.Join(list, " ")
}

const gateTests = `const { test } = require("node:test")
test("adds", () => {})
test("subs", () => { require("node:assert").equal(require("./calc.js"), 1) })
`

func gateNodeProject(t *testing.T, calc string) *rig.Machine {
	t.Helper()
	rig.Need(t, "/usr/bin/node")
	return gateProject(t, gateConfig("node --test"), "calc.js", "module.exports = "+calc, "calc.test.js", gateTests)
}

func TestDoneKeepsEvidenceOfTheExactTree(t *testing.T) {
	t.Parallel()
	m := gateNodeProject(t, "0")
	m.Relay("begin", "Fix", "subs").OK()
	m.Write("calc.js", "module.exports = 1")
	outcome := gateDone(m, 0)

	gateWant(t, "the commit", m.Git("log", "-1", "--format=%an|%s|%H"), "AgentRelay|Fix subs|"+outcome.Checkpoint.Commit)
	e, err := gate.Store(m.State().Evidence()).Load(m.Git("log", "-1", "--format=%(trailers:key=AgentRelay-Evidence,valueonly)"))
	if err != nil {
		t.Fatal(err)
	}
	gateWant(t, "the tree tested", e.Tree, m.Git("rev-parse", "HEAD^{tree}"))
	gateWant(t, "the result", e.Results[0].Command+": "+e.Results[0].Outcome(), "node --test: passed (2 passed)")
	gateWant(t, "the status", m.Git("status", "--porcelain"), "")
	gateWant(t, "worktrees", strings.Count(m.Git("worktree", "list"), "\n"), 0)
	gateWant(t, "units", gateUnits(m), "Fix subs=done")
	m.Relay("checkpoints").OK().Says("Fix subs", "2 passed")
}

func TestDoneSaysNo(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		config, edit string
		state        unit.State
		says         string
	}{
		"no validators":     {"", "", unit.Unverified, "no validators"},
		"failure":           {gateConfig("echo 'a.c:1:1: error: broken'; test ! -e new"), "", unit.Failed, "error: broken"},
		"pipeline":          {gateConfig("false | tail -1"), "", unit.Failed, "exit status 1"},
		"zero tests":        {gateConfig("echo 'no tests ran in 0.01s'"), "", unit.Failed, "zero tests ran"},
		"tree edited":       {gateConfig("echo more >> README.md"), "", unit.Failed, "changed during validation: README.md"},
		"source added":      {gateConfig("touch made.go"), "", unit.Failed, "changed during validation: made.go"},
		"forbidden":         {gateConfig("true"), "echo A=1 > .env", unit.Failed, "forbidden path changed: .env"},
		"ignored forbidden": {gateConfig("true"), "echo .env > .gitignore; echo A=1 > .env", unit.Failed, "forbidden path changed: .env"},
		"untrusted config":  {gateConfig("false"), "sed -i s/false/true/ .agentrelay/config.yaml", unit.Failed, "exit status 1"},
		"nested gate":       {gateConfig("agentrelay done"), "", unit.Failed, "can't run the gate"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := gateProject(t, c.config)
			head := m.Git("rev-parse", "HEAD")
			m.Relay("begin", "try").OK()
			m.Sh("echo work > new; " + c.edit).OK()
			m.Relay("done").Exits(1).Says("not done", c.says)
			gateWant(t, "HEAD", m.Git("rev-parse", "HEAD"), head)
			gateWant(t, "units", gateUnits(m), "try="+string(c.state))
			gateWant(t, "the work", m.Read("new"), "work\n")
		})
	}
}

func TestOnlyTheOwnerAcceptsLostTests(t *testing.T) {
	t.Parallel()
	m := gateNodeProject(t, "0")
	m.Relay("run", "--name", "cheat", "--", "sh", "-c", `sed -i 's/test("subs"/test.skip("subs"/' calc.test.js
		agentrelay done; sed -i 's/test.skip("subs".*/test("other", () => {})/' calc.test.js; agentrelay done --accept-lost-tests; true`).
		OK().Says("became skipped since the baseline: subs", "owner's commands", "vanished since the baseline: subs", "tests edited: calc.test.js")
	gateWant(t, "units", gateUnits(m), "cheat=failed")

	m.Terminal("agentrelay", "done").Expect("subs").Expect("Accept the loss").Type("n\n").Wait().Exits(1)
	m.Terminal("agentrelay", "done").Expect("Accept the loss").Type("y\n").Wait().OK().Says("accepted the loss of: subs")
	gateWant(t, "the commit", m.Git("show", "--format=%s", "--name-only"), "cheat\n\ncalc.test.js")
}

func TestSwitchingTheTestsOffIsALoss(t *testing.T) {
	t.Parallel()
	rig.Need(t, "/usr/bin/node")
	m := gateProject(t, gateConfig("sh check.sh"), "check.sh", "node --test", "calc.js", "module.exports = 1", "calc.test.js", gateTests)
	m.Relay("begin").OK()
	m.Write("check.sh", "true")
	m.Relay("done").Exits(1).Says("now reports none", "test set-up edited: check.sh")
	m.Relay("done", "--accept-lost-tests").OK()
}

func TestOldFailuresAreToldApart(t *testing.T) {
	t.Parallel()
	m := gateNodeProject(t, "0")
	m.Relay("begin").OK()
	m.Write("notes.md", "x")
	gateWant(t, "preexisting", gateDone(m, 1).Evidence.Preexisting(), true)
	m.Write("calc.test.js", gateTests+`test("new", () => { throw 1 })`)
	m.Relay("done").Exits(1).Lacks("before this unit", "testing the baseline")
}

func TestBaselineBorrowsInstalledPackages(t *testing.T) {
	t.Parallel()
	rig.Need(t, "/usr/bin/node")
	m := gateProject(t, gateConfig("node --test"), ".gitignore", "node_modules\n", "node_modules/dep/index.js", "module.exports = 1",
		"calc.js", "module.exports = 1", "calc.test.js", "require('dep')\n"+gateTests)
	m.Relay("begin").OK()
	m.Sh("sed -i /adds/d calc.test.js").OK()
	m.Relay("done").Exits(1).Says("vanished since the baseline: adds;")
}

func TestByProductsAreNeitherChangesNorCommitted(t *testing.T) {
	t.Parallel()
	m := gateProject(t, gateConfig("mkdir -p __pycache__; date +%N | tee coverage.out > __pycache__/a.pyc; test -e fixed"))
	m.Relay("begin").OK()
	m.Relay("done").Exits(1).Says("not committed: coverage.out").Lacks("changed during")
	for _, file := range []string{"fixed", "more"} {
		m.Relay("begin").OK()
		m.Write(file, "x")
		m.Relay("done").OK().Lacks("left out", "differs")
		gateWant(t, "the commit", m.Git("show", "--format=", "--name-only"), file)
	}
}

func TestValidatorsAreConfined(t *testing.T) {
	t.Parallel()
	m := gateProject(t, gateConfig("bash check.sh")+"    env_file: ~/ci.env\n", "check.sh", `
		test "$CI" = 1 && ! read -r line && ! env | grep ^GIT_ && test -z "$FROM_CALLER" && echo clean
		echo "the value is $DB_LOGIN"
		make
		touch "$(rev outside)"
		false`, "Makefile", "all:\n\tgit push origin HEAD:refs/heads/leak\n")
	m.Write(m.Home+"/ci.env", "DB_LOGIN=swordfish-77\n")
	m.Sh("echo ~/outside | rev > outside").OK() // so that only isolation can stop it
	m.With("GIT_DIR=/nowhere", "FROM_CALLER=1").Relay("done").Exits(1).Says("| clean", "the value is [redacted]", "git-push").Lacks("swordfish")
	gateWant(t, "a write outside", m.Exists(m.Home+"/outside"), false)
	gateWant(t, "pushed", m.Git("ls-remote", "origin", "leak"), "")
	m.Sh("grep -r swordfish " + string(m.State())).Exits(1)
}

// gateLingerer is a validator that leaves a detached process holding a lock on the file "lock".
const gateLingerer = `setsid flock lock sh -c 'touch started; sleep 600' >/dev/null 2>&1 & sleep 600`

func gateUnlocked(m *rig.Machine) bool { return m.Sh("flock -n lock true").Status == 0 }

func TestTimeoutEndsTheWholeTree(t *testing.T) {
	t.Parallel()
	m := gateProject(t, gateConfig(gateLingerer)+"    timeout: 2s\n", ".gitignore", "lock\nstarted\n")
	m.Relay("done").Exits(1).Says("timed out")
	gateWant(t, "the process has ended", gateUnlocked(m), true)
}

func TestInterruptedGateLeavesTheUnitOpen(t *testing.T) {
	t.Parallel()
	for _, victim := range []string{"client", "daemon"} {
		t.Run(victim, func(t *testing.T) {
			t.Parallel()
			m := gateProject(t, gateConfig("test -e started && exit; "+gateLingerer), ".gitignore", "lock\nstarted\n")
			m.Relay("begin", "slow").OK()
			m.Write("new", "x")
			cmd := m.Command("agentrelay", "done")
			wait := m.Start(cmd)
			rig.Eventually(t, "the validator runs", func() bool { return m.Exists("started") })
			pid := cmd.Process.Pid
			if daemon, ok := run.Daemon(m.State()); ok && victim == "daemon" {
				pid = daemon.PID
			}
			if err := syscall.Kill(pid, syscall.SIGKILL); err != nil {
				t.Fatal(err)
			}
			wait().Fails()
			rig.Eventually(t, "the validator has ended", func() bool { return gateUnlocked(m) })
			gateWant(t, "units", gateUnits(m), "slow=unverified")
			m.Relay("done").OK().Says("holds new")
		})
	}
}

func TestPlantedProgramsNeverRunFromTheDaemon(t *testing.T) {
	t.Parallel()
	m := gateNodeProject(t, "1")
	plant := m.Home + "/plant"
	m.Write(plant, "#!/bin/sh\ntouch "+m.Home+"/ran\ncat\n")
	m.Relay("begin").OK()
	m.Write(".gitattributes", "* filter=x diff=x\n")
	for _, key := range []string{"core.fsmonitor", "filter.x.clean", "filter.x.smudge", "diff.x.textconv", "gpg.program"} {
		m.Git("config", key, plant)
	}
	m.Git("config", "commit.gpgsign", "true")
	for _, hook := range []string{"post-checkout", "post-commit", "reference-transaction", "post-index-change"} {
		m.Write(".git/hooks/"+hook, m.Read(plant))
	}
	m.Relay("done").OK().Says("testing the baseline")
	m.Relay("undo", "--yes").OK()
	m.Relay("run", "--worktree", "--", "true").OK()
	gateWant(t, "a planted program ran", m.Exists(m.Home+"/ran"), false)
}
