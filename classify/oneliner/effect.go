package oneliner

import (
	"slices"

	"agentrelay/classify/action"
)

// An effect is what a library call does. It returns the call's result.
type effect func(call) value

// A call is one use of a library function. A method's object is its first argument.
type call struct {
	*reader
	args []value
}

// with returns a call with the given arguments, for one effect to use another.
func (r *reader) with(args ...value) call { return call{r, args} }

// given returns the argument that has one of the names, or else the one at
// position i among those that have none.
func (c call) given(i int, names ...string) (value, bool) {
	if v, ok := (value{items: c.args}).field(names...); ok {
		return v, true
	}
	for _, v := range c.args {
		if v.key == "" {
			if i == 0 {
				return v, true
			}
			i--
		}
	}
	return unknown, false
}

// arg is like given, and is unknown for an argument that is missing.
func (c call) arg(i int, names ...string) value {
	v, _ := c.given(i, names...)
	return v
}

func (c call) last() value { return c.from(max(0, len(c.args)-1)).arg(0) }

// option returns a named argument, or a field of an argument that is a map.
func (c call) option(names ...string) (value, bool) {
	for _, v := range c.args {
		if slices.Contains(names, v.key) {
			return v, true
		}
		if field, ok := v.field(names...); ok && v.key == "" {
			return field, true
		}
	}
	return unknown, false
}

func (c call) flag(names ...string) bool {
	v, _ := c.option(names...)
	return v.isSet()
}

// from returns the call without its first n arguments.
func (c call) from(n int) call { return call{c.reader, c.args[min(n, len(c.args)):]} }

// after is an effect that ignores the first n arguments.
func after(n int, e effect) effect { return func(c call) value { return e(c.from(n)) } }

// gives is an effect with a fixed result.
func gives(v value) effect { return func(call) value { return v } }

// same returns its first argument.
func same(c call) value { return c.arg(0) }

// plain returns the text of its first argument.
func plain(c call) value { return text(c.arg(0).text) }

// makes is an effect that gives e's result a type.
func makes(ref string, e effect) effect {
	return func(c call) value { return objectOf(ref, e(c).text) }
}

func getsEnv(c call) value {
	v := c.getenv(c.arg(0, "key").text)
	if fallback, ok := c.given(1, "default"); ok && v == action.Unknown {
		return fallback
	}
	return text(v)
}

func setsEnv(c call) value {
	c.setenv(c.arg(0).text, c.arg(1).text)
	return unknown
}

func stdin(c call) value { return text(c.Stdin) }

// arguments is the list of the program's arguments, after the given words.
func arguments(first ...string) effect {
	return func(c call) value {
		all := append(slices.Clone(first), c.Args[:min(len(c.Args), maxItems)]...)
		if !c.mayCopy(len(all)) {
			return unknown
		}
		return texts(all)
	}
}

// does is an effect that is one action.
func does(kind action.Kind, detail string) effect {
	return func(c call) value {
		c.host.Do(action.Action{Kind: kind, Detail: detail})
		return unknown
	}
}
