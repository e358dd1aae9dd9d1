package agent

import (
	"slices"
	"strings"
)

// arguments are the words after an agent's program. No method changes them.
type arguments []string

// options returns the words before any "--".
func (a arguments) options() arguments {
	if end := slices.Index(a, "--"); end >= 0 {
		a = a[:end]
	}
	return slices.Clip(a)
}

// has reports whether one of the named options or subcommands is given.
func (a arguments) has(names ...string) bool {
	return slices.ContainsFunc(a.options(), func(word string) bool {
		if strings.HasPrefix(word, "-") {
			word, _, _ = strings.Cut(word, "=")
		}
		return slices.Contains(names, word)
	})
}

// take removes each use of an option that has a value. It returns what is left,
// the values, and where in what is left the last of them stood.
func (a arguments) take(names ...string) (rest arguments, values []string, at int) {
	options := a.options()
	for i := 0; i < len(options); i++ {
		name, value, attached := strings.Cut(options[i], "=")
		switch {
		case !slices.Contains(names, name) || !attached && i+1 == len(options):
			rest = append(rest, options[i])
			continue
		case !attached:
			i++
			value = options[i]
		}
		values, at = append(values, value), len(rest)
	}
	return append(rest, a[len(options):]...), values, at
}

// value returns the last value of an option, or "".
func (a arguments) value(names ...string) string {
	if _, values, _ := a.take(names...); len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// set gives an option this value in place of any other. An empty value changes nothing.
func (a arguments) set(value string, names ...string) arguments {
	if value == "" {
		return a
	}
	rest, _, _ := a.take(names...)
	return rest.add(names[0] + "=" + value)
}

// add puts words after the last option.
func (a arguments) add(words ...string) arguments {
	return slices.Concat(a.options(), words, a[len(a.options()):])
}

// ensure adds the first of the named options if wanted, unless one of them is given.
func (a arguments) ensure(wanted bool, names ...string) arguments {
	if !wanted || a.has(names...) {
		return a
	}
	return a.add(names[0])
}

// without drops the first use of any of these words.
func (a arguments) without(words ...string) arguments {
	if i := slices.IndexFunc(a.options(), func(word string) bool { return slices.Contains(words, word) }); i >= 0 {
		return slices.Concat(a[:i], a[i+1:])
	}
	return a
}
