package main

import "fmt"

// A target is the most that one figure of a benchmark should be.
type target struct {
	benchmark, unit string
	most            float64
}

var targets = []target{
	{"Decide", "median-µs", 30},
	{"Decide", "p99-µs", 1000},
	{"Shim/sh", "x-go-exec", 1.25},
	{"Shim/no-daemon", "ms", 30},
	{"AgentHook/shell", "x-empty-go", 1.4},
	{"AgentHook/write", "x-empty-go", 1.4},
	{"AgentHook/edit", "x-empty-go", 1.4},
	{"AgentHook/refusal", "x-empty-go", 1.4},
	{"PrePush/alone", "ms-over-bare", 2.5},
	{"PrePush/chained", "ms-over-bare", 2.5},
	{"RunNative/codex", "x-codex", 0.5},
	{"InRun/exec", "ms-over-bare", 150},
	{"InRun/shim", "x-go-exec", 1.25},
	{"InRun/hook", "x-empty-go", 1.4},
	{"BuildIsolated", "x-bare", 1.03},
	{"AgentRun", "x-bare", 1.05},
	{"Tree/500/done", "ms", 45},
	{"Tree/50000/done", "x-add+commit", 2},
	{"Tree/50000/rm", "x-add+write-tree", 0.1},
	{"DaemonIdle", "MiB-resident", 12},
	{"DaemonIdle", "wake-ups/30s", 0},
	{"DaemonAfterAMillionVerdicts", "MiB-grown", 1},
	{"DaemonAfterAMillionVerdicts", "descriptors-grown", 0},
	{"Report", "ms", 2000},
	{"Report", "peak-MB", 150},
	{"Report", "x-tenth", 10},
}

func (t target) verdict(r result) string {
	switch value, ok := r.figure(t.unit); {
	case !ok:
		return "NOT MEASURED: " + t.unit
	case value > t.most:
		return fmt.Sprintf("MISSED: %s %s > %g", t.unit, short(value), t.most)
	default:
		return fmt.Sprintf("met: %s %s ≤ %g", t.unit, short(value), t.most)
	}
}
