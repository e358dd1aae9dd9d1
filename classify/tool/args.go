package tool

import "slices"

// Args is a parsed command line. Its methods accept any name of an option.
type Args struct {
	// Path holds the subcommands that were matched, as typed.
	Path []string
	// Opts holds the options in order, including those before a subcommand.
	Opts     []Opt
	Operands []string
	// Dashes is the number of operands before "--", or -1 if there was none.
	Dashes int
	// Help means that the program would only print its help or version.
	Help bool
	// Dry means that the program would change nothing.
	Dry bool
	// Unsure means that an option's name contains a hole.
	Unsure bool

	spec   *Spec
	inputs []string // the files that were given the role "read"
}

// An Opt is one use of an option.
type Opt struct {
	// Name is the option's first name in its list, or as typed if unlisted.
	Name string
	// Value is the second value of an option that takes two.
	Value string
	// Before is the index of the first operand that follows the option.
	Before int
	option *option
}

func (a *Args) canonical(name string) string {
	if o := a.spec.find(name); o != nil {
		return o.name
	}
	return name
}

// Has reports whether any of the options was given.
func (a *Args) Has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, ok := a.Lookup(name)
		return ok
	})
}

// On is like Has for options that can be turned off, as in --force=false.
func (a *Args) On(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		value, ok := a.Lookup(name)
		return ok && !isFalse(value)
	})
}

// Lookup returns an option's last value, and whether it was given.
func (a *Args) Lookup(name string) (string, bool) {
	if len(a.Opts) == 0 {
		return "", false
	}
	name = a.canonical(name)
	for _, o := range slices.Backward(a.Opts) {
		if o.Name == name {
			return o.Value, true
		}
	}
	return "", false
}

// Value returns an option's last value, or "".
func (a *Args) Value(name string) string {
	value, _ := a.Lookup(name)
	return value
}

// Values returns all of an option's values, in order.
func (a *Args) Values(name string) []string {
	var values []string
	name = a.canonical(name)
	for _, o := range a.Opts {
		if o.Name == name {
			values = append(values, o.Value)
		}
	}
	return values
}

// Operand returns the operand at i, or "".
func (a *Args) Operand(i int) string {
	if i < 0 || i >= len(a.Operands) {
		return ""
	}
	return a.Operands[i]
}

// From returns the operands from i on.
func (a *Args) From(i int) []string { return a.Operands[min(i, len(a.Operands)):] }
