package e2e

import (
	"strings"
	"syscall"
	"testing"

	"agentrelay/internal/rig"
	"agentrelay/internal/run"
	"agentrelay/internal/snapshot"
	"agentrelay/internal/unit"
)

const unitLines = "1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n11\n12\n"

// unitOwnersWork leaves staged, unstaged and untracked work of the owner's.
const unitOwnersWork = `echo OWNER > staged; git add staged; echo OWNER2 >> staged; echo OWNER > untracked; sed -i 1s/.*/OWNER/ shared`

func unitProject(t *testing.T, validator string) *rig.Machine {
	t.Helper()
	m := gateProject(t, gateConfig(validator), "shared", unitLines)
	m.Sh(unitOwnersWork).OK()
	return m
}

// unitCheckOwner checks that the owner's work is as it was, and in no commit.
func unitCheckOwner(m *rig.Machine) {
	m.T.Helper()
	m.Sh("git log --all -p").OK().Lacks("OWNER")
	m.Sh("git status --porcelain staged untracked shared; git show :staged; cat staged untracked; head -1 shared").
		Prints(" M shared\nAM staged\n?? untracked\nOWNER\nOWNER\nOWNER2\nOWNER\nOWNER\n")
}

func unitFiles(m *rig.Machine) string {
	m.T.Helper()
	return strings.Join(strings.Fields(m.Git("show", "--format=", "--name-only")), " ")
}

func TestCheckpointAndUndoLeaveTheOwnersWork(t *testing.T) {
	t.Parallel()
	m := unitProject(t, "true")
	start := m.Git("rev-parse", "HEAD")
	m.Relay("run", "--", "sh", "-c", "echo agent > new; echo agent >> shared; git add -A").OK().Says("holds new, shared", "differs from the tree committed")
	unitCheckOwner(m)
	gateWant(t, "the commit", m.Git("show", "HEAD:shared")+"\n", unitLines+"agent\n")

	m.Relay("undo").Exits(2).Says("new", "--yes")
	m.Terminal("agentrelay", "undo").Expect("shared").Expect("[y/N]").Type("n\n").Wait().Exits(1)
	gateWant(t, "new is there", m.Exists("new"), true)
	m.Relay("undo", "--yes").OK()
	unitCheckOwner(m)
	gateWant(t, "the change since the start", m.Git("diff", start, "HEAD"), "")
	m.Sh("ls; cat shared").Lacks("new", "agent")

	m.Relay("undo", "--redo", "--yes").OK()
	unitCheckOwner(m)
	gateWant(t, "new", m.Read("new"), "agent\n")
}

func TestGateInUnusualRepositories(t *testing.T) {
	t.Parallel()
	rig.Need(t, "/usr/bin/node")
	for name, prepare := range map[string]string{
		"unborn":   "rm -rf .git; git init -q",
		"sha256":   "rm -rf .git; git init -q --object-format=sha256; git add -A; git commit -qm Start",
		"detached": "git add -A; git commit -qm Tests; git checkout -q --detach",
		"linked":   "git add -A; git commit -qm Tests; git worktree add -q ../linked",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := rig.New(t)
			m.Write(".agentrelay/config.yaml", gateConfig("node --test"))
			m.Write("calc.test.js", gateTests)
			m.Write("calc.js", "module.exports = 1")
			m.Sh(prepare).OK()
			m.Relay("install", "--yes").OK()
			if name == "linked" {
				m = m.In("../linked")
			}
			m.Relay("run", "--", "sh", "-c", "touch new; sed -i /adds/d calc.test.js").OK().Says("vanished since the baseline: adds;")
			m.Relay("done", "--accept-lost-tests").OK()
			m.Sh("git show --name-only").Says("new")
			m.Relay("undo", "--yes").OK()
			gateWant(t, "new is there", m.Exists("new"), false)
		})
	}
}

func TestCommittingDoesNotHideALoss(t *testing.T) {
	t.Parallel()
	m := gateNodeProject(t, "0")
	m.Relay("run", "--", "sh", "-c", "sed -i /subs/d calc.test.js; git commit -qam Tidy").OK().Says("vanished")
	m.Relay("run", "--", "touch", "new").OK().Says("vanished")
	m.Relay("done", "--accept-lost-tests").OK()
	m.Relay("run", "--", "touch", "newer").OK().Says("holds newer")
}

func TestUndoRefusesToDiscard(t *testing.T) {
	t.Parallel()
	m := gateProject(t, gateConfig("true"))
	m.Relay("undo", "--yes").Exits(1)
	m.Relay("run", "--", "touch", "new").OK()
	m.Sh("touch later; git add later; git commit -qm Later").OK()
	m.Relay("undo", "--yes").Exits(1).Says("--revert")
	m.Relay("undo", "--revert", "--yes").OK()
	m.Sh("ls").Prints("README.md\nlater\n")
}

func TestOverlapIsLeftOutAndNamed(t *testing.T) {
	t.Parallel()
	m := unitProject(t, "true")
	m.Relay("run", "--", "sh", "-c", "echo agent > new; sed -i '1s/$/ and agent/' shared").OK().Says("left out", "shared")
	gateWant(t, "the commit", unitFiles(m), "new")
	m.Sh("head -1 shared").Prints("OWNER and agent\n")
}

func TestAgentsCommitMayNotSweep(t *testing.T) {
	t.Parallel()
	m := unitProject(t, "true")
	m.Git("config", "commit.gpgsign", "true")
	m.Relay("run", "--name", "work", "--", "sh", "-c", "echo agent > new; git add -A; git commit -qm All || git commit -qm Mine -- new").OK().
		Says("owner's uncommitted work in shared, staged, untracked", "done (")
	unitCheckOwner(m)
	m.Sh("git log --format=%s").Says("Mine").Lacks("All")
}

func TestOpenUnitKeepsItsBaseline(t *testing.T) {
	t.Parallel()
	m := unitProject(t, "true")
	m.Relay("begin", "first").OK().Says("shared, staged, untracked")
	m.Write("a", "x")
	m.Relay("stop").OK()
	m.In("/").Relay("-C", m.Project, "begin", "second").OK().Says(`"first" is still open`)
	m.Relay("run", "--", "touch", "b").OK()
	gateWant(t, "the commit", unitFiles(m), "a b")
	gateWant(t, "units", gateUnits(m), "first=done")
}

func TestLeftoversStayTheAgents(t *testing.T) {
	t.Parallel()
	m := unitProject(t, "test -e fixed")
	m.Relay("run", "--name", "one", "--", "sh", "-c", "touch a; exit 7").Exits(7).Says("not done")
	m.Write("between", "OWNER")
	m.Relay("run", "--name", "two", "--no-gate", "--", "touch", "b").OK().Says("not checkpointed: a, b").Lacks("running test")
	m.Relay("begin", "three").OK()
	m.Write("c", "x")
	m.Relay("done").Exits(1)
	m.Relay("run", "--name", "four", "--", "touch", "fixed").OK()
	gateWant(t, "the commit", unitFiles(m), "a b c fixed")
	gateWant(t, "units", gateUnits(m), "one=failed two=unverified three=failed four=done")
	unitCheckOwner(m)
}

func TestDoneWithoutAUnitCommitsNothing(t *testing.T) {
	t.Parallel()
	m := unitProject(t, "test -e fixed")
	m.Relay("done").Exits(1)
	m.Write("fixed", "OWNER")
	m.Relay("done").OK().Says("no unit was open", "were not committed: fixed, shared")
	unitCheckOwner(m)
}

func TestDoneDeclinesDuringAMerge(t *testing.T) {
	t.Parallel()
	m := gateProject(t, gateConfig("true"))
	m.Sh(`git checkout -qb side; echo a > README.md; git commit -qam a; git checkout -q main; echo b > README.md; git commit -qam b; git merge side`).Fails()
	m.Relay("done").Exits(1).Says("merge")
	m.Relay("run", "--", "sh", "-c", "echo c > README.md").OK().Says("merge")
}

func TestRunMakesSeveralCheckpoints(t *testing.T) {
	t.Parallel()
	m := unitProject(t, "true")
	m.Relay("run", "--name", "both", "--", "sh", "-c", "touch a; agentrelay done -m First; agentrelay checkpoints; touch b").OK().Says("First  (")
	m.Sh("git log -2 --format=%s --name-only").Prints("both\n\nb\nFirst\n\na\n")
	gateWant(t, "units", gateUnits(m), "both=done")
	m.Relay("run", "--", "true").OK().Lacks("running test", "unverified")
	unitCheckOwner(m)
}

func TestAttendedRunAsksFirst(t *testing.T) {
	t.Parallel()
	m := unitProject(t, "true")
	head := m.Git("rev-parse", "HEAD")
	m.Terminal("agentrelay", "run", "--", "sh", "-c", "touch declined; agentrelay done").
		Expect("waits for the owner").Expect("  declined").Expect("[y/N]").Type("n\n").Wait().OK().Says("unverified")
	gateWant(t, "HEAD", m.Git("rev-parse", "HEAD"), head)

	terminal := m.Terminal("agentrelay", "run", "--", "touch", "agreed").Expect("  agreed").Expect("[y/N]")
	m.Write("meanwhile", "OWNER")
	terminal.Type("y\n").Wait().OK()
	gateWant(t, "the commit", unitFiles(m), "agreed")
}

func TestKilledRunsUnitEnds(t *testing.T) {
	t.Parallel()
	for _, victims := range []string{"run", "run and daemon"} {
		t.Run(victims, func(t *testing.T) {
			t.Parallel()
			m := gateProject(t, gateConfig("true"))
			cmd := m.Command("agentrelay", "run", "--", "sh", "-c", "touch early; git status; touch started; sleep 600")
			wait := m.Start(cmd)
			rig.Eventually(t, "the agent runs", func() bool { return m.Exists("started") })
			m.Relay("run", "--", "true").Exits(1).Says("--worktree")
			dir := m.State()
			if daemon, ok := run.Daemon(dir); ok && victims != "run" {
				_ = cmd.Process.Signal(syscall.SIGSTOP)
				_ = syscall.Kill(daemon.PID, syscall.SIGKILL)
			}
			_ = cmd.Process.Kill()
			wait()
			rig.Eventually(t, "the daemon has noticed", func() bool {
				open, _ := unit.ListOpen(dir)
				return victims != "run" || len(open) == 0
			})
			m.Write("next-day", "OWNER")
			m.Relay("run", "--", "touch", "late").OK()
			m.Sh("git show --name-only").Says("early", "late").Lacks("next-day")
			units, _ := unit.List(dir)
			gateWant(t, "the owner's files touched", len(units[0].OwnersTouched), 0)
		})
	}
}

func TestSnapshotBeforeLoss(t *testing.T) {
	t.Parallel()
	m := unitProject(t, "true")
	m.Relay("run", "--no-gate", "--", "sh", "-c", "mkdir d; echo draft > d/new; rm -r d; echo edit > README.md; git checkout README.md; rm untracked").OK()
	m.Relay("snapshots").OK().Says("rm -r d", "git checkout README.md")
	m.Relay("restore").OK().Says("untracked")
	m.Relay("restore", "README.md").OK()
	m.Write("d/new", "newer\n")
	m.In("d").Relay("restore", "new").OK()
	m.Sh("cat untracked README.md d/new").Prints("OWNER\nedit\ndraft\n")

	var snapshots []snapshot.Summary
	m.Relay("snapshots", "--json").OK().JSON(&snapshots)
	m.Relay("restore", snapshots[0].ID).OK()
	gateWant(t, "what restore had overwritten", m.Read("d/new"), "newer\n")
	m.Relay("restore", "never-there").Exits(1)
}

func TestCommandIsRefusedIfTheSaveFails(t *testing.T) {
	t.Parallel()
	m := unitProject(t, "true")
	m.Write(m.State().Snapshots(), "not a folder")
	m.Shimmed().Exec("bash", "-c", "rm untracked").Exits(126).Says("could not be saved")
	gateWant(t, "the file", m.Read("untracked"), "OWNER\n")
}

func TestRestoreRebuildsGit(t *testing.T) {
	t.Parallel()
	m := unitProject(t, "true")
	head := m.Git("rev-parse", "HEAD")
	m.Relay("begin").OK()
	m.Sh("rm -rf .git").OK()
	m.Relay("restore", "--git").OK()
	gateWant(t, "HEAD", m.Git("rev-parse", "HEAD"), head)
	m.Git("fsck")
}

func TestWorktreeAndAccept(t *testing.T) {
	t.Parallel()
	m := gateProject(t, gateConfig("test -e deps/ready")+"setup: mkdir deps && touch deps/ready\n", ".gitignore", "deps\n", "shared", unitLines, "sub/file", "")
	m.Sh(unitOwnersWork).OK()
	m.Relay("accept").Exits(1)
	m.Relay("run", "--worktree", "--", "true").OK().Says("worktree was removed")
	m.In("sub").Relay("run", "--worktree", "--name", "Add it", "--", "sh", "-c", "echo agent > new; echo A=1 | git hash-object -w --stdin | sed 's/^/100644 /; s/$/\t.env/' | git update-index --index-info; git commit -qm Secret; git reset -q").OK().
		Says("secret-path", "agentrelay accept agent/add-it")
	gateWant(t, "the agent's file is in the owner's tree", m.Exists("sub/new"), false)
	tree := m.Git("rev-parse", "agent/add-it^{tree}")

	m.Sh(`ssh-keygen -q -t ed25519 -N "" -f ~/key && git config gpg.format ssh && git config user.signingkey ~/key && git config commit.gpgsign true`).OK()
	m.Relay("accept", "--yes").OK()
	gateWant(t, "the tree", m.Git("rev-parse", "HEAD^{tree}"), tree)
	m.Sh("git cat-file commit HEAD").Says("SSH SIGNATURE", "AgentRelay-Evidence")
	m.Sh("git branch; git worktree list").Lacks("add-it")
	unitCheckOwner(m)
}

func TestFailedSetupStartsNoAgent(t *testing.T) {
	t.Parallel()
	m := gateProject(t, "setup: echo no registry; false\n")
	m.Relay("run", "--worktree", "--", "echo", "AGENT").Exits(2).Says("setup", "no registry").Lacks("AGENT")
	m.Sh("git branch").Prints("* main\n")
}

func TestVerifiedPush(t *testing.T) {
	t.Parallel()
	m := gateProject(t, gateConfig("test ! -e broken")+"guards: {push: verified}\n")
	push := func(refspec string) rig.Result { return m.Shimmed().Exec("git", "push", "origin", refspec) }
	m.Relay("run", "--", "touch", "a").OK()
	push("HEAD:main").Fails().Says("push_branches")
	push("HEAD:refs/tags/agent/x").Fails().Says("push_branches")
	push("HEAD:refs/heads/agent/x").OK()
	push(":agent/x").Fails()
	push("+HEAD~:agent/x").Fails()

	// The working tree would pass, but the commit is what counts.
	m.Sh("touch broken; git add broken; git commit -qm Broken; rm broken").OK()
	push("HEAD:agent/x").Fails().Says("did not pass the gate")
	m.Git("commit", "-qam", "Mended")
	m.Sh("touch b; git add b; git commit -qm Untested").OK()
	push("HEAD:agent/x").OK()
	pushed := m.Git("rev-parse", "HEAD")

	m.Sh("echo A=1 > .env; git add .env; git commit -qm Secret; git rm -q .env; git commit -qm Gone").OK()
	push("HEAD:agent/x").Fails().Says(".env")
	gateWant(t, "the remote", m.Git("ls-remote", "origin", "agent/x"), pushed+"\trefs/heads/agent/x")
}

func TestUnitCommandsExplainThemselves(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	for command := range strings.FieldsSeq("begin done checkpoints undo snapshots restore accept") {
		m.Relay(command, "--help").OK().Says("Example", "--json")
		m.Relay(command).Exits(2).Says("agentrelay install")
	}
}
