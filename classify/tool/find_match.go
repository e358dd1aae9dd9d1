package tool

import (
	"io/fs"
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/pattern"

	"agentrelay/classify/action"
)

// compile prepares the tests of names and paths.
func (n *findNode) compile() {
	for _, operand := range n.operands {
		operand.compile()
	}
	mode := pattern.EntireString
	if strings.HasPrefix(n.name, "-i") {
		mode |= pattern.NoGlobCase
	}
	if (n.testsName() || n.testsPath()) && action.Known(n.arg()) {
		if expr, err := pattern.Regexp(n.arg(), mode); err == nil {
			n.matcher, _ = regexp.Compile(expr)
		}
	}
}

// A chance says whether a test passes, when that may depend on more than a
// file's name and type.
type chance uint8

const (
	never chance = iota
	perhaps
	surely
)

func chanceOf(b bool) chance {
	if b {
		return surely
	}
	return never
}

// A foundFile is a file that find looks at.
type foundFile struct {
	path   string
	mode   fs.FileMode
	pruned bool
}

// apply evaluates the expression for a file, which gets this far by the given chance.
func (n *findNode) apply(f *foundFile, reached chance) chance {
	switch n.name {
	case "-a":
		all := surely
		for i := 0; i < len(n.operands) && all != never; i++ {
			all = min(all, n.operands[i].apply(f, min(reached, all)))
		}
		return all
	case "-o":
		some := never
		for i := 0; i < len(n.operands) && some != surely; i++ {
			some = max(some, n.operands[i].apply(f, min(reached, surely-some)))
		}
		return some
	case ",":
		last := surely
		for _, operand := range n.operands {
			last = operand.apply(f, reached)
		}
		return last
	case "!":
		if len(n.operands) == 1 {
			return surely - n.operands[0].apply(f, reached)
		}
	}
	return n.applyPrimary(f, reached)
}

var typeLetters = map[fs.FileMode]string{0: "f", fs.ModeDir: "d", fs.ModeSymlink: "l"}

func (n *findNode) applyPrimary(f *foundFile, reached chance) chance {
	switch {
	case n.matcher != nil && n.testsName():
		return chanceOf(n.matcher.MatchString(baseName(f.path)))
	case n.matcher != nil:
		return chanceOf(n.matcher.MatchString(f.path))
	}
	switch n.name {
	case "-type":
		if letter := typeLetters[f.mode.Type()]; letter != "" && action.Known(n.arg()) {
			return chanceOf(strings.Contains(n.arg(), letter))
		}
		return perhaps
	case "-prune":
		f.pruned = f.pruned || reached == surely
		return surely
	case "-false":
		return never
	case "-true", "-maxdepth", "-mindepth", "-depth", "-xdev", "-mount", "-follow", "-noleaf", "-daystart", "-regextype":
		return surely
	case "-delete", "-print", "-print0", "-exec", "-execdir", "-ok", "-okdir":
		if reached == surely {
			n.sure = append(n.sure, f.path)
		} else {
			n.possible = append(n.possible, f.path)
		}
		if !n.runsCommand() {
			return surely
		}
	}
	return perhaps
}
