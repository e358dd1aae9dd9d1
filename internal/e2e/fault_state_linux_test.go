package e2e

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"agentrelay/internal/rig"
)

// faultOwnMounts moves a test to a process that may mount, in a namespace of its
// own. It reports whether the caller is that process.
func faultOwnMounts(t *testing.T) bool {
	t.Helper()
	const mark = "AGENTRELAY_TEST_MOUNTS"
	if os.Getenv(mark) != "" {
		return true
	}
	t.Parallel()
	unshare := []string{rig.Need(t, "unshare"), "--user", "--map-root-user", "--mount"}
	if out, err := exec.Command(unshare[0], append(unshare[1:], "true")...).CombinedOutput(); err != nil {
		rig.Missing(t, "this test needs user namespaces: %s", out)
	}
	self, _ := os.Executable()
	cmd := exec.Command(unshare[0], append(unshare[1:], self, "-test.v", "-test.run", "^"+t.Name()+"$")...)
	cmd.Env = append(os.Environ(), mark+"=1", rig.BinVar+"="+rig.Bin(t))
	if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "--- PASS") {
		t.Fatalf("%v\n%s", err, out)
	}
	return false
}

func faultMount(m *rig.Machine, source, target, kind string, flags uintptr, options string) {
	m.T.Helper()
	if err := errors.Join(os.MkdirAll(target, 0o700), syscall.Mount(source, target, kind, flags, options)); err != nil {
		m.T.Fatal(err)
	}
	m.T.Cleanup(func() { _ = syscall.Unmount(target, syscall.MNT_DETACH) })
}

func TestFaultTheDiskIsFull(t *testing.T) {
	if !faultOwnMounts(t) {
		return
	}
	m := rig.New(t)
	faultMount(m, "tmpfs", m.Home+"/.local", "tmpfs", 0, "size=32m")
	m.Write(".agentrelay/config.yaml", gateConfig("true"))
	m.Sh("git add -A && git commit -qm Config && agentrelay install --yes && echo OWNER >mine").OK()
	shimmed, dir, head := m.Shimmed(), m.State(), m.Git("rev-parse", "HEAD")
	m.Relay("begin").OK()
	m.Write("new", "agent\n")
	fill := func() { m.Sh("cat /dev/zero >>~/.local/ballast").Fails() }
	fill()

	shimmed.Exec("sh", "-c", "true "+strings.Repeat("long ", 1000)).OK()
	faultGuards(shimmed)
	m.Relay("status").Says("events are not being recorded", "no space left")
	shimmed.Exec("sh", "-c", "rm new").Exits(126).Says("could not be saved first", "no space left")
	m.Relay("done").Fails().Says("no space left")
	m.Relay("run", "--", "touch", "ran").Exits(2).Says("no space left")
	m.Relay("trust", "--yes").Exits(2).Says("no space left")
	faultGone(m, faultSignal(dir, syscall.SIGKILL))
	fill()
	faultGuards(shimmed)
	m.Sh("git rev-parse HEAD; git status --porcelain").Prints(head + "\n?? mine\n?? new\n")

	m.Sh("rm ~/.local/ballast").OK()
	m.Relay("done").OK()
	gateWant(t, "the checkpoint", unitFiles(m), "new")
	m.Relay("status").OK().Lacks("not being recorded")

	agent := newFaultRun(m)
	agent.do("echo agent >later", "0")
	// The sandbox's index is on that disk, and git status dies if it chooses to refresh it.
	agent.do("export GIT_OPTIONAL_LOCKS=0", "0")
	fill()
	agent.guards()
	agent.end().Says("no space left")
	m.Sh("rm ~/.local/ballast").OK()
	faultWorks(m, "last")
	m.Sh("git log -p; cat later").OK().Lacks("OWNER")
}

func TestFaultTheStateFolderIsReadOnly(t *testing.T) {
	if !faultOwnMounts(t) {
		return
	}
	m := faultProject(t)
	shimmed, dir, pid := m.Shimmed(), m.State(), daemonStatus(m).PID
	agent := newFaultRun(m, "--isolation", "off")
	faultMount(m, string(dir), string(dir), "", syscall.MS_BIND, "")
	m.Exec("mount", "-o", "remount,bind,ro", string(dir)).OK()
	faultGuards(shimmed)
	agent.guards()
	agent.do("echo agent >new", "0")
	agent.end().Says("read-only")

	faultSignal(dir, syscall.SIGKILL)
	faultGone(m, pid)
	faultGuards(shimmed)
	m.Sh("git push origin main").Fails().Says("git-push")
	m.Relay("run", "--", "true").Exits(2).Says("read-only", "writable")
	m.Relay("status").Says("writable")
	m.Relay("log").OK().Says("run-start")

	m.Exec("mount", "-o", "remount,bind,rw", string(dir)).OK()
	faultWorks(m, "later")
}

func TestFaultTheStateFolderIsDeleted(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"auto", "off"} {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			m := faultProject(t)
			agent := newFaultRun(m, "--isolation", mode)
			agent.do("echo agent >new", "0")
			pid := daemonStatus(m).PID
			m.Exec("sh", "-c", `until rm -rf "$0"; do :; done`, string(m.State())).OK()
			faultGone(m, pid)
			agent.term.Expect("state folder").Wait().Fails()

			m.Sh("git push origin main").Fails().Says("agentrelay install")
			m.Relay("status").Exits(2).Says("agentrelay install")
			faultWorks(m, "later")
			faultGuards(m.Shimmed())
			gateWant(t, "the agent's file", m.Read("new"), "agent\n")
		})
	}
}

func TestFaultTheJournalIsDamagedOrDeleted(t *testing.T) {
	t.Parallel()
	m := faultProject(t)
	shimmed, journal := m.Shimmed(), m.State().Journal()
	faultGuards(shimmed)
	m.Relay("stop").OK()
	file := journal + "/000001.jsonl"
	m.Write(file, "null\n[]\n"+m.Read(file)+strings.Repeat("\x00\xff", 1<<20)+"\n{\"v\":1,\"kind\":\"deny\",\"comm")
	shimmed.Exec("git", "push", "origin", "after").Exits(126)
	m.Relay("log").Says("leak", "origin after")
	m.Relay("report").Says("origin after")

	m.Exec("rm", "-r", journal).OK()
	shimmed.Exec("git", "push", "origin", "afresh").Exits(126)
	m.Relay("log").OK().Says("origin afresh")
}

// faultHistory leaves something in every kind of state file, with a unit open.
func faultHistory(t *testing.T) *rig.Machine {
	m := faultProject(t)
	m.Write("mine", "OWNER\n")
	m.Write(".env", "A=1\n")
	m.Write(m.Home+"/tasks.md", "- [ ] one\n")
	m.Relay("work", "--yes", m.Home+"/tasks.md", "--", "sh", "-c", "echo 1 >one").OK()
	faultWorks(m, "first")
	m.Terminal("agentrelay", "allow", "push").Wait().OK()
	m.Terminal("agentrelay", "allow", "host", "opened.invalid").Wait().OK()
	m.Relay("begin").OK()
	m.Relay("stop").OK()
	return m
}

func TestFaultEachStateFileIsDamaged(t *testing.T) {
	t.Parallel()
	for _, files := range []string{
		"trust.json", "*/token daemon.lock *.lock daemon.log", "*-grant*.json", "units/*.json", "units/trees/*", "evidence/*/*", "nights/*",
		"snapshots/HEAD snapshots/usage snapshots/key snapshots/history/*/stamp", "snapshots/refs/*/*", "snapshots/objects/*/*",
		"bin/bash-env bin/*.stamp ~/project/.git/agentrelay/survey.json",
	} {
		t.Run(strings.NewReplacer("/", "-", "*", "").Replace(strings.Fields(files)[0]), func(t *testing.T) {
			t.Parallel()
			m := faultHistory(t)
			shimmed := m.Shimmed()
			m.In(string(m.State())).Sh(`for f in ` + files + `; do test -f "$f" || exit; rm "$f"; printf '{"version":1,"\377' >"$f"; done`).OK()
			if files == "trust.json" {
				shimmed.Exec("git", "status").Exits(126).Says("damaged", "agentrelay trust")
				m.Relay("trust", "--yes").OK()
			}
			faultGuards(shimmed)
			if strings.Contains(files, "grant") {
				m.Sh("git push origin main").Fails()
				m.Relay("check", "--", "curl https://opened.invalid").Exits(1)
			}
			for _, command := range []string{"status", "log", "report", "checkpoints", "snapshots"} {
				m.Relay(command).Lacks("goroutine", "fault of its own")
			}
			if advice := regexp.MustCompile(`(/\S+) is damaged.*remove that file`).FindStringSubmatch(m.Relay("begin").Stderr); advice != nil {
				m.Exec("rm", advice[1]).OK()
			}
			// The open unit may have lost its baseline. The next one is sound.
			m.Relay("run", "--", "touch", "between").Lacks("goroutine", "fault of its own")
			faultWorks(m, "second")
			m.Sh("git log --all -p").OK().Lacks("OWNER")
			// What is saved from now on can be had back.
			shimmed.Exec("sh", "-c", "rm mine").OK()
			m.Relay("restore", "mine").OK()
			gateWant(t, "the owner's file", m.Read("mine"), "OWNER\n")
		})
	}
}

func TestFaultARunsRecordIsDamaged(t *testing.T) {
	t.Parallel()
	m := faultProject(t)
	agent, dir := newFaultRun(m), m.State()
	agent.guards()
	m.In(dir.Runs()).Sh(`for f in */run.json; do echo junk >$f; done`).OK()
	faultGone(m, faultSignal(dir, syscall.SIGKILL))
	agent.guards()
	m.Relay("run", "--", "true").Exits(1).Says("another run")
	agent.do("echo agent >new", "0")
	agent.end().OK()
	gateWant(t, "the agent's file", m.Read("new"), "agent\n")
}

// faultJump ends the daemon, and leaves the state as a jump of the clock would:
// each stored time, and each file's, is moved by years.
func faultJump(m *rig.Machine, years int) {
	m.T.Helper()
	dir := m.State()
	faultGone(m, faultSignal(dir, syscall.SIGKILL))
	year := regexp.MustCompile(`"\d{4}(-\d\d-\d\dT)`)
	then := time.Now().AddDate(years, 0, 0)
	if err := filepath.WalkDir(string(dir), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || !strings.Contains(path, ".json") && entry.Name() != "stamp" {
			return err
		}
		m.Write(path, year.ReplaceAllString(m.Read(path), fmt.Sprintf(`"%d$1`, then.Year()/4*4)))
		return os.Chtimes(path, then, then)
	}); err != nil {
		m.T.Fatal(err)
	}
}

func TestFaultTheClockJumps(t *testing.T) {
	t.Parallel()
	for name, years := range map[string]int{"back": 8, "forward": -8} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := faultProject(t)
			faultWorks(m, "first")
			m.Terminal("agentrelay", "allow", "push", "--for", "1h").Wait().OK()
			m.Terminal("agentrelay", "allow", "host", "opened.invalid").Wait().OK()

			// A run dies with its daemon, and the owner works on.
			cmd, wait, _ := runsHeld(m, "true")
			faultSignal(m.State(), syscall.SIGSTOP)
			_ = cmd.Process.Kill()
			wait()
			faultJump(m, years)
			m.Write("mine", "OWNER\n")

			m.Sh("git push origin main").Fails().Says("git-push")
			m.Shimmed().Exec("sh", "-c", "false && curl https://opened.invalid").Exits(126)
			m.Sh("git commit -q --allow-empty -m 'After the jump'").OK()
			faultWorks(m, "second")
			gateWant(t, "the checkpoint", unitFiles(m), "second")
			m.Relay("report").Says("second")
			m.Relay("undo", "--yes").OK()
			m.Sh("ls").Says("first", "mine").Lacks("second")

			m.Sh("rm -rf .git && agentrelay restore --git --yes && git log --all").OK().Says("After the jump")
		})
	}
}
