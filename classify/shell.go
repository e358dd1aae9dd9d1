package classify

import (
	"cmp"
	"path"
	"strings"

	"agentrelay/classify/action"
	"agentrelay/classify/tool"
)

// A dialect is a family of shells.
type dialect uint8

const (
	bourne dialect = iota
	posix
	zsh
	// foreign shells share simple commands, quotes and pipes with the others.
	// What else they have is not understood, and not held against them.
	foreign
)

func shellNamed(name string) (dialect, bool) {
	switch strings.TrimRight(strings.TrimSuffix(strings.ToLower(name), ".exe"), "0123456789.-") {
	case "sh", "dash":
		return posix, true
	case "bash", "rbash", "ash", "hush", "ksh", "mksh", "lksh", "oksh", "pdksh", "posh", "yash":
		return bourne, true
	case "zsh":
		return zsh, true
	case "fish", "csh", "tcsh", "nu":
		return foreign, true
	}
	return bourne, false
}

func isShell(program string) bool {
	_, ok := shellNamed(path.Base(program))
	return ok
}

// Shell evaluates text as "sh -c" would, and returns its output.
func (e *evaluator) Shell(c tool.Call, text string) string {
	return e.newShell(c, invocation{}, "sh", func() outcome { return e.evaluate(text) })
}

func (e *evaluator) runShell(c tool.Call, d dialect) string {
	inv := parseInvocation(c.Argv[1:], d)
	name := c.Argv[0]
	shift := func() (word string) {
		if len(inv.operands) > 0 {
			word, inv.operands = inv.operands[0], inv.operands[1:]
		}
		return word
	}
	switch {
	case inv.inert:
		if !inv.command {
			c.Read(shift())
		}
		return action.Unknown
	case inv.command:
		text := shift()
		name = cmp.Or(shift(), name)
		return e.newShell(c, inv, name, func() outcome { return e.evaluate(text) })
	case !inv.stdin && len(inv.operands) > 0 && inv.operands[0] != "/dev/stdin":
		name = shift()
		return e.newShell(c, inv, name, func() outcome { return e.runScript(name) })
	case !inv.stdin:
		shift()
	}
	text, file := c.Stdin, ""
	if in := e.fds.input(0); in.text == text && !isStream(in.path) {
		file = in.path
	}
	c.Stdin = action.Unknown // the rest of the script
	return e.newShell(c, inv, name, func() outcome {
		if file != "" {
			return e.inScript(file, func() outcome { return e.evaluate(text) })
		}
		return e.evaluate(text)
	})
}

// newShell evaluates run in a shell process that c starts, and returns its output.
func (e *evaluator) newShell(c tool.Call, inv invocation, name string, run func() outcome) string {
	outer, parent := e.frame, e.s
	s := &state{env: c.Env, dir: c.Dir, args: list{items: inv.operands}, options: inv.options | parent.options&unseenCode}
	if s.env == nil {
		s.env = &environ{}
	}
	e.fromCode = e.fromCode || c.FromCode
	if e.remote = e.remote || c.Remote; e.remote {
		s.options |= unseenCode
	}
	for name := range parent.functions.names() {
		if f := parent.functions.get(name); f.exported {
			s.functions = s.functions.with(name, f)
		}
	}
	e.s, e.process = s, &process{identity: identity{name, inv.dialect}}
	e.call, e.loops, e.program, e.tested, e.aliasing = nil, nil, 0, false, nil
	e.lenient = e.lenient || inv.dialect == foreign
	out := e.newOutput(!c.Unheard)
	e.open(0, &input{text: c.Stdin}, nil)
	e.open(1, nil, out)

	ws := worlds{s}
	for _, file := range e.startupFiles(inv) {
		ws = e.all(e.each(ws, func() outcome { return e.sourceFile(scalar(file)) }))
	}
	e.finish(e.each(ws, run))
	e.frame, e.s = outer, parent
	return out.text()
}

// startupFiles returns the files that the command tells a new shell to read.
// The owner's own profile and BASH_ENV are not the command's doing.
func (e *evaluator) startupFiles(inv invocation) []string {
	if file, _ := e.s.Lookup("BASH_ENV"); file != "" && e.s.Changed("BASH_ENV") && !e.script {
		return append(inv.startup, file)
	}
	return inv.startup
}
