package classify

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"agentrelay/classify/action"
)

func (e *evaluator) cd(args list) outcome {
	flags, operands := cutFlags(args.items, "")
	switch {
	case flags.has('-'): // a long option, which cd has none of
		return e.result(no)
	case len(operands) == 0:
		return e.changeDir(e.s.get("HOME"), false)
	case len(operands) > 1: // an error in bash; dash takes the first
		before := e.result(no)
		return e.both(before, e.changeDir(operands[0], false))
	case operands[0] == "-":
		e.print(action.Unknown)
		return e.changeDir(e.s.get("OLDPWD"), false)
	}
	return e.changeDir(operands[0], flags.has('P'))
}

// changeDir enters a folder. If there is none, an earlier command may still
// make it, so the outcome has both the new folder and the failure.
func (e *evaluator) changeDir(name string, physical bool) (o outcome) {
	if name == "" {
		return e.result(maybe)
	}
	dir := e.searchDir(name)
	if physical {
		dir = e.physical(dir)
	}
	if !hasHole(dir) {
		dir = path.Clean(dir)
	}
	e.charge(len(dir))
	if _, checkable := e.onDisk(dir); checkable && e.files.get(dir) == nil {
		if mode, ok := e.Stat(dir); !ok || !mode.IsDir() {
			o.failed = worlds{e.s}
		}
	}
	e.store("OLDPWD", variable{list: scalar(e.s.dir), attributes: exported})
	s := e.change()
	if s.dir = dir; s.vars.get("PWD") != nil {
		s.vars = s.vars.with("PWD", nil)
	}
	o.ok = worlds{s}
	return o
}

// searchDir returns the folder that a name stands for, by CDPATH.
func (e *evaluator) searchDir(name string) string {
	if search := e.s.get("CDPATH"); search != "" && !hasHole(search) && strings.IndexAny(name, "./") != 0 {
		for parent := range strings.SplitSeq(search, ":") {
			dir := e.path(path.Join(parent, name))
			if mode, ok := e.Stat(dir); ok && mode.IsDir() {
				return dir
			}
		}
	}
	return e.path(name)
}

// physical returns dir without symbolic links, as far as that can be told.
func (e *evaluator) physical(dir string) string {
	if onDisk, ok := e.onDisk(dir); ok {
		resolved, _ := filepath.EvalSymlinks(onDisk)
		return cmp.Or(resolved, onDisk)
	}
	return dir
}

func (e *evaluator) pushd(args list) outcome {
	flags, operands := cutFlags(args.items, "")
	stack := append(slices.Clip(e.s.dirStack), e.s.dir)
	e.charge(len(stack) * itemSize)
	var target string
	switch top := len(stack) - 2; {
	case len(flags) > 0 || len(operands) > 0 && strings.HasPrefix(operands[0], "+"):
		return e.loseDirs(flags.has('n'))
	case len(operands) > 0 && operands[0] == "-":
		target = e.s.get("OLDPWD")
	case len(operands) > 0:
		target = operands[0]
	case top < 0:
		return e.result(no)
	default:
		target, stack = stack[top], slices.Delete(stack, top, top+1)
	}
	return e.enterWithStack(target, stack)
}

func (e *evaluator) popd(args list) outcome {
	top := len(e.s.dirStack) - 1
	switch {
	case len(args.items) > 0:
		return e.loseDirs(args.items[0] == "-n")
	case top < 0:
		return e.result(no)
	case hasHole(e.s.dirStack[top]) && top == 0:
		return e.loseDirs(false)
	}
	return e.enterWithStack(e.s.dirStack[top], e.s.dirStack[:top])
}

func (e *evaluator) enterWithStack(dir string, stack []string) outcome {
	e.print(action.Unknown)
	o := e.changeDir(dir, false)
	o.ok = e.then(outcome{ok: o.ok}, func() { e.change().dirStack = stack }).ok
	return o
}

// loseDirs stands for a rearrangement of the folder stack.
func (e *evaluator) loseDirs(stays bool) outcome {
	s := e.change()
	if s.dirStack = []string{action.Unknown}; !stays {
		s.dir = action.Unknown
	}
	return e.printsUnknown(maybe)
}

func (e *evaluator) pwd(args list) outcome {
	if slices.Contains(args.items, "-P") {
		e.print(e.physical(e.s.dir) + "\n")
	} else {
		e.print(e.s.dir + "\n")
	}
	return e.result(yes)
}
