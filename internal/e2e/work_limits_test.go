package e2e

import (
	"fmt"
	"net"
	"testing"

	"agentrelay/internal/night"
)

func TestWorkRefusesBeforeAnyToken(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	port := listener.Addr().(*net.TCPAddr).Port
	for name, c := range map[string]struct {
		config, list string
		status       int
		says         []string
	}{
		"no validators": {"", "- [ ] a", 2, []string{"no validators", "agentrelay trust"}},
		"empty list":    {workCheck, "\n", 2, []string{"it is empty"}},
		"all checked":   {workCheck, "- [x] a", 1, []string{"no unchecked item"}},
		"setup fails":   {workCheck + "setup: touch junk; echo no such package; false\n", "- [ ] a", 2, []string{"the setup command", "no such package"}},
		"not installed": {"validators: [{name: test, run: node_modules/.bin/jest}]\n", "- [ ] a", 1, []string{"`setup: npm ci`", "--yes"}},
		"database port": {
			fmt.Sprintf("validators: [{name: db, run: 'exec 3<>/dev/tcp/127.0.0.1/%d'}]\n", port), "- [ ] a", 1,
			[]string{`validator "db" failed`, fmt.Sprintf("localhost:%d is out of reach in the sandbox", port)},
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := newWorkBench(t, c.config, c.list, "")
			b.Write("package.json", "{}")
			b.Write("package-lock.json", "{}")
			b.work().Exits(c.status).Says(c.says...)
			b.wantStarts("")
			b.Relay("report").Exits(1).Says("Nothing was done").Lacks("supervised command", "incomplete")
			b.Sh("git branch; git worktree list").Lacks("agent/", "worktrees")
		})
	}
}

func TestWorkNeedsItsAgentAndItsList(t *testing.T) {
	b := newWorkBench(t, workCheck+"setup: echo ready >made\n", "Just fix it.\n", "cp made fixed")
	b.Relay("work", "tasks.md").Exits(2).Says("the agent claude is not a program here")
	b.Relay("work", "nothing.md", "--", b.agent).Exits(2).Says("nothing.md does not exist")
	b.Relay("work", "tasks.md", "--isolation", "off", "--", "../bin/agent").OK().Says("all of it is one task", "not isolated")
	b.wantFiles("agent/tasks", "fixed")
}

func TestWorkStopsAnAgentThatGetsNowhere(t *testing.T) {
	b := newWorkBench(t, workCheck+"budget: {attempts: 1}\n", "- [ ] pushes\n- [ ] crashes\n", `
touch $task
case $task in
pushes) while :; do git push origin HEAD; sleep 0.1; done;;
crashes) echo "out of memory" >&2; exit 9;;
esac`)
	b.work().Exits(1).Says("refused 10 times (git-push)", "status 9: out of memory")
	n := workStory(b.Machine, "pushes failed 1 refusals; crashes failed 1 agent-error; finished")
	b.wantFiles(n.Tasks[1].Parked, "crashes")
}

func TestWorkStopsASilentAgent(t *testing.T) {
	b := newWorkBench(t, workCheck, "- [ ] quiet\n", `echo working; touch quiet; [ $n = 2 ] || hang`)
	b.work("--silence", "4s").OK()
	workStory(b.Machine, "quiet done 2 silence; finished")
	b.Sh("cat ~/notes/quiet.2").Says("no progress for 4s")
}

func TestWorkKeepsToItsTime(t *testing.T) {
	b := newWorkBench(t, workCheck+"budget: {time: 5s}\n", "- [ ] slow\n", `touch slow; [ $n = 2 ] || hang`)
	b.work().Exits(1).Says("the budget of 5s is used up")
	b.work().Exits(1).Says("pass --yes to grant as much again")
	b.work("--yes").OK()
	workStory(b.Machine, "slow done 1 time-budget; out-of-time; finished")
}

func TestWorkWaitsForAnyAgent(t *testing.T) {
	b := newWorkBench(t, workCheck+"budget: {attempts: 1}\n", "- [ ] one\n", `if [ $n = 1 ]; then echo "curl: (6) Could not resolve host" >&2; exit 1; fi; touch one`)
	b.work().OK().Says("waiting")
	workStory(b.Machine, "one done 1 network; finished")
}

func TestWorkDoesNotWaitForWhatOnlyLooksLikeALostNetwork(t *testing.T) {
	b := newWorkBench(t, workCheck+"budget: {attempts: 1}\n", "- [ ] database\n- [ ] always\n", `
case $task in
database) echo "connect ECONNREFUSED 127.0.0.1:5432" >&2;;
always) echo "FAIL: connection reset by peer" >&2;;
esac; exit 1`)
	b.work("--silence", "7s").Exits(1).Says("status 1: FAIL: connection reset")
	tasks := workNight(b.Machine).Tasks
	gateWant(t, "the waits for a local port", len(tasks[0].Waits), 0)
	if last := tasks[1]; last.State != night.Failed || len(last.Waits) == 0 || len(last.Waits) > 2 {
		t.Errorf("it should have waited once or twice, then failed: %+v", last)
	}
}

func TestWorkKeepsToItsTokens(t *testing.T) {
	// Like Codex, it counts at the end of a turn, and for the whole conversation.
	b := newWorkBenchAs(t, "codex", `prompt=${!#}`, workCheck+"budget: {tokens: 2500}\n", "- [ ] twice\n- [ ] once\n- [ ] never\n", `
echo '{"type":"thread.started","thread_id":"talk-'$task'"}'
if [ $task.$n = twice.1 ]; then touch broken; else rm -f broken; touch $task; fi
echo '{"type":"turn.completed","usage":{"input_tokens":'$n'000}}'`)
	b.work().Exits(1).Says("the budget of 2.5k tokens is spent", "3.0k tokens, cost not measured", "budget.usd: Codex reports no cost").Lacks("$0")
	workStory(b.Machine, "twice done 2; once done 1; never waiting 0; out-of-tokens")
	b.Relay("report").Exits(1).Says("the token budget ran out")
}

// newWorkClaude makes an agent that speaks like Claude Code. `spend N` sends a message
// of N million tokens, and `result USD` the conversation's running total.
func newWorkClaude(t *testing.T, config, list, script string) workBench {
	return newWorkBenchAs(t, "claude", `prompt=${!#}`, workCheck+config, list, `
printf '%s\n' "$@" >$notes/$task.$n.args
echo '{"type":"system","subtype":"init","session_id":"talk-'$task'"}'
spend() { echo '{"type":"assistant","message":{"id":"m'$RANDOM'","model":"claude-haiku","content":[{"text":"On it."}],"usage":{"input_tokens":'$1'000000}}}'; }
result() { echo '{"type":"result","total_cost_usd":'$1',"result":"Done."}'; }
fail() { echo '{"type":"result","is_error":true,"api_error_status":'$1',"result":"'$2'"}'; exit 1; }
limit() { echo '{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":'$(($(date +%s) + $1))'}}'; fail 429 Limit; }
`+script)
}

func TestWorkKeepsToItsMoney(t *testing.T) {
	b := newWorkClaude(t, "budget: {usd: 10}\n", "- [ ] twice\n- [ ] greedy\n- [ ] never\n", `
case $task.$n in
twice.1) touch broken; spend 1; result 2;;
twice.2) mv broken twice; spend 1; result 5;;
greedy.1) spend 3; spend 3; hang;;
esac`)
	b.work().Exits(1).Says("the budget of $10 is spent", "about $11.00").Lacks("can't be enforced")
	n := workStory(b.Machine, "twice done 2; greedy working 1 money-budget; never waiting 0; out-of-money")
	workEqual(b.Machine, "the cost across a resume", n.Tasks[0].Usage().String(), "$5.00, 2.0M tokens")
	b.Sh("cat ~/notes/twice.2.args").Says("--resume=talk-twice", "--max-budget-usd=8").Lacks("Task:")
	b.Sh("cat ~/notes/greedy.1.args").Lacks("--resume")
	b.work().Exits(1)
	b.wantStarts("twice twice greedy")
}

func TestWorkWaitsForALimitToReset(t *testing.T) {
	b := newWorkClaude(t, "budget: {attempts: 1, time: 1h}\n", "- [ ] soon\n- [ ] late\n", `
case $task.$n in
soon.1) spend 1; limit 4;;
soon.2) touch soon; result 1;;
late.1) limit 7200;;
esac`)
	b.work().Exits(1).Says("would outlast the budget of 1h")
	soon := workStory(b.Machine, "soon done 1 rate-limit; late working 1 rate-limit; out-of-time").Tasks[0]
	if len(soon.Waits) != 1 || soon.Waits[0].Cause != night.RateLimit || soon.Turns[0].Until.IsZero() || soon.Turns[1].Began.Before(soon.Turns[0].Until) {
		t.Errorf("it did not wait for the reset: %+v", soon)
	}
	b.Sh("cat ~/notes/soon.2.args").Says("--resume=talk-soon")
}

func TestWorkDoesNotWaitForAModelThatIsNotAllowed(t *testing.T) {
	b := newWorkClaude(t, "network: {allow: [registries]}\n", "- [ ] one\n", `fail 0 "Connection refused"`)
	b.work().Exits(1).Says("can't reach its model", "allow: [registries, model]")
}

func TestWorkCallsForHelpWhenStuck(t *testing.T) {
	b := newWorkClaude(t, "notify: (echo $AGENTRELAY_EVENT; cat) >>~/notified\n", "- [ ] one\n", `
case $n in
1) echo "error: unknown option" >&2; exit 1;;
2) fail 401 Expired;;
3) fail 402 Empty;;
4) echo "No conversation found" >&2; exit 1;;
5) touch one; result 1;;
esac`)
	b.work().Exits(1).Says("did not get started", "unknown option")
	b.work().Exits(1).Says("Claude Code is not logged in")
	b.work().Exits(1).Says("has no credit")
	b.work().Says("a new one starts")
	workStory(b.Machine, "one done 1 no-start login credit lost-session; stuck; stuck; stuck; finished")
	b.Sh("cat ~/notes/one.5.args").Says("Task: one").Lacks("--resume")
	b.Sh("cat ~/notified").Says("stuck\n", "log in or set its key")
}
