package tool

import (
	"strings"
	"sync"

	"agentrelay/classify/action"
)

// A Tool is one row of the table: what is known of a program or a subcommand.
// A row with only Names is a program that does nothing of interest.
type Tool struct {
	// Names lists the spellings, separated by spaces.
	Names string
	// Options lists the options, separated by spaces, each as
	//
	//	NAME[,NAME...][=|=?|==|:][ROLE]
	//
	// "=" takes a value, "=?" only an attached one, "==" two values, and ":"
	// gives a role to a flag. A one-letter name is a short option. So
	// "r,R,recursive o,output=write n,dry-run:dry" has three options. A flag
	// that is not listed is still parsed, under the name it was typed with. A
	// subcommand also has its parents' options.
	Options string
	// Operands gives each operand a role, as in "text read... write". At most
	// one role repeats. See [roles] for the list.
	Operands string
	Style    Style
	// Does is reported, with Detail, unless the call is a dry run.
	Does   action.Kind
	Detail string
	// Subs are the subcommands. The rest of the row applies when none matches.
	Subs []Tool
	// Run does what a row can't say, after the roles have been applied, and
	// returns the program's output. Without it the output is [Call.Filtered].
	Run func(c Call, a *Args) string

	once sync.Once
	spec *Spec
}

// Style is a set of ways in which a program departs from GNU getopt.
type Style uint8

// The styles. A subcommand inherits SingleDash and Exact.
const (
	// InOrder ends the options at the first operand.
	InOrder Style = 1 << iota
	// SingleDash reads -name as a long option, so there are no clusters.
	SingleDash
	// Exact accepts no abbreviation of a long option.
	Exact
	// Raw parses nothing: every argument is an operand.
	Raw
	// NoHelp runs the row even after --help or --version.
	NoHelp
)

var groups [][]Tool

// register adds rows to the table. Call it from init: it only keeps the slice,
// and a row is compiled when it is first used.
func register(rows []Tool) { groups = append(groups, rows) }

var table = sync.OnceValue(func() map[string]*Tool {
	byName := make(map[string]*Tool, 1024)
	for _, rows := range groups {
		index(byName, rows)
	}
	return byName
})

func index(byName map[string]*Tool, rows []Tool) {
	for i := range rows {
		for name := range strings.FieldsSeq(rows[i].Names) {
			byName[name] = &rows[i]
		}
	}
}

// lookup finds a program's row, also under a name that differs by case, a
// Windows suffix or a version, as in "python3.12" and "gcc-13".
func lookup(name string) *Tool {
	rows := table()
	if t := rows[name]; t != nil {
		return t
	}
	name = strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(name), ".exe"), ".cmd")
	if t := rows[name]; t != nil {
		return t
	}
	return rows[strings.TrimRight(name, "0123456789.-")]
}

// compiled returns the row's parser. parent is nil for a program.
func (t *Tool) compiled(parent *Spec) *Spec {
	t.once.Do(func() {
		t.spec = newSpec(t.Options, t.Style, parent)
		t.spec.operands = newLayout(t.Operands)
		if len(t.Subs) > 0 {
			t.spec.subs = map[string]*Tool{}
			index(t.spec.subs, t.Subs)
		}
	})
	return t.spec
}

// Run reports what a program would do to c.Host, and returns what it would
// print: [action.Unknown] if that is not known.
func Run(c Call) (stdout string) {
	if len(c.Argv) == 0 {
		return ""
	}
	if t := lookup(c.Name()); t != nil {
		return t.run(c, c.Argv[1:])
	}
	return runUnknown(c)
}

// run applies the row, or that of the subcommand which words select.
func (t *Tool) run(c Call, words []string) string {
	a := &Args{}
	for spec := t.compiled(nil); ; spec = t.compiled(spec) {
		sub, rest := a.parse(spec, words)
		if sub == nil {
			break
		}
		t, words = sub, rest
	}
	if a.Help && t.Style&NoHelp == 0 {
		return action.Unknown
	}
	c = a.applyRoles(c)
	if t.Does != "" && !a.Dry {
		c.Report(t.Does, t.Detail)
	}
	if t.Run != nil {
		return t.Run(c, a)
	}
	return c.Filtered(a.inputs...)
}
