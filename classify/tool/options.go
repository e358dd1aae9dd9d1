package tool

import (
	"strings"
	"sync"

	"agentrelay/classify/action"
)

// A Spec is a compiled list of options.
type Spec struct {
	options  map[string]*option
	style    Style
	parent   *Spec
	operands layout
	subs     map[string]*Tool
}

type arity uint8

const (
	noValue arity = iota
	attachedValue
	oneValue
	twoValues
)

type option struct {
	name  string // the first of its names
	arity arity
	role  role
}

// Options returns a parser for a list in the form of [Tool.Options], for code
// that parses words outside a row. It is compiled on first use.
func Options(list string, style Style) func(words []string) *Args {
	spec := sync.OnceValue(func() *Spec { return newSpec(list, style, nil) })
	return func(words []string) *Args {
		a := &Args{}
		a.parse(spec(), words)
		return a
	}
}

func newSpec(list string, style Style, parent *Spec) *Spec {
	s := &Spec{options: map[string]*option{}, style: style, parent: parent}
	if parent != nil {
		s.style |= parent.style & (SingleDash | Exact)
	}
	for entry := range strings.FieldsSeq(list) {
		names, tail := entry, ""
		if i := strings.IndexAny(entry[1:], "=:"); i >= 0 {
			names, tail = entry[:i+1], entry[i+1:]
		}
		o := &option{role: roleNamed(strings.TrimLeft(tail, "=?:"))}
		o.name, _, _ = strings.Cut(names, ",")
		switch {
		case strings.HasPrefix(tail, "=="):
			o.arity = twoValues
		case strings.HasPrefix(tail, "=?"):
			o.arity = attachedValue
		case strings.HasPrefix(tail, "="):
			o.arity = oneValue
		}
		for name := range strings.SplitSeq(names, ",") {
			s.options[name] = o
		}
	}
	return s
}

func (s *Spec) find(name string) *option {
	for ; s != nil; s = s.parent {
		if o := s.options[name]; o != nil {
			return o
		}
	}
	return nil
}

// abbreviated returns the only option that has a long name starting with prefix.
func (s *Spec) abbreviated(prefix string) *option {
	if s.style&Exact != 0 || prefix == "" {
		return nil
	}
	var found *option
	for level := s; level != nil; level = level.parent {
		for name, o := range level.options {
			if len(name) < 2 || !strings.HasPrefix(name, prefix) || s.find(name) != o {
				continue
			}
			if found != nil && found != o {
				return nil
			}
			found = o
		}
	}
	return found
}

// parse adds words to a. If it meets a subcommand it stops, and returns that
// row and the words after its name.
func (a *Args) parse(s *Spec, words []string) (*Tool, []string) {
	a.spec, a.Dashes = s, -1
	if s.style&Raw != 0 {
		a.Operands = words
		return nil, nil
	}
	mayBeValue := false // the last word was an option that we don't know
	for len(words) > 0 {
		word := words[0]
		if word == "--" && (s.subs == nil || len(a.Operands) > 0) {
			a.Dashes = len(a.Operands)
			a.Operands = append(a.Operands, words[1:]...)
			break
		}
		if len(word) > 1 && word[0] == '-' {
			words = a.option(word, words[1:])
			mayBeValue = a.endsInUnlisted() && !strings.Contains(word, "=")
			continue
		}
		if s.subs != nil && len(a.Operands) == 0 {
			if sub := s.subs[word]; sub != nil {
				a.Path = append(a.Path, word)
				return sub, words[1:]
			}
			if mayBeValue && s.leadsToSub(words[1:]) {
				words, mayBeValue = words[1:], false
				continue
			}
		}
		if s.style&InOrder != 0 {
			a.Operands = append(a.Operands, words...)
			break
		}
		a.Operands = append(a.Operands, word)
		words = words[1:]
	}
	return nil, nil
}

// leadsToSub reports whether a subcommand or another option comes next.
func (s *Spec) leadsToSub(words []string) bool {
	return len(words) > 0 && (s.subs[words[0]] != nil || s.style&InOrder == 0 && strings.HasPrefix(words[0], "-"))
}

func (a *Args) endsInUnlisted() bool {
	return len(a.Opts) > 0 && a.Opts[len(a.Opts)-1].option == nil
}

// option parses one word that starts with a dash, and returns the words that
// are left after its values.
func (a *Args) option(word string, rest []string) []string {
	switch {
	case word == "--":
		return rest
	case word[1] == '-':
		return a.long(word[2:], rest)
	case a.spec.style&SingleDash != 0:
		return a.long(word[1:], rest)
	}
	for i := 1; i < len(word); i++ {
		if word[i] == 0 {
			a.Unsure = true
			break
		}
		name := word[i : i+1]
		o := a.spec.find(name)
		if o != nil && o.arity != noValue {
			value := word[i+1:]
			if a.spec.style&Exact != 0 {
				value = strings.TrimPrefix(value, "=")
			}
			return a.add(o, name, value, i+1 < len(word), rest)
		}
		a.add(o, name, "", false, nil)
		a.Help = a.Help || word == "-h" && o == nil && (a.spec.subs != nil || a.spec.parent != nil)
	}
	return rest
}

func (a *Args) long(text string, rest []string) []string {
	name, value, attached := strings.Cut(text, "=")
	if !action.Known(name) {
		a.Unsure = true
		return rest
	}
	o := a.spec.find(name)
	if o == nil {
		if negated := a.spec.find(strings.TrimPrefix(name, "no-")); negated != nil && negated.role == roleDry {
			a.Dry = false
		}
		// After a subcommand, --version often takes a value.
		asksVersion := name == "version" && !attached && (len(rest) == 0 || a.spec.parent == nil && len(a.Operands) == 0)
		if name == "help" && !isFalse(value) || asksVersion || name == "h" && a.spec.style&SingleDash != 0 {
			a.Help = true
		} else {
			o = a.spec.abbreviated(name)
		}
	}
	return a.add(o, name, value, attached, rest)
}

// add records an option, which is nil if unlisted, taking its values from rest.
func (a *Args) add(o *option, name, value string, attached bool, rest []string) []string {
	if o == nil {
		a.Opts = append(a.Opts, Opt{Name: name, Value: value})
		return rest
	}
	if o.arity >= oneValue && !attached && len(rest) > 0 {
		value, rest = rest[0], rest[1:]
	}
	if o.arity == twoValues && len(rest) > 0 {
		value, rest = rest[0], rest[1:]
	}
	switch o.role {
	case roleDry:
		if !attached && len(rest) > 0 && rest[0] == "false" { // npm and yargs take this as its value
			value, rest = rest[0], rest[1:]
		}
		a.Dry = !isFalse(value)
	case roleHelp:
		a.Help = true
	}
	a.Opts = append(a.Opts, Opt{Name: o.name, Value: value, Before: len(a.Operands), option: o})
	return rest
}

func isFalse(value string) bool {
	switch value {
	case "false", "False", "FALSE", "0", "no", "none":
		return true
	}
	return false
}
