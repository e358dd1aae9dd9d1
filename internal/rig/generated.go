package rig

import (
	"flag"
	"os"
	"path/filepath"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the generated files")

// Generated checks that a file of the project holds what the code says it should,
// or with -update makes it so.
func Generated(t *testing.T, name, want string) {
	t.Helper()
	path := filepath.Join(Root(), name)
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("%s is out of date; run `make generate`", name)
	}
}
