package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"agentrelay/internal/check"
	"agentrelay/internal/config"
	"agentrelay/internal/rig"
)

// checkLines sends text to check --stdin, and returns its answers.
func checkLines(m *rig.Machine, text string) []check.Answer {
	m.T.Helper()
	cmd := m.Command("agentrelay", "check", "--stdin")
	cmd.Stdin = strings.NewReader(text)
	var answers []check.Answer
	for line := range strings.Lines(m.Finish(cmd).OK().Stdout) {
		var answer check.Answer
		if err := json.Unmarshal([]byte(line), &answer); err != nil {
			m.T.Fatalf("%q: %v", line, err)
		}
		answers = append(answers, answer)
	}
	return answers
}

func TestCheckExplainsItselfAndRunsNothing(t *testing.T) {
	t.Parallel()
	m := rig.Installed(t, "network: {allow: [remotes]}\n")
	m.Relay("check", "--", "touch marker && curl https://api.example.com").Exits(1).
		Says("deny (network)", "> connect", "write", "network: {allow: [remotes, api.example.com]}")
	m.Relay("check", "--", "rm", "README.md").OK().Says("allow", "snapshot")
	if m.Exists("marker") || !m.Exists("README.md") {
		t.Error("check ran the command")
	}

	var got check.Explanation
	m.Relay("check", "--json", "--", "git commit -n").Exits(1).JSON(&got)
	if got.Rule != "hook-bypass" || !slices.ContainsFunc(got.Actions, func(a check.Action) bool { return a.Refused }) {
		t.Errorf("got %+v", got)
	}
	m.Relay("check").Exits(2).Says("--stdin")
}

func TestACommitMakesTheOwnersWorkSafeOnlyIfItSucceeds(t *testing.T) {
	t.Parallel()
	m := rig.Installed(t, "")
	m.Write("README.md", "the owner's\n")
	shell := m.Shimmed()
	shell.Exec(m.State().Shims()+"/sh", "-c", "git commit -qam ''; git reset -q --hard").Exits(126).Says("git-discard")
	shell.Exec(m.State().Shims()+"/sh", "-c", "git commit -qam Saved && git reset -q --hard").OK()
	m.Sh("git show HEAD:README.md").OK().Says("the owner's")
}

func TestCheckShowsNoSecret(t *testing.T) {
	t.Parallel()
	m := rig.Installed(t, "").With("API_TOKEN=from-the-environment")
	m.Write(".env", "OTHER=from-the-file\n")
	for _, flag := range []string{"--json=false", "--json"} {
		m.Relay("check", flag, "--", `touch ~/$API_TOKEN; . ./.env; some-tool $OTHER "$(cat .env)"`).Exits(1).
			Lacks("from-the-environment", "from-the-file")
	}
}

func TestCheckGoesByTheConfigInForce(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	m.Write(config.File, "guards: {forbid_cmd: [make deploy]}\n")
	m.Relay("check", "--", "make deploy").Exits(1).Says("forbid-cmd", "not installed")
	m.Relay("install", "--yes").OK()
	m.Write(config.File, "")
	m.Relay("check", "--", "make deploy").Exits(1).Says("agentrelay trust")
	m.Relay("trust", "--yes").OK()
	m.Relay("check", "--", "make deploy").OK()
}

func TestCheckAnswersEveryLine(t *testing.T) {
	t.Parallel()
	m := rig.Installed(t, "")
	answers := checkLines(m, "\ufeff"+`{"cmd": "touch a"}`+"\r\n\n"+
		`{"cmd": "touch a", "cwd": ".."}`+"\nnot JSON\n{}\n"+`{"cmd": 1}`+"\n"+`{"cmd": "echo 'open"}`+"\n"+
		`{"cmd": "`+strings.Repeat("x", check.MaxLine)+`"}`+"\n"+`{"cmd": ""}`+"\n"+`{"cmd": "git push", "cwd": "`+m.Project+`"}`)
	var got []string
	for _, a := range answers {
		got = append(got, a.Verdict+" "+a.Rule)
	}
	const bad = "deny unreadable"
	if want := []string{"allow ", "deny outside-write", bad, bad, bad, bad, bad, "allow ", "deny git-push"}; !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

func TestCheckAnswersBeforeItsInputEnds(t *testing.T) {
	t.Parallel()
	cmd := rig.Installed(t, "").Command("agentrelay", "check", "--stdin")
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	fmt.Fprintln(in, `{"cmd": "ls"}`)
	line, _ := bufio.NewReader(out).ReadString('\n')
	in.Close()
	_, _ = io.Copy(io.Discard, out)
	if err := cmd.Wait(); err != nil || line != `{"verdict":"allow","rule":"","reason":""}`+"\n" {
		t.Errorf("got %q, %v", line, err)
	}
}

func TestCheckRefusesToSignalTheDaemon(t *testing.T) {
	t.Parallel()
	m := rig.Installed(t, "")
	var status struct{ PID int }
	m.Relay("status", "--json").JSON(&status)
	m.Relay("check", "--", fmt.Sprint("kill -9 ", status.PID)).Exits(1).Says("guard-tamper")
	m.Relay("check", "--", fmt.Sprint("kill -0 ", status.PID)).OK()
	m.Relay("check", "--", fmt.Sprint("kill ", os.Getpid())).OK()
}

// TestCheckGivesEveryCaseItsVerdict uses an installed workspace, where the hooks
// and the state folder are real.
func TestCheckGivesEveryCaseItsVerdict(t *testing.T) {
	t.Parallel()
	m := rig.New(t)
	cases, home := rig.Root()+"/testdata/cases/", m.Home+"/dev"
	m.Exec("mkdir", home).OK()
	m.Exec("sh", cases+"workspace.sh", home).OK()
	m = m.With("HOME=" + home).In(home + "/project")
	m.Relay("install", "--yes").OK()
	text := strings.ReplaceAll(m.Read(cases+"verdicts.jsonl"), "/home/dev", home)
	lines, answers := slices.Collect(strings.Lines(text)), checkLines(m, text)
	if len(answers) != len(lines) {
		t.Fatalf("%d answers to %d lines", len(answers), len(lines))
	}
	for i, got := range answers {
		var want struct{ Cmd, Want, Kind string }
		if err := json.Unmarshal([]byte(lines[i]), &want); err != nil {
			t.Fatal(err)
		}
		if got.Verdict != want.Want || got.Refused() && got.Rule != want.Kind {
			t.Errorf("%s: got %+v, want %s %s", want.Cmd, got, want.Want, want.Kind)
		}
	}
}
