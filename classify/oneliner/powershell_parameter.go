package oneliner

import (
	"cmp"
	"slices"
	"strings"
)

// pipedKey names the argument of a cmdlet that came down the pipeline.
const pipedKey = "|"

// parameterMark is the origin of an argument that is spelled like -Name.
const parameterMark = "-"

// splatted returns the arguments that @name stands for.
func (r *reader) splatted(name string) value {
	return r.spreadOf(r.lookup("$" + strings.ToLower(name[1:])))
}

// commonParameters take a value, in every cmdlet.
var commonParameters = strings.Fields("erroraction ea warningaction errorvariable outvariable")

// cmdlet returns an effect that names its arguments and then does e, unless
// -WhatIf is among them. parameters has three lists, separated by semicolons:
// those that may be given by position, the others that take a value, and switches.
func cmdlet(parameters string, e effect) effect {
	lists := strings.Split(parameters, ";")
	positional := strings.Fields(lists[0])
	valued := slices.Concat(positional, strings.Fields(lists[1]), commonParameters)
	// The switches come first, so that -r and -f mean what they do to rm.
	all := slices.Concat(strings.Fields(lists[2]), valued, []string{"whatif"})
	return func(c call) value {
		c.args = bind(c.args, all, valued)
		for _, name := range positional {
			_, given := (value{items: c.args}).field(name)
			if _, literal := c.option("literalpath", "filepath"); given || literal && name == "path" {
				continue
			}
			if i := slices.IndexFunc(c.args, func(v value) bool { return v.key == "" }); i >= 0 {
				c.args[i].key = name
			}
		}
		if c.flag("whatif") {
			return unknown
		}
		return e(c)
	}
}

// bind gives each "-Name value" and "-Switch" its full name as its key.
func bind(args []value, all, valued []string) []value {
	var bound []value
	for i := 0; i < len(args); i++ {
		arg := args[i]
		if arg.from == parameterMark {
			typed, attached, hasValue := strings.Cut(arg.text[1:], ":")
			name := completed(strings.ToLower(typed), all)
			switch {
			case hasValue:
				arg = text(attached)
			case slices.Contains(valued, name) && i+1 < len(args)-1:
				i++
				arg = args[i]
			default:
				arg = text("1")
			}
			arg.key = name
		}
		bound = append(bound, arg)
	}
	return bound
}

// bindToFunction is bind for a function of the program.
func bindToFunction(fn *function, args []value) []value {
	names := make([]string, len(fn.params))
	for i, param := range fn.params {
		names[i] = strings.TrimPrefix(param.target.from, "$")
	}
	args = bind(append(args, unknown), names, names) // bind expects the pipeline's argument
	for i := range args {
		if args[i].key != "" {
			args[i].key = "$" + args[i].key
		}
	}
	return args[:len(args)-1]
}

// completed returns the name that typed is, or else the first that it starts.
func completed(typed string, names []string) string {
	if i := slices.IndexFunc(names, func(name string) bool { return strings.HasPrefix(name, typed) }); i >= 0 && !slices.Contains(names, typed) {
		return names[i]
	}
	return cmp.Or(typed, parameterMark)
}

// named returns the first of the parameters that was given.
func (c call) named(names ...string) value {
	for _, name := range names {
		if v, ok := (value{items: c.args}).field(name); ok {
			return v.detached()
		}
	}
	return unknown
}

// explicit returns the call without what came down the pipeline.
func (c call) explicit() call { return call{c.reader, c.args[:max(0, len(c.args)-1)]} }
