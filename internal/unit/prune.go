package unit

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agentrelay/internal/workspace"
)

// What is kept of ended units.
const (
	// keptWhole is how long every record and all evidence stay, the latter within evidenceRoom.
	keptWhole    = 90 * 24 * time.Hour
	evidenceRoom = 512 << 20
	// mostUnits is how many of the latest units that did something stay for good, with
	// their evidence abridged. A listing of checkpoints goes back no further.
	mostUnits = 5000
)

// pruneDaily prunes the workspace's records, unless that was done within a day.
// What fails is tried again the next day.
func (t *Tree) pruneDaily() {
	mark := filepath.Join(t.trusted.State.Units(), "pruned")
	if info, err := os.Stat(mark); err == nil && time.Since(info.ModTime()).Abs() < 24*time.Hour {
		return
	}
	if os.WriteFile(mark, []byte("\n"), 0o600) != nil {
		return
	}
	since := time.Now().Add(-keptWhole)
	units, _ := List(t.trusted.State)
	cited, kept := map[string]bool{}, 0
	for _, u := range slices.Backward(units) {
		if !u.Open() && u.Ended.Before(since) && (u.Idle() || kept >= mostUnits) {
			_ = os.Remove(recordFile(t.trusted.State, u.ID))
			continue
		}
		if !u.Idle() {
			kept++
		}
		for _, attempt := range u.Attempts {
			cited[attempt.Evidence] = true
		}
	}
	_ = t.evidence.Prune(since, evidenceRoom, cited)
	t.pruneTrees(since)
}

// pruneTrees drops the files of worktrees that are long gone, and the pins that no
// open unit needs.
func (t *Tree) pruneTrees(since time.Time) {
	present := []string{key(t.trusted.Main)}
	for _, tree := range workspace.Linked(t.trusted.CommonDir) {
		present = append(present, key(tree.Root))
	}
	dir := slotsDir(t.trusted.State)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		owner, _, _ := strings.Cut(entry.Name(), ".")
		if info, err := entry.Info(); err == nil && info.ModTime().Before(since) && !slices.Contains(present, owner) {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}

	var pinned []string
	slots, err := openSlots(t.trusted.State)
	for _, s := range slots {
		pinned = append(pinned, s.Baseline.Snapshots...)
	}
	if err == nil {
		_ = t.snapshots.Store.UnpinAbandoned(pinned)
	}
}
