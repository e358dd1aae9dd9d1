package classify

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"agentrelay/internal/words"
)

func (e *evaluator) setAlias(name string, text *string) {
	if text != nil || e.s.aliases.get(name) != nil {
		s := e.change()
		s.aliases = s.aliases.with(name, text)
	}
}

func (e *evaluator) alias(args list) outcome {
	_, words := cutFlags(args.items, "")
	for _, word := range words {
		if name, text, ok := strings.Cut(word, "="); ok {
			e.setAlias(name, &text)
		}
	}
	if len(words) == 0 || !strings.Contains(words[0], "=") {
		return e.printsUnknown(maybe)
	}
	return e.result(yes)
}

func (e *evaluator) unalias(args list) outcome {
	flags, names := cutFlags(args.items, "")
	if flags.has('a') {
		names = slices.Collect(e.s.aliases.names())
	}
	for _, name := range names {
		e.setAlias(name, nil)
	}
	return e.result(maybe)
}

// hash handles hash -p PATH NAME, which makes NAME start another program.
func (e *evaluator) hash(args list) outcome {
	if flags, names := cutFlags(args.items, "p"); flags.has('p') && len(names) > 0 {
		e.setAlias(names[0], new(words.Quote(flags['p'])))
	}
	return e.result(maybe)
}

// aliased evaluates a command with and without the alias for its first word.
// Whether that applies depends on the shell, its options and the line breaks.
func (e *evaluator) aliased(first *syntax.Word, command list) outcome {
	name := command.items[0]
	alias := e.s.aliases.get(name)
	if alias == nil || first.Lit() != name || slices.Contains(e.aliasing, name) {
		return e.dispatch(command)
	}
	text := *alias + " " + words.Join(command.items[1:])
	s := e.s
	return e.branch(true, func() outcome {
		plain := e.dispatch(command)
		aliasing := e.aliasing
		e.s, e.aliasing = s, append(slices.Clip(aliasing), name)
		o := e.evaluate(text)
		e.aliasing = aliasing
		return e.both(plain, o)
	})
}
