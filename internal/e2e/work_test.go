package e2e

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"

	"agentrelay/internal/night"
	"agentrelay/internal/rig"
	"agentrelay/internal/run"
)

// workCheck is a validator that fails while a file named broken exists.
const workCheck = "validators: [{name: check, run: 'if [ -e broken ]; then cat broken; exit 1; fi'}]\n"

// A workBench is a project with a task list, and a scripted agent outside it.
type workBench struct {
	*rig.Machine
	agent string
}

// newWorkBench makes an agent of script. It finds its prompt in $prompt, the task's first word in
// $task, the number of its start for that task in $n, and a folder that outlasts it in $notes.
func newWorkBench(t *testing.T, config, list, script string) workBench {
	return newWorkBenchAs(t, "agent", "prompt=$(cat)", config, list, script)
}

func newWorkBenchAs(t *testing.T, name, getPrompt, config, list, script string) workBench {
	t.Helper()
	t.Parallel()
	m := rig.Installed(t, "guards: {writable: [~/notes]}\n"+config)
	b := workBench{m, m.Home + "/bin/" + name}
	m.Write(m.Home+"/notes/starts", "")
	m.Write("tasks.md", list)
	m.Write(b.agent, `#!/bin/bash
notes=`+m.Home+`/notes
`+getPrompt+`
case $prompt in "Task: "*) task=${prompt#Task: }; task=${task%%[!a-z]*};; *) task=$(tail -n1 $notes/starts);; esac
echo $task >>$notes/starts
n=$(grep -cx $task $notes/starts)
printf '%s\n' "$prompt" >$notes/$task.$n
hang() { touch $notes/hanging; sleep 200; }
`+script)
	return b
}

func (b workBench) argv(flags ...string) []string {
	return slices.Concat([]string{"agentrelay", "work"}, flags, []string{"tasks.md", "--", b.agent})
}

func (b workBench) work(flags ...string) rig.Result {
	b.T.Helper()
	return b.Exec(b.argv(flags...)...)
}

func (b workBench) note(name string) string { return b.Read(b.Home + "/notes/" + name) }

// untilHanging starts the work, and returns once the agent has called hang.
func (b workBench) untilHanging(flags ...string) (*exec.Cmd, func() rig.Result) {
	b.T.Helper()
	cmd := b.Command(b.argv(flags...)...)
	wait := b.Start(cmd)
	b.awaitHanging()
	return cmd, wait
}

func (b workBench) awaitHanging() {
	b.T.Helper()
	rig.Eventually(b.T, "the agent hangs", func() bool { return b.Exists(b.Home + "/notes/hanging") })
	b.Sh("rm ~/notes/hanging").OK()
}

func workNight(m *rig.Machine) *night.Night {
	m.T.Helper()
	nights, err := night.List(m.State())
	if err != nil || len(nights) == 0 {
		m.T.Fatalf("%d nights on record: %v", len(nights), err)
	}
	return nights[len(nights)-1]
}

// workStory checks the latest night, told as "title state attempts causes…" for each task, then how each run ended.
func workStory(m *rig.Machine, want string) *night.Night {
	m.T.Helper()
	n := workNight(m)
	var parts []string
	for _, t := range n.Tasks {
		part := fmt.Sprint(t.Title, " ", t.State, " ", t.Attempts())
		for _, turn := range t.Turns {
			part = strings.TrimSpace(part + " " + string(turn.Cause))
		}
		parts = append(parts, part)
	}
	for _, r := range n.Runs {
		parts = append(parts, string(r.End))
	}
	workEqual(m, "the night", strings.Join(parts, "; "), want)
	return n
}

func workEqual(m *rig.Machine, what, got, want string) {
	m.T.Helper()
	if got != want {
		m.T.Errorf("%s:\n got %q\nwant %q", what, got, want)
	}
}

func (b workBench) wantStarts(want string) {
	b.T.Helper()
	workEqual(b.Machine, "the agent's starts", strings.Join(strings.Fields(b.note("starts")), " "), want)
}

func (b workBench) wantFiles(branch, want string) {
	b.T.Helper()
	workEqual(b.Machine, "the files of "+branch, strings.Join(strings.Fields(b.Git("diff", "--name-only", "origin/main", branch, "--", ":!.agentrelay")), " "), want)
}

func TestWorkChecksParksAndGoesOn(t *testing.T) {
	const list = "# Tonight\r\nUse tabs.\r\n\r\n1. [ ] easy\r\n   in detail\r\n2. [x] old\r\n3. [ ] second\r\n* [ ] hopeless\r\n- [ ] stubborn\r\n- [ ] idle\r\n- [ ] last\r\n"
	b := newWorkBench(t, workCheck+"notify: cat >~/notified; echo $AGENTRELAY_EVENT >>~/notified\n", list, `
case $task.$n in
second.1) echo "line 7 is wrong" >broken;;
second.2) mv broken second;;
hopeless.*) echo $n >broken; mkdir -p new; echo $n >new/$n; echo more >>README.md; git add -A; [ $n = 3 ] || git commit -qm "Try $n";;
stubborn.*) echo same >broken; rm -f README.md;;
idle.*) echo "All done!";;
*) git status --porcelain >$notes/$task.status; touch $task;;
esac`)
	main := b.Git("rev-parse", "main")
	b.work().Exits(1).Says("3 of 6 tasks done", "cost not measured", "can't be enforced", "agentrelay report", "agentrelay accept agent/tasks").Lacks("\x1b")
	n := workStory(b.Machine, "easy done 1; second done 2; hopeless failed 3; stubborn failed 2; idle unverified 2; last done 1; finished")

	b.wantFiles("agent/tasks", "easy last second")
	b.wantFiles(n.Tasks[2].Parked, "README.md broken easy new/1 new/2 new/3 second")
	b.wantFiles(n.Tasks[3].Parked, "README.md broken easy second")
	workEqual(b.Machine, "the branch", b.Git("log", "--format=%s", "main..agent/tasks"), "last\nsecond\neasy")
	workEqual(b.Machine, "the tree after parking", b.note("last.status"), "")
	workEqual(b.Machine, "the owner's side", b.Git("rev-parse", "main")+b.Git("status", "--porcelain")+b.Read("tasks.md"), main+"?? tasks.md"+list)
	workEqual(b.Machine, "the claim", n.Tasks[4].Claim, "All done!")
	b.Sh("cat ~/notes/easy.1").Says("in detail", "Use tabs.").Lacks("second")
	b.Sh("cat ~/notes/last.1").Says("earlier tasks failed", "hopeless, stubborn")
	b.Sh("cat ~/notes/second.2").Says("Task: second", "line 7 is wrong")
	b.Sh("cat ~/notified").Says("3 of 6 tasks done", "parked on", "finished\n")

	b.work().Exits(1).Says("nothing is left to try", "--retry")
	b.wantStarts("easy second second hopeless hopeless hopeless stubborn stubborn idle idle last")
	b.Relay("accept", "--yes", "agent/tasks").OK()
	b.wantFiles("main", "easy last second")
}

func TestWorkExitsAsTheReportDoes(t *testing.T) {
	b := newWorkBench(t, workCheck, "- [ ] one\n", `echo changed >>a_test.py`)
	b.Sh("touch a_test.py; git add a_test.py; git commit -qm Test").OK()
	b.work().Exits(1).Says("1 of 1 task done", "Needs your attention", "a_test.py")
	b.Relay("report").Exits(1)
}

func TestWorkTakesUpOnlyWhatIsNew(t *testing.T) {
	b := newWorkBench(t, workCheck, "- [ ] one\n- [ ] shy\n", `[ $task = shy -a $n -le 2 ] || echo $n >$task`)
	b.work().Exits(1)
	b.Write("tasks.md", "- [ ] one\n- [ ] shy\n- [ ] two\n")
	b.work().OK()
	b.work("--retry").OK()
	b.work().OK().Says("every task in tasks.md is done")
	b.wantStarts("one shy shy two shy")
	b.wantFiles("agent/tasks", "one shy two")
	b.work("--restart").OK().Says("3 tasks for agent on branch agent/tasks-2")
}

func TestWorkEndsAfterThreeParkedInARow(t *testing.T) {
	b := newWorkBench(t, workCheck+"budget: {attempts: 1}\n", "- [ ] a\n- [ ] b\n- [ ] c\n- [ ] fine\n", `if [ $task = fine ]; then touch fine; else touch broken; fi`)
	b.work().Exits(1).Says("three tasks in a row failed", "1 task not started")
	b.work().Exits(1).Says("carrying on")
	workStory(b.Machine, "a failed 1; b failed 1; c failed 1; fine done 1; too-many-parked; finished")
}

func TestWorkInPlaceKeepsTheOwnersWork(t *testing.T) {
	b := newWorkBench(t, workCheck+"budget: {attempts: 1}\n", "- [ ] bad\n- [ ] good\n", `
case $task in
bad) touch broken; git add broken; git commit -qm Broken broken; echo agent >README.md; rm draft; touch extra; echo "- [ ] sneaked" >>tasks.md;;
good) touch good;;
esac`)
	b.Sh("echo staged >staged; git add staged; echo mine >>README.md; echo draft >draft").OK()
	const look = "git status --porcelain; cat README.md draft tasks.md; git diff --cached"
	before := b.Sh(look).Stdout
	b.work("--in-place").Exits(1).Says("overlap yours are in snapshot").Lacks("agentrelay accept")
	n := workStory(b.Machine, "bad failed 1; good done 1; finished")
	workEqual(b.Machine, "the owner's work", b.Sh(look).Stdout, before)
	b.wantFiles("main", "good")
	b.wantFiles(n.Tasks[0].Parked, "broken extra")
	workEqual(b.Machine, "the parked branch", b.Git("log", "--format=%s", "main.."+n.Tasks[0].Parked), "Parked: bad\nBroken")
}

func TestWorkCopesWithAnAgentThatUsesGit(t *testing.T) {
	b := newWorkBench(t, workCheck+"budget: {attempts: 1}\n", "- [ ] branches\n- [ ] rewinds\n- [ ] merges\n- [ ] claims\n", `
case $task in
branches) git switch -qc feature; touch branches; git add -A; git commit -qm Mine;;
rewinds) git switch -q --detach main; touch rewinds;;
merges) git switch -qc side; echo a >README.md; git commit -qam A; git switch -q agent/tasks; echo b >README.md; git commit -qam B; git merge side; true;;
claims) touch claims; agentrelay done;;
esac`)
	b.work().Exits(1).Says("HEAD no longer has the commit", "a git merge is in progress")
	n := workStory(b.Machine, "branches done 1; rewinds failed 1; merges failed 1; claims done 1; finished")
	b.wantFiles("agent/tasks", "branches claims")
	b.wantFiles(n.Tasks[1].Parked, "rewinds")
	b.Sh("git show " + n.Tasks[2].Parked + ":README.md").Says("<<<<<<<")
}

func TestWorkCarriesOnAfterAnyInterruption(t *testing.T) {
	for name, c := range map[string]struct {
		flags     []string
		interrupt func(workBench, *exec.Cmd)
		end       string
	}{
		"ctrl-c":          {nil, func(_ workBench, cmd *exec.Cmd) { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGINT) }, "stopped"},
		"stop":            {nil, func(b workBench, _ *exec.Cmd) { b.Relay("stop").OK() }, "stopped"},
		"kill":            {nil, func(_ workBench, cmd *exec.Cmd) { _ = cmd.Process.Kill() }, "crashed"},
		"reboot":          {nil, workReboot, "crashed"},
		"reboot in place": {[]string{"--in-place"}, workReboot, "crashed"},
	} {
		t.Run(name, func(t *testing.T) {
			b := newWorkBench(t, workCheck, "- [ ] one\n- [ ] two\n- [ ] three\n", `if [ $task.$n = two.1 ]; then touch half; hang; fi; touch $task`)
			cmd, wait := b.untilHanging(c.flags...)
			b.work(c.flags...).Exits(1).Says("is being worked on already")
			c.interrupt(b, cmd)
			wait().Fails()
			b.Write("tasks.md", "- [ ] other\n")
			b.work(c.flags...).OK().Says("the list as it was", "2 of 3 tasks to go")
			n := workStory(b.Machine, "one done 1; two done 1 interrupted; three done 1; "+c.end+"; finished")
			b.wantStarts("one two two three")
			b.wantFiles(n.Branch, "half one three two")
		})
	}
}

// workReboot kills the loop and the daemon, so that neither sees the other go.
func workReboot(b workBench, cmd *exec.Cmd) {
	daemon := b.daemon()
	_ = syscall.Kill(daemon, syscall.SIGSTOP)
	_ = cmd.Process.Kill()
	_ = syscall.Kill(daemon, syscall.SIGKILL)
}

func (b workBench) daemon() (pid int) {
	daemon, running := run.Daemon(b.State())
	if !running {
		b.T.Fatal("there is no daemon")
	}
	return daemon.PID
}

// workSlowCheck is a validator that hangs the first time that it finds a file.
func workSlowCheck(file string) string {
	return fmt.Sprintf("validators: [{name: slow, run: 'if [ -e %s ] && mkdir ~/notes/once; then touch ~/notes/hanging; sleep 200; fi'}]\n", file)
}

func TestWorkRepeatsNoTurnWhenTheGateIsCutShort(t *testing.T) {
	t.Run("the daemon dies", func(t *testing.T) {
		b := newWorkBench(t, workSlowCheck("one"), "- [ ] one\n", "touch one")
		_, wait := b.untilHanging()
		_ = syscall.Kill(b.daemon(), syscall.SIGKILL)
		wait().Says("1 of 1 task done")
		b.wantStarts("one")
	})
	t.Run("the loop dies", func(t *testing.T) {
		b := newWorkBench(t, workSlowCheck("one"), "- [ ] one\n", "touch one")
		cmd, wait := b.untilHanging()
		_ = cmd.Process.Kill()
		wait()
		b.work().Says("1 of 1 task done")
		b.wantStarts("one")
	})
}

func TestWorkLeavesNothingIfItsPreflightIsInterrupted(t *testing.T) {
	b := newWorkBench(t, workSlowCheck("README.md"), "- [ ] one\n", "")
	cmd, wait := b.untilHanging()
	_ = cmd.Process.Signal(syscall.SIGINT)
	wait().Exits(1).Says("interrupted before any work")
	b.Sh("git branch; git worktree list").Lacks("agent/", "worktrees")
}

func TestWorkRemovesTheTreeOfAKilledPreflight(t *testing.T) {
	for name, c := range map[string]struct{ between, list, branches string }{
		"the same list": {"true", "tasks.md", "agent/tasks main"},
		"another list":  {"cp tasks.md other.md", "other.md", "agent/other main"},
		"half made":     {`rm "$0/.git" "$0/README.md"`, "tasks.md", "agent/tasks main"},
		"edited since":  {`echo mine >>"$0/README.md"`, "tasks.md", "agent/tasks agent/tasks-2 main"},
	} {
		t.Run(name, func(t *testing.T) {
			b := newWorkBench(t, workSlowCheck("README.md")+"setup: echo ready >>made\n", "- [ ] one\n", "cp made one")
			cmd, wait := b.untilHanging()
			_ = cmd.Process.Kill()
			wait()
			b.Relay("report").Exits(1).Says("tasks.md", "did not start: it crashed or was killed")
			b.Exec("sh", "-c", c.between, workNight(b.Machine).Tree).OK()
			b.Relay("work", c.list, "--", b.agent).OK()
			branches := strings.Fields(b.Git("branch", "--format=%(refname:short)"))
			workEqual(b.Machine, "the branches", strings.Join(branches, " "), c.branches)
			gateWant(t, "the worktrees", len(strings.Split(b.Git("worktree", "list"), "\n")), len(branches))
			workEqual(b.Machine, "the setup's work", b.Git("show", workNight(b.Machine).Branch+":one"), "ready")
		})
	}
}

func TestWorkRemembersWhatIsDoneOnceOldNightsArePruned(t *testing.T) {
	b := newWorkBench(t, workCheck, "- [ ] one\n", "touch $task")
	b.work().OK()
	b.Write("tasks.md", "- [ ] one\n- [ ] two\n")
	b.work().OK()
	nights, _ := night.List(b.State())
	for _, n := range nights {
		n.Latest().Seen = n.Latest().Seen.AddDate(-1, 0, 0)
		if err := n.Save(b.State()); err != nil {
			t.Fatal(err)
		}
	}
	for range 2 {
		b.work().OK().Says("every task in tasks.md is done")
	}
	b.In(b.State().Nights()).Sh("ls | grep -v lock").Prints(nights[1].ID + ".json\n")
}

func TestWorkInPlaceJudgesCommitsFromBeforeAnInterruption(t *testing.T) {
	for file, want := range map[string]string{"fine": "done", "broken": "failed"} {
		t.Run(file, func(t *testing.T) {
			b := newWorkBench(t, workCheck+"budget: {attempts: 1}\n", "- [ ] one\n", `[ $n = 2 ] || { touch `+file+`; git add `+file+`; git commit -qm Mine; hang; }`)
			_, wait := b.untilHanging("--in-place")
			b.Relay("stop").OK()
			wait().Exits(1)
			b.work("--in-place")
			workStory(b.Machine, "one "+want+" 1 interrupted; stopped; finished")
			b.wantFiles("main", strings.TrimPrefix(file, "broken"))
		})
	}
}

func TestWorkOutlivesItsWorktree(t *testing.T) {
	b := newWorkBench(t, workCheck, "- [ ] one\n- [ ] two\n", `[ $task = one -o $n = 3 ] || hang; touch $task`)
	interrupted := func() *night.Night {
		_, wait := b.untilHanging()
		b.Relay("stop").OK()
		wait().Exits(1)
		return workNight(b.Machine)
	}
	b.Exec("rm", "-r", interrupted().Tree).OK()
	tree := interrupted().Tree
	b.wantFiles("agent/tasks", "one")
	b.Git("worktree", "remove", tree)
	b.Git("branch", "-D", "agent/tasks")
	b.work().Exits(1).Says("the branch agent/tasks is gone", "The checkpoint of unit 1 is on no branch")
	b.wantFiles("agent/tasks", "two")
}

func TestWorkRetryParksWhatWasUnderWay(t *testing.T) {
	b := newWorkBench(t, workCheck, "- [ ] slow\n", `touch $task; [ $task = other ] || hang`)
	_, wait := b.untilHanging()
	b.Relay("stop").OK()
	wait().Exits(1).Says("unfinished", "the same command again")
	first := workNight(b.Machine)
	b.Write("tasks.md", "- [ ] other\n")
	b.work("--retry").OK()
	b.wantFiles("agent/tasks", "other")
	b.wantFiles("parked/"+first.ID+"-1", "slow")
}

func TestWorkDetachesAfterItsQuestions(t *testing.T) {
	b := newWorkBench(t, workCheck+"notify: cat >~/n; mv ~/n ~/notified\n", "- [ ] mend\n", `touch $notes/hanging; until [ -e $notes/go ]; do sleep 0.1; done; rm broken`)
	b.Sh("touch broken; git add broken; git commit -qm Break").OK()
	b.work("--detach").Exits(1).Says("the gate fails before any work")
	terminal := b.Terminal(b.argv("--detach")...)
	terminal.Expect("Start anyway?").Type("y\n").Wait().OK().Says("working in the background", "tail -f")
	_ = terminal.Pty.Close()
	b.awaitHanging()
	b.Write(b.Home+"/notes/go", "")
	rig.Eventually(t, "notify is called", func() bool { return b.Exists(b.Home + "/notified") })
	n := workStory(b.Machine, "mend done 1; finished")
	b.Exec("cat", b.State().Nights()+"/"+n.ID+".log").Says("1 of 1 task done")
	b.Sh("cat ~/notes/mend.1").Says("They fail already")
}

func TestWorkShowsALiveLineAndKeepsTheAgentsTextAsText(t *testing.T) {
	b := newWorkBench(t, workCheck+"isolation: {pass_env: [MY_TOKEN]}\nbudget: {attempts: 1}\n", "- [ ] talk \x1b]0;title\x07\n- [ ] slow\n", `
if [ $task = slow ]; then hang; fi
printf '\033[2Jthe key is %s\n' $MY_TOKEN | tee /dev/stderr; exit 3`)
	const secret = "s3cr3t-v4lu3-0123"
	terminal := b.With("MY_TOKEN=" + secret).Terminal(b.argv()...)
	terminal.Expect("[2/2] attempt 1/1 · working · ").Expect("cost not measured · slow").Type("\x03")
	terminal.Wait().Exits(1).Says("the key is [redacted]", "Ended early: interrupt").Lacks("\x1b[2J", "\x1b]0", secret)
	b.Exec("grep", "-r", secret, string(b.State())).Exits(1)
	b.Sh("cat " + b.State().Nights() + "/*.agent.log").Says("the key is [redacted]").Lacks("\x1b")
}

func TestWorkKeepsTheMachineAwake(t *testing.T) {
	b := newWorkBench(t, workCheck, "- [ ] one\n", `cp $notes/awake one`)
	for _, name := range []string{"systemd-inhibit", "caffeinate"} {
		b.Write(b.Home+"/bin/"+name, "#!/bin/sh\necho \"$@\" >~/notes/awake; cat; rm ~/notes/awake\n")
	}
	b.Machine = b.With("PATH=" + b.Home + "/bin:" + b.Getenv("PATH"))
	b.Relay("trust", "--yes").OK()
	b.work().OK().Lacks("not kept awake")
	b.Sh("test ! -e ~/notes/awake && git show agent/tasks:one").OK().Says(" cat")
}
