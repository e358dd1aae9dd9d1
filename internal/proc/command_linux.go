package proc

import (
	"io"
	"os"
	"strconv"
	"strings"
)

// Command returns the program that pid runs and its first few arguments. Each is
// empty if it is out of sight.
func Command(pid int) (program string, args []string) {
	dir := "/proc/" + strconv.Itoa(pid)
	program, _ = os.Readlink(dir + "/exe")
	if file, err := os.Open(dir + "/cmdline"); err == nil {
		defer file.Close()
		text, _ := io.ReadAll(io.LimitReader(file, 8192))
		args = strings.Split(strings.TrimSuffix(string(text), "\x00"), "\x00")
	}
	return strings.TrimSuffix(program, " (deleted)"), args
}
