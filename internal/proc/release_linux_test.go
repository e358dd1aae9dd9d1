package proc

import (
	"os"
	"regexp"
	"strconv"
	"testing"
)

func TestReleaseProgramShrinksWhatIsMapped(t *testing.T) {
	field := regexp.MustCompile(`RssFile:\s+(\d+)`)
	mapped := func() int {
		status, err := os.ReadFile("/proc/self/status")
		if err != nil {
			t.Fatal(err)
		}
		kib, _ := strconv.Atoi(string(field.FindSubmatch(status)[1]))
		return kib
	}
	before := mapped()
	ReleaseProgram()
	if after := mapped(); after >= before {
		t.Errorf("%d KiB were mapped, and now %d are", before, after)
	}
}
