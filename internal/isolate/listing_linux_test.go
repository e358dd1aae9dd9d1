package isolate

import (
	"fmt"
	"maps"
	"math"
	"os"
	"strings"
	"testing"
)

func TestAListingIsRememberedUntilItsFolderChanges(t *testing.T) {
	dir, memory := t.TempDir(), t.TempDir()+"/"+listingsFile
	const files = 400
	for i := range files {
		if err := os.WriteFile(fmt.Sprint(dir, "/", strings.Repeat("n", 200), i), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	search := func(settled int64) (remembered bool, entries map[string]entryKind) {
		l := newLister(memory)
		l.settled = settled
		defer l.save()
		return l.before != nil, maps.Collect(l.list(dir).entries())
	}
	search(0)
	if remembered, _ := search(math.MaxInt64); remembered {
		t.Error("a folder that had only just changed was remembered")
	}
	if remembered, entries := search(0); remembered != keepsStamps(dir) || len(entries) != files {
		t.Errorf("remembered: %t, with %d entries", remembered, len(entries))
	}

	// A program can put back the time of modification, as tar and rsync do.
	was, err := os.Stat(dir)
	for now := was; err == nil && stampOf(now) == stampOf(was); now, err = os.Stat(dir) {
		_ = os.Mkdir(dir+"/secrets", 0o700)
		_ = os.Chtimes(dir, was.ModTime(), was.ModTime())
	}
	if _, entries := search(0); entries["secrets"] != folderEntry {
		t.Error("a new entry was missed")
	}
	if err := os.Truncate(memory, 1000); err != nil && keepsStamps(dir) {
		t.Fatal(err)
	}
	if remembered, entries := search(0); remembered || len(entries) != files+1 {
		t.Errorf("after damage, remembered: %t, with %d entries", remembered, len(entries))
	}
}
