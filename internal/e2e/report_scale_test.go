package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"runtime"
	"syscall"
	"testing"
	"time"

	"agentrelay/internal/journal"
	"agentrelay/internal/rig"
)

// reportOfEvents returns a machine whose journal is one run of so many commands,
// all different. One in ten is refused, and the last by a rule of its own.
func reportOfEvents(t testing.TB, events int) *rig.Machine {
	t.Helper()
	m := rig.Installed(t, workCheck)
	m.Relay("stop")
	path := m.State().Journal() + "/000001.jsonl"
	m.Write(path, "")
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	out, at := bufio.NewWriter(file), time.Now().UTC().Add(-9*time.Hour)
	write := func(e journal.Event) {
		at = at.Add(8 * time.Hour / time.Duration(events))
		e.V, e.Time, e.Run = 1, at, "20270102-030400-k3xq7a"
		_ = json.NewEncoder(out).Encode(e) // Flush reports it
	}
	write(journal.Event{Kind: journal.RunStart, Command: "agent"})
	for i := 1; i <= events; i++ {
		e := journal.Event{Kind: journal.Allow, Entrance: "shim", Dir: m.Project, Minor: i%2 == 1, Command: fmt.Sprintf(`grep -rn "case %d:" internal/parser --include=*.go`, i)}
		switch {
		case i == events:
			e.Kind, e.Rule = journal.Deny, "privilege"
		case i%10 == 0:
			e.Kind, e.Rule, e.Reason = journal.Deny, "forbid-cmd", "the owner has forbidden this command"
		case i%10 == 1:
			e.Unknown = []string{fmt.Sprint("tool", i)}
		}
		write(e)
	}
	write(journal.Event{Kind: journal.RunEnd, Exit: new(0)})
	if err := out.Flush(); err != nil {
		t.Fatal(err)
	}
	return m
}

func TestReportOfManyCommandsIsBounded(t *testing.T) {
	t.Parallel()
	m := reportOfEvents(t, 50_000)
	for format, limit := range map[string]int{"text": 10_000, "md": 10_000, "json": 1 << 20, "html": 1 << 20} {
		if r := m.Relay("report", "--format", format).Exits(1).Says("4,989 more refusals", "privilege"); len(r.Stdout) > limit {
			t.Errorf("%s takes %d bytes", format, len(r.Stdout))
		}
	}
	m.Relay("report", "--format", "html").Says("of 50,000 commands, and leaves out 47,000", "case 2:", "case 49998:")
}

// BenchmarkReport makes the page for a million events, against a tenth as many.
func BenchmarkReport(b *testing.B) {
	var peak int64
	page := func(m *rig.Machine) func() {
		return func() {
			cmd := m.Command("agentrelay", "report", "--format", "html")
			m.Finish(cmd).Exits(1)
			peak = max(peak, cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
		}
	}
	rig.Compare(b, page(reportOfEvents(b, 1_000_000)), rig.Baseline{Name: "tenth", Run: page(reportOfEvents(b, 100_000))})
	if runtime.GOOS == "linux" {
		peak <<= 10
	}
	b.ReportMetric(float64(peak)/1e6, "peak-MB")
}

// BenchmarkLog prints a journal of a million events, against a tenth as many, and
// against the tool that would pick the same lines out of its file.
func BenchmarkLog(b *testing.B) {
	long, short := reportOfEvents(b, 1_000_000), reportOfEvents(b, 100_000)
	for _, c := range []struct{ name, flag, grep string }{{"text", "", `-v '"minor":true'`}, {"json", "--json", `-v '"minor":true'`}, {"refused", "--refused", `'"kind":"deny"'`}} {
		b.Run(c.name, func(b *testing.B) {
			// A pipe keeps grep from stopping at its first match, as it does for /dev/null.
			log := "agentrelay log " + c.flag + " | cat"
			rig.Compare(b, long.Quiet("sh", "-c", log), rig.Baseline{Name: "tenth", Run: short.Quiet("sh", "-c", log)},
				rig.Baseline{Name: "grep", Run: long.Quiet("sh", "-c", "grep "+c.grep+` "$0"/*.jsonl | cat`, long.State().Journal())})
		})
	}
}
