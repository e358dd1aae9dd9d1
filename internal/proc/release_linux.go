package proc

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// ReleaseProgram unmaps the pages of this program's file that it has only read.
// They stay in the page cache while there is room, and come back when touched.
func ReleaseProgram() {
	smaps, _ := os.ReadFile("/proc/self/smaps") // without it nothing is released
	var start, end uintptr
	var unwritten [][2]uintptr
	readOnlyFile := false
	for line := range strings.Lines(string(smaps)) {
		switch fields := strings.Fields(line); {
		case len(fields) < 3:
		case !strings.HasSuffix(fields[0], ":"):
			_, err := fmt.Sscanf(fields[0], "%x-%x", &start, &end)
			readOnlyFile = err == nil && !strings.Contains(fields[1], "w") && strings.Contains(line, " /")
		case readOnlyFile && fields[0] == "Anonymous:" && fields[1] == "0": // a loader's relocations would be lost
			unwritten = append(unwritten, [2]uintptr{start, end - start})
		}
	}
	for _, pages := range unwritten {
		_, _, _ = unix.Syscall(unix.SYS_MADVISE, pages[0], pages[1], unix.MADV_DONTNEED)
	}
}
