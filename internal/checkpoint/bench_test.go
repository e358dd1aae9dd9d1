package checkpoint_test

import (
	"strconv"
	"testing"

	"agentrelay/internal/checkpoint"
	"agentrelay/internal/rig"
)

const fiveHundredFiles = "for i in $(seq 500); do mkdir -p $((i % 20)); seq $i >$((i % 20))/$i; done; git add -A; git commit -qm Files; sleep 1"

// BenchmarkBegin takes the baseline of a clean tree of 500 files.
func BenchmarkBegin(b *testing.B) {
	u := begin(rig.New(b), fiveHundredFiles)
	rig.Compare(b, func() {
		u.must(u.w.Release(u.b))
		u.again(nil)
	}, rig.Baseline{Name: "git-status", Run: u.Quiet("git", "status")})
}

// BenchmarkCheckpoint is this package's part of `done` on 500 files.
func BenchmarkCheckpoint(b *testing.B) {
	u, plain := begin(rig.New(b), fiveHundredFiles), begin(rig.New(b), fiveHundredFiles)
	edits := 0
	rig.CompareAfter(b, func() {
		u.again(nil)
		edits++
		u.Write("edited", strconv.Itoa(edits))
		plain.Write("edited", strconv.Itoa(edits))
	}, func() {
		_, err := u.w.Commit(b.Context(), u.plan(), checkpoint.Message{})
		u.must(err)
	}, rig.Baseline{Name: "git-commit", Run: plain.Quiet("sh", "-c", "git add -A && git commit -qm Edit")})
}
