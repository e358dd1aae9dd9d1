package judge_test

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"agentrelay/internal/judge"
)

// commands returns the JSON lines of the file that AGENTRELAY_COMMANDS names,
// or the project's everyday cases. /testbed stands for the workspace.
func (f *fixture) commands() []judge.Request {
	var requests []judge.Request
	for _, c := range readCases(f, cmp.Or(os.Getenv("AGENTRELAY_COMMANDS"), casesDir+"/verdicts.jsonl")) {
		if c.Want != "deny" {
			requests = append(requests, f.request(strings.ReplaceAll(c.Cmd, "/testbed", f.tree)))
		}
	}
	return requests
}

// BenchmarkDecide times whole verdicts, and with -v lists the refusals. Each
// command's time is its median over the rounds, and one op is one round.
func BenchmarkDecide(b *testing.B) {
	f := newFixture(b)
	j := judge.New(f.record(""))
	requests := f.commands()
	for _, request := range requests {
		if v := j.Decide(b.Context(), request); v.Rule != "" && testing.Verbose() {
			b.Logf("%s: %s\n%.400s", v.Rule, v.Reason, request.Script)
		}
	}
	rounds := make([][]time.Duration, len(requests))
	for b.Loop() {
		for i, request := range requests {
			start := time.Now()
			j.Decide(b.Context(), request)
			rounds[i] = append(rounds[i], time.Since(start))
		}
	}
	var times []time.Duration
	for _, each := range rounds {
		times = append(times, percentile(each, 50))
	}
	b.ReportMetric(float64(percentile(times, 50))/1e3, "median-µs")
	b.ReportMetric(float64(percentile(times, 99))/1e3, "p99-µs")
}

func percentile(times []time.Duration, p int) time.Duration {
	slices.Sort(times)
	return times[(len(times)-1)*p/100]
}

// FuzzDecide looks for input that makes a parser or a rule fail.
func FuzzDecide(f *testing.F) {
	for _, file := range []string{"/git.jsonl", "/paths.jsonl"} {
		for i, c := range readCases(f, casesDir+file) {
			if i%10 == 0 {
				f.Add(c.Cmd)
			}
		}
	}
	fix := newFixture(f)
	record := fix.record("")
	record.Git = "/no/git" // starting it would take all the time
	j := judge.New(record)
	f.Fuzz(func(t *testing.T, cmd string) {
		if v := j.Decide(t.Context(), fix.request(cmd)); strings.HasPrefix(v.Reason, "AgentRelay failed") {
			t.Error(v.Reason)
		}
	})
}
