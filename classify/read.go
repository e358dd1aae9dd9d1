package classify

import (
	"cmp"
	"slices"
	"strings"

	"agentrelay/classify/action"
	"agentrelay/internal/words"
)

// inputFor returns the input that the -u option of read or mapfile selects.
func (e *evaluator) inputFor(f flags) *input {
	n := decimal(cmp.Or(f['u'], "0"))
	if !n.known {
		n.value = -1
	}
	return e.fds.input(int(n.value))
}

// nextLine takes a line from in, and says whether there was a whole one. A hole
// may be any number of lines, so the last one is never used up.
func (e *evaluator) nextLine(in *input, delimiter string) (string, truth) {
	line, rest, whole := strings.Cut(in.text, delimiter)
	if hasHole(line) && rest == "" {
		return line, maybe
	}
	if e.hurried() && rest != "" {
		in.text = action.AnyOf(strings.Split(strings.TrimSuffix(in.text, delimiter), delimiter)) + action.HoleFor(in.text)
		return in.text, maybe
	}
	in.text = rest
	if hasHole(line) {
		return line, maybe
	}
	return line, truthOf(whole)
}

func (e *evaluator) read(args list) outcome {
	flags, names := cutFlags(args.items, "adinNptu")
	in := e.inputFor(flags)
	var line string
	status := maybe
	switch delimiter, given := flags['d']; {
	case flags.has('n') || flags.has('N') || flags.has('k') || hasHole(delimiter):
		in.text = action.HoleFor(in.text)
		line = in.text
	case given && delimiter == "" && in.document:
		line, in.text, status = in.text, "", no
	default:
		line, status = e.nextLine(in, cmp.Or(delimiter, "\n")[:1])
	}
	if !flags.has('r') && strings.Contains(line, `\`) {
		line = action.HoleFor(line)
	}
	if flags.has('a') {
		words := e.splitLine(line, len(line)+1)
		e.assign(assignment{name: flags['a'], value: list{words, hasHole(line)}, array: true})
	} else if len(names) == 0 {
		e.set("REPLY", line)
	}
	words := list{e.splitLine(line, len(names)), hasHole(line)}
	for i, name := range names {
		word, _ := words.at(i)
		e.set(name, word)
	}
	return e.result(status)
}

// splitLine splits a line at IFS into at most n words. The last takes the rest.
func (e *evaluator) splitLine(line string, n int) (words []string) {
	ifs := e.separators()
	if hasHole(ifs) {
		return []string{action.HoleFor(line)}
	}
	line = strings.TrimFunc(line, func(r rune) bool { return isBlank(r, ifs) })
	for line != "" {
		word, rest, _, _ := cutField(line, ifs)
		if e.charge(fieldCost); len(words) == n-1 && rest != "" {
			return append(words, line)
		}
		words, line = append(words, word), rest
	}
	return words
}

func (e *evaluator) mapfile(args list) outcome {
	flags, names := cutFlags(args.items, "dnOsuCc")
	in := e.inputFor(flags)
	lines := list{loose: hasHole(in.text)}
	for line := range strings.Lines(in.text) {
		if e.charge(fieldCost); flags.has('t') || flags.has('d') {
			line = strings.TrimSuffix(line, "\n")
		}
		lines.items = append(lines.items, line)
	}
	if flags['d'] != "" || flags.has('n') || flags.has('O') || flags.has('s') {
		lines = list{[]string{action.HoleFor(in.text)}, true}
	}
	if !hasHole(in.text) {
		in.text = ""
	}
	e.assign(assignment{name: append(slices.Clip(names), "MAPFILE")[0], value: lines, array: true})
	if flags.has('C') {
		return e.evaluate(flags['C'] + " 0 " + words.Quote(action.AnyOf(lines.items)))
	}
	return e.result(yes)
}
