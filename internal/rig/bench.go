package rig

import (
	"cmp"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// fewestRounds gives even a slow command a median.
const fewestRounds = 5

// A Baseline is something to hold a measurement against.
type Baseline struct {
	Name string
	Run  func()
}

// Compare times subject and the baselines in turns, so that a busy machine slows
// them alike. It reports the median of each in ms; testdata/bench makes ratios of them.
func Compare(b *testing.B, subject func(), baselines ...Baseline) {
	b.Helper()
	CompareAfter(b, func() {}, subject, baselines...)
}

// CompareAfter is [Compare] with an untimed step before each round.
func CompareAfter(b *testing.B, prepare, subject func(), baselines ...Baseline) {
	b.Helper()
	all := append([]Baseline{{Run: subject}}, baselines...)
	times := make([][]time.Duration, len(all))
	for round := 0; round < fewestRounds-1 || b.Loop(); round++ {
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

// Input returns a file that holds content, for [Machine.QuietFrom].
func (m *Machine) Input(content string) *os.File {
	m.T.Helper()
	file, err := os.CreateTemp(m.Home, "input")
	if err == nil {
		m.T.Cleanup(func() { _ = file.Close() })
		_, err = file.WriteString(content)
	}
	if err != nil {
		m.T.Fatal(err)
	}
	return file
}

// GoRoot returns the folder of the Go toolchain, whose source is a real project's.
func GoRoot(t testing.TB) string {
	t.Helper()
	root, err := exec.Command(Need(t, "go"), "env", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(string(root))
}

// floorVar hands the floor to an offline benchmark, which has no Go cache.
const floorVar = "AGENTRELAY_TEST_FLOOR"

// Floor builds testdata/floor, the Go program that only execs its arguments.
func Floor(t testing.TB) string {
	t.Helper()
	if program := os.Getenv(floorVar); program != "" {
		return program
	}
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
