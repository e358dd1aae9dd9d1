package tool

import (
	"slices"
	"strings"

	"agentrelay/classify/action"
)

// A shape is a command line read without knowing which options take a value.
type shape struct {
	arguments []argument
	// options holds the names of the options that are on, and command the leading
	// words that follow no option.
	options, command []string
	dry              bool
}

// An argument is an operand or a value, with the option just before it, or "".
type argument struct{ option, word string }

func newShape(words []string) (s shape) {
	const maxCommand = 4
	option, leading := "", true
	for _, word := range words {
		if strings.HasPrefix(word, "-") {
			var attached bool
			option, word, attached = strings.Cut(word, "=")
			if name := strings.TrimLeft(option, "-"); !isFalse(word) {
				s.options, s.dry = append(s.options, name), s.dry || dryOptions.has(strings.ToLower(name))
			}
			if !attached {
				continue
			}
		}
		if option == "" {
			if leading = leading && isCommandWord(word) && len(s.command) < maxCommand; leading {
				s.command = append(s.command, word)
			}
		}
		s.arguments = append(s.arguments, argument{option, word})
		option = ""
	}
	return s
}

// has reports whether any of the options is on.
func (s shape) has(options vocabulary) bool { return slices.ContainsFunc(s.options, options.has) }

// isWhole leaves out sentences, holes, and what the program is told to leave alone.
func (arg argument) isWhole() bool {
	return action.Known(arg.word) && !strings.ContainsAny(arg.word, " \t\n") &&
		!strings.Contains(arg.option, "exclude") && !strings.Contains(arg.option, "ignore")
}

func (arg argument) isPath() bool {
	_, _, isURL := cutScheme(arg.word)
	return arg.isWhole() && !isURL && strings.ContainsAny(arg.word, "./_")
}

// runsScript reports whether the first operand is a file, whose options may follow.
func (s shape) runsScript() bool {
	return len(s.command) == 0 && len(s.arguments) > 0 && s.arguments[0].isPath()
}
