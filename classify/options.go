package classify

import "strings"

// options is the set of shell options that are on.
type options uint16

const (
	errExit options = 1 << iota
	noUnset
	noGlob
	allExport
	pipeFail
	dotGlob
	nullGlob
	noCaseGlob
	noCaseMatch
	globStar
	lastPipe
	// unseenCode means that code we could not read has run, so that a variable
	// which seems unset may not be.
	unseenCode
)

func (s *state) has(o options) bool { return s.options&o != 0 }

func (e *evaluator) setOption(o options, on bool) {
	if e.s.has(o) != on {
		e.change().options ^= o
	}
}

// optionNamed returns the option that a letter of set, or a name of set -o,
// shopt or setopt, stands for. It is 0 for those that change nothing here.
func optionNamed(name string) options {
	if len(name) > 1 {
		name = strings.ReplaceAll(strings.ToLower(name), "_", "")
	}
	switch name {
	case "e", "errexit":
		return errExit
	case "u", "nounset":
		return noUnset
	case "f", "noglob":
		return noGlob
	case "a", "allexport":
		return allExport
	case "pipefail":
		return pipeFail
	case "dotglob", "globdots":
		return dotGlob
	case "nullglob":
		return nullGlob
	case "nocaseglob":
		return noCaseGlob
	case "nocasematch":
		return noCaseMatch
	case "globstar":
		return globStar
	case "lastpipe":
		return lastPipe
	}
	return 0
}

func (e *evaluator) setOptions(names []string, on bool) outcome {
	for _, name := range names {
		e.setOption(optionNamed(name), on)
	}
	return e.result(yes)
}

func (e *evaluator) shopt(args list) outcome {
	flags, names := cutFlags(args.items, "")
	if !flags.has('s') && !flags.has('u') {
		return e.printsUnknown(maybe)
	}
	return e.setOptions(names, flags.has('s'))
}

func (e *evaluator) setBuiltin(args list) outcome {
	words := args.items
	if len(words) == 0 || len(words) == 1 && strings.TrimLeft(words[0], "-+") == "o" {
		return e.printsUnknown(yes)
	}
	replaces := false
	for !replaces && startsWithOption(words) {
		replaces = words[0] == "--" || words[0] == "-" && len(words) > 1
		words = cutShellOptions(words, func(name string, on bool) {
			e.setOption(optionNamed(name), on)
			if (name == "x" || name == "xtrace") && e.s.vars.get("PS4") != nil {
				e.convert(e.s.get("PS4"), "@P") // tracing expands the prompt
			}
		})
	}
	if replaces || len(words) > 0 {
		e.change().args = list{words, args.loose}
	}
	return e.result(yes)
}

func (e *evaluator) shift(args list) outcome {
	n, all := countArgument(args), e.s.args
	switch {
	case !n.known && len(all.items) > 0:
		e.change().args = list{}.either(all)
		return e.result(maybe)
	case hasHole(all.count()) && n.value >= 0:
		e.change().args = all.from(int(n.value))
		return e.result(maybe)
	case n.value < 0 || n.value > int64(len(all.items)):
		return e.result(no)
	}
	e.change().args = all.from(int(n.value))
	return e.result(yes)
}
