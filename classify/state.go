package classify

import (
	"cmp"
	"slices"

	"agentrelay/classify/action"
	"agentrelay/classify/tool"
)

// A state is what one shell process holds at one moment. It is never changed
// once it is in use: see [evaluator.change].
type state struct {
	env       tool.Env // inherited, and overlaid by vars
	vars      table[variable]
	functions table[function]
	aliases   table[string]
	args      list
	dir       string
	dirStack  []string
	options   options
}

// change replaces the current state by a copy, which it returns for changing.
func (e *evaluator) change() *state {
	s := *e.s
	e.s = &s
	return e.s
}

// Lookup makes a state the environment of the programs that it starts.
func (s *state) Lookup(name string) (string, bool) {
	v := s.vars.get(name)
	switch {
	case v == nil && name == "PWD":
		return s.dir, true
	case v == nil:
		return s.env.Lookup(name)
	case v.attributes&exported == 0 || len(v.items) == 0:
		return "", false
	}
	return v.items[0], true
}

// Changed reports whether the command gave a variable a value of its own.
func (s *state) Changed(name string) bool {
	if s.vars.get(name) == nil {
		return s.env.Changed(name)
	}
	now, set := s.Lookup(name)
	before, wasSet := s.env.Lookup(name)
	return now != before || set != wasSet || s.env.Changed(name)
}

// variable returns a variable, without following references.
func (s *state) variable(name string) variable {
	if v := s.vars.get(name); v != nil {
		return *v
	}
	switch name {
	case "IFS":
		return variable{list: defaultIFS}
	case "OPTIND":
		return variable{list: scalar("1")}
	}
	if text, ok := s.Lookup(name); ok {
		return variable{list: scalar(text), attributes: exported}
	}
	if s.has(unseenCode) || setByShell[name] {
		return variable{list: unknownList}
	}
	return variable{}
}

var defaultIFS = scalar(" \t\n")

// setByShell holds the variables that shells give a value of their own.
var setByShell = setOf(`_ BASH BASHOPTS BASHPID BASH_ARGC BASH_ARGV BASH_COMMAND BASH_EXECUTION_STRING BASH_LINENO
	BASH_REMATCH BASH_SUBSHELL BASH_VERSINFO BASH_VERSION COLUMNS COPROC COPROC_PID DIRSTACK EPOCHREALTIME EPOCHSECONDS
	EUID FUNCNAME GROUPS HOSTNAME HOSTTYPE KSH_VERSION LINENO LINES MACHTYPE MATCH OSTYPE PATH PIPESTATUS PPID RANDOM
	SECONDS SHELL SHELLOPTS SHLVL SRANDOM UID ZSH_NAME ZSH_VERSION match pipestatus`)

// resolve follows references to the name that holds the value.
func (s *state) resolve(name string) string {
	for range maxLinkHops {
		v := s.vars.get(name)
		if v == nil || v.attributes&reference == 0 || len(v.items) == 0 {
			break
		}
		name = v.items[0]
	}
	return name
}

// get returns a variable's text, which is "" if it is unset.
func (s *state) get(name string) string {
	text, _ := s.variable(s.resolve(name)).text()
	return text
}

// store binds a name. If the name is not known, any variable may have changed.
func (e *evaluator) store(name string, v variable) {
	if hasHole(name) {
		e.setOption(unseenCode, true)
		return
	}
	if e.s.has(allExport) {
		v.attributes |= exported
	}
	e.charge(len(v.items) * itemSize)
	s := e.change()
	s.vars = s.vars.with(name, &v)
}

// set assigns text to a variable.
func (e *evaluator) set(name, text string) {
	e.assign(assignment{name: name, value: scalar(text)})
}

func (s *state) equal(t *state) bool {
	if s == t {
		return true
	}
	if s.dir != t.dir || s.options != t.options || !s.args.equal(t.args) || !slices.Equal(s.dirStack, t.dirStack) {
		return false
	}
	for name := range s.vars.changes(t.vars) {
		if !s.variable(name).equal(t.variable(name)) {
			return false
		}
	}
	return sameValues(s.functions, t.functions) && sameValues(s.aliases, t.aliases)
}

func sameValues[V comparable](a, b table[V]) bool {
	for name := range a.changes(b) {
		if x, y := a.get(name), b.get(name); x == nil || y == nil || *x != *y {
			return false
		}
	}
	return true
}

// either returns a state that stands for both s and t.
func (s *state) either(t *state) *state {
	both := *s
	both.dir, both.args = action.Either(s.dir, t.dir), s.args.either(t.args)
	both.options = s.options&t.options | (s.options|t.options)&(unseenCode|allExport|dotGlob|globStar|pipeFail)
	if !slices.Equal(s.dirStack, t.dirStack) {
		both.dirStack = []string{action.Unknown}
	}
	for name := range s.vars.changes(t.vars) {
		v := s.variable(name).either(t.variable(name))
		both.vars = both.vars.with(name, &v)
	}
	for name := range s.functions.changes(t.functions) {
		f, g := s.functions.get(name), t.functions.get(name)
		if f != nil && g != nil && *f == *g {
			continue
		}
		unsure := *cmp.Or(g, f)
		unsure.unsure = true
		both.functions = both.functions.with(name, &unsure)
	}
	for name := range s.aliases.changes(t.aliases) {
		both.aliases = both.aliases.with(name, cmp.Or(t.aliases.get(name), s.aliases.get(name)))
	}
	return &both
}
