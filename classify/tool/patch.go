package tool

import (
	"strings"

	"agentrelay/classify/action"
)

func init() {
	register([]Tool{{Names: "patch gpatch", Run: runPatch, Options: "p,strip= i,input=read o,output=write d,directory=dir r,reject-file=write " +
		"F,fuzz= D,ifdef= B,prefix= Y,basename-prefix= z,suffix= V,version-control= g,get= dry-run,C,check:dry"}})
}

func runPatch(c Call, a *Args) string {
	diff := c.Stdin
	if name := a.Operand(1); name != "" {
		c.Read(name)
	} else if name := a.Value("i"); name != "" {
		diff = c.Content(name)
	}
	switch {
	case a.Dry || a.Has("o"):
	case len(a.Operands) > 0:
		c.Write(a.Operands[0])
	case !action.Known(diff):
		c.Keep(".")
	default:
		for _, name := range patchedFiles(diff) {
			c.Write(stripElements(name, a))
		}
	}
	return action.Unknown
}

// patchedFiles returns the name in each header of a unified diff: the new one,
// or the old one if the file is removed.
func patchedFiles(diff string) []string {
	var names []string
	header := func(line string) string {
		name, _, _ := strings.Cut(strings.TrimSpace(line[4:]), "\t")
		return name
	}
	previous := ""
	for line := range strings.Lines(diff) {
		if strings.HasPrefix(line, "+++ ") && strings.HasPrefix(previous, "--- ") {
			name := header(line)
			if name == "/dev/null" {
				name = header(previous)
			}
			names = append(names, name)
		}
		previous = line
	}
	return names
}

// stripElements applies patch's -p, without which only the base name counts.
func stripElements(name string, a *Args) string {
	if !a.Has("p") {
		return baseName(name)
	}
	for n := smallNumber(a.Value("p")); n > 0 && name != ""; n-- {
		_, name, _ = strings.Cut(name, "/")
	}
	return name
}
