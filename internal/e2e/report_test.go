package e2e

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"agentrelay/internal/report"
	"agentrelay/internal/rig"
)

var reportFormats = []string{"text", "md", "json", "html"}

// reportProject has a validator that fails while a file named broken exists.
func reportProject(t *testing.T, files ...string) *rig.Machine {
	t.Helper()
	t.Parallel()
	return gateProject(t, workCheck, files...)
}

// reportOf checks a report, told as "name=status" for each unit, then the kinds of
// finding. It must exit 1 exactly if there are any.
func reportOf(m *rig.Machine, units, findings string, args ...string) *report.Report {
	m.T.Helper()
	var r report.Report
	m.Relay(append([]string{"report", "--json"}, args...)...).Exits(min(1, len(findings))).JSON(&r)
	var gotUnits, gotFindings []string
	for _, u := range r.Units {
		gotUnits = append(gotUnits, u.Name+"="+u.Status())
	}
	for _, f := range r.Attention {
		gotFindings = append(gotFindings, string(f.Kind))
	}
	if got, want := strings.Join(gotUnits, "; ")+" | "+strings.Join(gotFindings, " "), units+" | "+findings; got != want {
		m.T.Fatalf("got  %s\nwant %s\n%s", got, want, m.Relay(append([]string{"report"}, args...)...).Stdout)
	}
	return &r
}

func reportRun(m *rig.Machine, name, script string, flags ...string) rig.Result {
	m.T.Helper()
	return m.Relay(slices.Concat([]string{"run", "--name", name}, flags, []string{"--", "sh", "-c", script})...)
}

func TestReportOfNothingIsNoSuccess(t *testing.T) {
	m := reportProject(t)
	reportOf(m, "", "nothing-done")
	m.Relay("report", "--format", "json").Says(`"branch":"main"`, `"units":[]`, `"refusals":[]`, `"hosts":null`)
	for _, format := range reportFormats {
		m.Relay("report", "--format", format).Exits(1).Says("Nothing has run here", "not measured")
	}
	reportRun(m, "idle", "echo All done").OK()
	reportOf(m, "idle=unverified", "nothing-done")
	m.Sh("agentrelay begin empty && agentrelay done").OK()
	reportOf(m, "empty=done", "nothing-done")

	m.Relay("report", "--format", "pdf").Exits(2)
	m.Relay("report", "--json", "--format", "md").Exits(2).Says("two formats")
	m.Relay("report", "1999").Exits(2).Says("report --list")
	rig.New(t).Relay("report").Exits(2).Says("agentrelay install")
}

func TestReportCoversTheLatestRunAndShowsEarlierOnes(t *testing.T) {
	m := reportProject(t)
	m.Write("Makefile", "all:\n\t-git push\n")
	reportRun(m, "first", "touch one; make; make; make; exit 3").Exits(3)
	first := reportOf(m, "first=done", "unfinished refused")
	gateWant(t, "the refusals", fmt.Sprint(len(first.Refusals), first.Refusals[0].Count, " ", first.Refusals[0].Rule, " ", first.Refusals[0].Command), "1 3 git-push git push")

	reportRun(m, "second", "echo hello >two", "--isolation", "off").OK()
	reportOf(m, "second=done", "")
	m.Relay("report").OK().Says("Nothing needs your attention", "1 file, +1 -0: two", "not isolated", "Hosts reached  not measured", "[verified]").Lacks("$0", "\x1b")
	m.Terminal("agentrelay", "report").Wait().OK().Says("\x1b[32mdone")

	// The owner's own refused push does not push the night aside.
	m.Sh("git push origin main").Fails()
	reportOf(m, "second=done", "")
	m.Relay("report").Says("1 refusal outside any run")

	var list []report.Sitting
	m.Relay("report", "--list", "--json").OK().JSON(&list)
	gateWant(t, "the sittings", fmt.Sprint(len(list), list[0].Kind, " ", list[2].ID), "3shell "+first.ID)
	m.Relay("report", "--list").OK().Says(first.ID)
	reportOf(m, "first=done", "unfinished refused", first.ID[:len(first.ID)-1])
	reportOf(m, "", "nothing-done refused", list[0].ID)
}

func TestReportOfBeginAndDone(t *testing.T) {
	m := reportProject(t, "shared", unitLines, "a.test.js", "1\n")
	m.Sh("agentrelay begin good && touch one && agentrelay done").OK()
	reportOf(m, "good=done", "")
	m.Sh("echo mine >>shared; agentrelay begin bad").OK()
	m.Shimmed().Sh("git push").Fails()
	reportOf(m, "good=done; bad=unfinished", "unverified refused")
	m.Sh("sed -i 1d shared; echo 2 >a.test.js; echo 'line 7 is wrong' >broken; agentrelay done").Exits(1)
	r := reportOf(m, "good=done; bad=failed", "failed refused tests-edited owners-files")
	gateWant(t, "the refusal's unit", r.Refusals[0].Unit, 2)
	for _, format := range reportFormats[1:] {
		m.Relay("report", "--format", format).Exits(1).Says("line 7 is wrong").Lacks("+mine")
	}
}

func TestReportNeedsTheEvidence(t *testing.T) {
	m := reportProject(t)
	reportRun(m, "ungated", "touch one", "--no-gate").OK()
	reportOf(m, "ungated=unverified", "unverified")
	reportRun(m, "proven", "touch two").OK()
	reportOf(m, "proven=done", "")
	if err := os.RemoveAll(m.State().Evidence()); err != nil {
		t.Fatal(err)
	}
	reportOf(m, "proven=unverified", "unverified incomplete-record")
	m.Write(m.State().Units()+"/torn.json", "{")
	m.Write(m.State().Journal()+"/000001.jsonl", "rubbish\n")
	m.Relay("report").Exits(1).Says("torn.json is damaged", "no longer has the start", "1 line of the journal")
}

func TestReportFollowsACheckpoint(t *testing.T) {
	m := reportProject(t)
	m.Sh("for name in a b c; do agentrelay begin $name && echo $name >$name && agentrelay done || exit; done; git commit -qm Mine --allow-empty").OK()
	r := reportOf(m, "a=done; b=done; c=done", "")
	m.Sh(r.Units[0].TakeBack + " --yes").OK()
	m.Sh("ls ?").Prints("b\nc\n")
	m.Sh(r.Units[0].TakeBack + " --yes").Exits(1).Says("undone already")
	m.Git("revert", "--no-edit", r.Units[1].Checkpoints[0].Commit)
	gateWant(t, "the command for an undone unit", reportOf(m, "a=done, then undone; b=done, then undone; c=done", "").Units[0].TakeBack, "")

	m.Git("reset", "--hard", r.Units[2].Checkpoints[0].Commit)
	m.Relay("undo", "--yes").OK()
	m.Git("reset", "--hard", "HEAD^")
	reportOf(m, "a=done; b=done, but gone; c=done, then undone", "checkpoint-gone")

	m.Sh("echo more >a; git commit -qa --amend --no-edit").OK()
	m.Relay("report").Says("was rewritten after it was tested")
	m.Sh("git branch -m kept; git switch -qc other HEAD^").OK()
	m.Sh("git branch main " + r.Units[1].Checkpoints[0].Commit).OK()
	m.Sh(reportOf(m, "a=done; b=done; c=done, then undone", "").Units[1].TakeBack + " --yes").OK()
	m.Sh("ls ?").Prints("a\n")
}

func TestReportTakesBackARebasedCheckpointAlone(t *testing.T) {
	m := reportProject(t)
	m.Sh(`git branch upstream && agentrelay begin a && touch a && agentrelay done &&
		git switch -q upstream && touch b && git add b && git commit -qm Theirs && git switch -q main && git rebase -q upstream`).OK()
	m.Relay("undo", "--yes").Exits(1).Says("rebased or amended")
	r := reportOf(m, "a=done", "")
	gateWant(t, "its changes", r.Units[0].Diffs[0].String(), "1 file, +0 -0: a")
	m.Sh(r.Units[0].TakeBack).OK()
	m.Sh("ls ?").Prints("b\n")
	reportOf(m, "a=done, then undone", "")
}

func TestReportTakesBackATaskBeforeAndAfterAccept(t *testing.T) {
	b := newWorkBench(t, workCheck, "- [ ] one\n- [ ] two\n- [ ] three\n", "echo $task >$task; git add $task; git commit -qm Own; touch $task.more")
	b.work().OK()
	r := reportOf(b.Machine, "one=done; two=done; three=done", "")
	b.Relay("report").Says("agentrelay accept "+r.Branch, "2 files, +1 -0: two, two.more")
	b.Sh(r.Units[0].TakeBack + " --yes").OK()
	b.Relay("accept", "--yes").OK()
	r = reportOf(b.Machine, "one=done, then undone; two=done; three=done", "")
	b.Relay("report").Lacks("agentrelay accept")
	b.Sh(r.Units[1].TakeBack + " --yes").OK()
	b.wantFiles("main", "three three.more")
}

func TestReportOfANightThatWasKilled(t *testing.T) {
	b := newWorkBench(t, workCheck, "- [ ] one\n- [ ] two\n- [ ] three\n", "touch $task; [ $task.$n != two.1 ] || hang")
	cmd, wait := b.untilHanging()
	reportOf(b.Machine, "one=done; two=unfinished; three=not started", "unfinished unverified")
	b.Relay("report").Says("still running")
	_ = cmd.Process.Kill()
	wait()
	reportOf(b.Machine, "one=done; two=unfinished; three=not started", "unfinished unfinished unverified")
	b.Relay("report", "--format", "html").Says("crashed or was killed", "1 task never started")
	b.work().OK()
	reportOf(b.Machine, "one=done; two=done; three=done", "")
	b.Relay("report").Says("it crashed or was killed, last seen at")
}

func TestReportShowsNoSecret(t *testing.T) {
	t.Parallel()
	m := gateProject(t, workCheck+"guards: {forbid_path: [later/]}\n", "vault/key", "SECRET-one\n", "conf", "plain\n")
	m.Sh(`agentrelay begin leaky && mv vault/key moved && rm conf && mkdir conf && echo SECRET-two >conf/private &&
		echo "x = SECRET-three" >code && echo ghp_SECRET0123456789abcdefghij >>code && printf 'a\0b' >blob && seq 5000 >long && echo shown >'é "x' && agentrelay done`).OK()
	m.Write(".agentrelay/config.yaml", workCheck+"guards: {forbid_path: [vault/, private]}\n")
	m.Relay("trust", "--yes").OK()
	m = m.With("SERVICE_TOKEN=SECRET-three")
	for _, format := range reportFormats {
		m.Relay("report", "--format", format).OK().Lacks("SECRET")
	}
	m.Relay("report", "--json").Says("+x = [redacted]", "-plain", "+shown", `"a forbidden path"`, "a copy of a forbidden path", `"binary"`, "too large")
}

func TestReportNamesVerdictsGivenWithNoDaemon(t *testing.T) {
	m := reportProject(t)
	// No daemon is started from a sandbox.
	sandbox := rig.Need(t, "setpriv")
	m.Sh("agentrelay begin alone && agentrelay stop").OK()
	m.Shimmed().Exec(sandbox, "--no-new-privs", "git", "status").OK()
	m.Shimmed().Exec(sandbox, "--no-new-privs", "git", "push", "origin", "no-telling-shape").Exits(126)
	m.Sh("touch one && agentrelay done").OK()
	gateWant(t, "the rule", reportOf(m, "alone=done", "refused unprotected").Refusals[0].Rule, "git-push")
	m.Relay("report").Says("2 commands judged with no daemon in reach")
	m.Relay("log", "--refused").OK().Says("git …  (git-push)  (no daemon)").Lacks("no-telling-shape")
}
