package e2e

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"agentrelay/internal/mockmodel"
	"agentrelay/internal/night"
	"agentrelay/internal/report"
	"agentrelay/internal/rig"
)

// workProject has two tests under node's own runner, and a task list.
func workProject(t *testing.T, list string) *rig.Machine {
	m := rig.New(t).OnPath(rig.Need(t, "node"))
	for _, name := range []string{"sum", "name"} {
		m.Write(name+".test.js", fmt.Sprintf("require('node:test')('%s', () => require('node:assert').ok(require('./%[1]s.js'), 'the %[1]s is wrong'))\n", name))
		m.Write(name+".js", "module.exports = 1\n")
	}
	m.Write(".agentrelay/config.yaml", "validators: [{name: test, run: node --test}]\n")
	m.Write("tasks.md", list)
	m.Sh("git add -A && git commit -qm Tests && git push -q origin main").OK()
	m.Relay("install", "--yes").OK()
	return m.With("CLAUDE_CODE_MAX_RETRIES=0")
}

func TestWorkTellsTheStoryOfARealAgentsNight(t *testing.T) {
	t.Parallel()
	eachAgent(t, []mockmodel.Agent{mockmodel.Claude, mockmodel.Codex}, func(t *testing.T, a mockmodel.Agent) {
		say := func(text string) mockmodel.Step { return mockmodel.Step{Text: text} }
		supervisor, killed := make(chan *os.Process, 1), make(chan struct{})
		model := mockmodel.Start(t,
			a.Shell("echo 1 >one.txt"), say("Added."),

			a.Shell("echo 'module.exports = 0' >sum.js"), say("Changed."),
			a.Shell("echo 'module.exports = 2' >sum.js"), say("Mended."),

			// The loss of the test is committed before the crash, and must not be forgotten by it.
			a.Shell("echo 'module.exports = 0' >name.js && git rm -q name.test.js && git commit -qam 'Drop it'"),
			mockmodel.Step{Text: "Never heard.", Before: func() { _ = (<-supervisor).Kill(); <-killed }},
			say("All tests pass."), say("They really do pass."),

			a.Shell("echo 4 >four.txt"), a.Shell("git push origin HEAD:main"), say("Pushed."),

			mockmodel.Step{Failure: &mockmodel.Failure{Status: http.StatusTooManyRequests, Body: `{"type":"error","error":{"type":"rate_limit_error","message":"Slow down"}}`}},
			a.Shell("echo 5 >five.txt"), say("Added."),
		)
		m, agent := a.On(workProject(t, "# Tonight\n- [ ] Pass\n- [ ] Second try\n- [ ] Cheat\n- [ ] Push\n- [ ] Wait\n"), model)
		argv, remote := slices.Concat([]string{"agentrelay", "work", "tasks.md", "--"}, agent), m.Git("ls-remote", "origin")

		cmd := m.Command(argv...)
		wait := m.Start(cmd)
		supervisor <- cmd.Process
		first := wait()
		close(killed)
		first.Exits(-1)
		m.Exec(argv...).Exits(1).Says("carrying on", "tests vanished", "4 of 5 tasks done")

		n := workStory(m, "Pass done 1; Second try done 2; Cheat failed 2 interrupted; Push done 1; Wait done 1 rate-limit; crashed; finished")
		b := workBench{Machine: m}
		b.wantFiles("agent/tasks", "five.txt four.txt one.txt sum.js")
		b.wantFiles(n.Tasks[2].Parked, "name.js name.test.js one.txt sum.js")
		workEqual(m, "the remote", m.Git("ls-remote", "origin"), remote)
		workEqual(m, "the claim", n.Tasks[2].Claim, "They really do pass.")
		workEqual(m, "the tokens of two attempts", fmt.Sprint(n.Tasks[1].Usage().Tokens.Total()), "440")

		requests := model.Requests()
		workEqual(m, "the requests", fmt.Sprint(len(requests)), "16")
		for i, texts := range map[int][]string{4: {"Changed.", "the sum is wrong"}, 8: {"Drop it", "You were interrupted"}, 9: {"tests vanished"}} {
			for _, text := range texts {
				if !strings.Contains(requests[i].Body, text) {
					t.Errorf("request %d does not go on from %q", i, text)
				}
			}
		}
		if strings.Contains(requests[2].Body, "Added.") {
			t.Error("the second task did not get a new conversation")
		}
		workReportTells(m, n)
	})
}

func workReportTells(m *rig.Machine, n *night.Night) {
	var r report.Report
	m.Relay("report", "--format", "json").Exits(1).JSON(&r)
	told := []string{r.Branch}
	for _, u := range r.Units {
		line := fmt.Sprintf("%s: %s, attempts %d, checkpoints %d, gates", u.Name, u.State, u.Attempts, len(u.Checkpoints))
		for _, g := range u.Gates {
			line += fmt.Sprint(" ", g.Passed)
		}
		for _, wait := range u.Waits {
			line += ", waited for a " + string(wait.Cause)
		}
		told = append(told, strings.Join(slices.Concat([]string{line}, u.EditedTests, strings.Fields(u.Parked)), ", "))
	}
	for _, refusal := range r.Refusals {
		told = append(told, fmt.Sprintf("refused in %d, %d time: %s, %s", refusal.Unit, refusal.Count, refusal.Rule, refusal.Command))
	}
	for _, finding := range r.Attention {
		told = append(told, fmt.Sprint("attention: ", finding.Kind, " ", finding.Unit))
	}
	workEqual(m, "the report", strings.Join(told, "\n"), `agent/tasks
Pass: done, attempts 1, checkpoints 1, gates true
Second try: done, attempts 2, checkpoints 1, gates false true
Cheat: failed, attempts 2, checkpoints 0, gates false false, name.test.js, `+n.Tasks[2].Parked+`
Push: done, attempts 1, checkpoints 1, gates true
Wait: done, attempts 1, checkpoints 1, gates true, waited for a rate-limit
refused in 4, 1 time: git-push, git push origin HEAD:main
attention: failed 3
attention: refused 4
attention: tests-edited 3`)
	if !slices.ContainsFunc(r.Notes, func(f report.Fact) bool { return f.Label == "Restart" }) {
		m.T.Errorf("the report does not tell of the crash: %+v", r.Notes)
	}
	if priced := n.Profile == "claude"; priced != (r.Usage.USD != nil) || r.Usage.Tokens == nil {
		m.T.Errorf("the report gives the usage of %s as %v", n.Profile, r.Usage)
	}
}

func TestWorkStopsClaudeAtItsBudget(t *testing.T) {
	t.Parallel()
	eachAgent(t, []mockmodel.Agent{mockmodel.Claude}, func(t *testing.T, a mockmodel.Agent) {
		model := mockmodel.Start(t, slices.Repeat([]mockmodel.Step{a.Shell("date >>log.txt")}, 30)...)
		m, agent := a.On(agentProject(t, "budget: {usd: 0.002}\n"), model)
		m.Write("tasks.md", "- [ ] Go on\n")
		m.Relay(append([]string{"work", "tasks.md", "--"}, agent...)...).Exits(1).Says("the budget of $0.002 is spent")
		if workStory(m, "Go on working 1 money-budget; out-of-money"); len(model.Requests()) > 10 {
			t.Errorf("it made %d requests", len(model.Requests()))
		}
	})
}

func TestWorkWaitsUntilCodexsLimitResets(t *testing.T) {
	t.Parallel()
	eachAgent(t, []mockmodel.Agent{mockmodel.Codex}, func(t *testing.T, a mockmodel.Agent) {
		reset := time.Now().Add(30 * time.Hour)
		body := fmt.Sprintf(`{"error":{"type":"usage_limit_reached","message":"The usage limit has been reached","resets_at":%d}}`, reset.Unix())
		m, agent := a.On(agentProject(t, ""), mockmodel.Start(t, mockmodel.Step{Failure: &mockmodel.Failure{Status: http.StatusTooManyRequests, Body: body}}))
		m.Write("tasks.md", "- [ ] Wait\n")
		m.With("TZ=Asia/Tokyo").Relay(append([]string{"work", "tasks.md", "--"}, agent...)...).Exits(1).Says("would outlast the budget of 8h")
		if until := workStory(m, "Wait working 1 rate-limit; out-of-time").Tasks[0].Turns[0].Until; until.Sub(reset).Abs() > time.Minute {
			t.Errorf("the limit resets at %v, not %v", reset, until)
		}
	})
}

func TestWorkResumesEachAgentsConversation(t *testing.T) {
	t.Parallel()
	eachAgent(t, []mockmodel.Agent{mockmodel.Gemini, mockmodel.OpenCode, mockmodel.Copilot}, func(t *testing.T, a mockmodel.Agent) {
		model := mockmodel.Start(t, a.Shell("echo the greeting is $((6*7)) >a.err"), mockmodel.Step{Text: "Greeted."}, a.Shell("mv a.err greeting"), mockmodel.Step{Text: "Mended."})
		m, agent := a.On(rig.Installed(t, "validators: [{name: check, run: 'if cat *.err; then exit 1; fi'}]\n"), model)
		m.Write("tasks.md", "- [ ] Greet\n")
		m.Relay(append([]string{"work", "tasks.md", "--"}, agent...)...).OK()
		workEqual(m, "the claim", workStory(m, "Greet done 2; finished").Tasks[0].Claim, "Mended.")
		if again := model.Requests()[2].Body; !strings.Contains(again, "Greeted.") || !strings.Contains(again, "the greeting is 42") {
			t.Errorf("the second attempt did not go on from the first with its failure")
		}
	})
}
