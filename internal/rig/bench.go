package rig

import (
	"cmp"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

// A Baseline is something to hold a measurement against.
type Baseline struct {
	Name string
	Run  func()
}

// Compare times subject and the baselines in turns, so that a busy machine slows
// them alike. It reports the subject's median in ms, and its ratio to the median
// of each baseline.
func Compare(b *testing.B, subject func(), baselines ...Baseline) {
	b.Helper()
	CompareAfter(b, func() {}, subject, baselines...)
}

// CompareAfter is [Compare] with an untimed step before each round.
func CompareAfter(b *testing.B, prepare, subject func(), baselines ...Baseline) {
	b.Helper()
	all := append([]Baseline{{Run: subject}}, baselines...)
	times := make([][]time.Duration, len(all))
	for round := 0; b.Loop(); round++ {
		prepare()
		for turn := range all {
			i := (turn + round) % len(all)
			start := time.Now()
			all[i].Run()
			times[i] = append(times[i], time.Since(start))
		}
	}
	median := func(i int) float64 {
		slices.Sort(times[i])
		return times[i][len(times[i])/2].Seconds() * 1000
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(0), "ms")
	for i, baseline := range baselines {
		b.ReportMetric(median(i+1), "ms-"+baseline.Name)
		b.ReportMetric(median(0)/median(i+1), "x-"+baseline.Name)
	}
}

// Quiet returns a function that runs a command with no streams, and fails the
// test unless that succeeds. It adds as little as possible to the command's time.
func (m *Machine) Quiet(argv ...string) func() {
	m.T.Helper()
	return m.QuietFrom(nil, argv...)
}

// QuietFrom is [Machine.Quiet] with a file on stdin, from its start each time.
func (m *Machine) QuietFrom(stdin *os.File, argv ...string) func() {
	m.T.Helper()
	cmd := m.Command(argv...)
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		m.T.Fatal(err)
	}
	m.T.Cleanup(func() { _ = null.Close() })
	attr := &os.ProcAttr{Dir: cmd.Dir, Env: cmd.Environ(), Files: []*os.File{cmp.Or(stdin, null), null, null}}
	return func() {
		_, _ = attr.Files[0].Seek(0, io.SeekStart) // a file always can
		process, err := os.StartProcess(cmd.Path, argv, attr)
		if err != nil {
			m.T.Fatal(err)
		}
		if state, err := process.Wait(); err != nil || !state.Success() {
			m.T.Fatalf("%.200q: %v, %v", argv, state, err)
		}
	}
}

// Floor builds testdata/floor, the Go program that only execs its arguments.
func Floor(t testing.TB) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), "floor")
	cmd := exec.Command("go", "build", "-ldflags=-s -w", "-o", program+".built", "./testdata/floor")
	cmd.Dir, cmd.Env = Root(), append(os.Environ(), "CGO_ENABLED=0")
	// How a file was written can change how fast it starts, so this is a copy, as the shim is.
	for _, step := range []*exec.Cmd{cmd, exec.Command("cp", program+".built", program)} {
		if out, err := step.CombinedOutput(); err != nil {
			t.Fatalf("building the baseline: %v\n%s", err, out)
		}
	}
	return program
}
