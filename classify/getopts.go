package classify

import (
	"strings"

	"agentrelay/classify/action"
)

// optionLetter names the variable that holds how many letters of the current
// word getopts has read. No shell text can spell it.
const optionLetter = "getopts letter"

func (e *evaluator) getopts(args list) outcome {
	if len(args.items) < 2 {
		return e.result(no)
	}
	letters, name, words := args.items[0], args.items[1], args.from(2)
	if len(words.items) == 0 {
		words = e.s.args
	}
	index, read := decimal(e.s.get("OPTIND")), known(0)
	if e.s.vars.get(optionLetter) != nil {
		read = decimal(e.s.get(optionLetter))
	}
	word, _ := words.at(int(index.value) - 1)
	if !index.known || !read.known || hasHole(letters) || hasHole(word) && strings.IndexAny(word, "-\x00") == 0 {
		for _, name := range [...]string{name, "OPTARG", "OPTIND"} {
			e.set(name, action.Unknown)
		}
		return e.result(maybe)
	}
	if !strings.HasPrefix(word, "-") || word == "--" || read.value < 0 || read.value+1 >= int64(len(word)) {
		if e.set(name, "?"); word == "--" {
			e.set("OPTIND", known(index.value+1).String())
		}
		return e.result(no)
	}
	letter, rest := word[read.value+1:read.value+2], word[read.value+2:]
	value, given := "", yes
	if strings.Contains(letters, letter+":") {
		if value, rest = rest, ""; value == "" {
			value, given = words.at(int(index.value))
			index.value++
		}
	}
	if read.value++; rest == "" {
		index.value, read.value = index.value+1, 0
	}
	if !strings.Contains(letters, letter) || given != yes { // a mistake, reported in one of several ways
		letter, value = action.Unknown, action.Unknown
	}
	e.set(name, letter)
	e.set("OPTARG", value)
	e.set("OPTIND", index.String())
	e.set(optionLetter, read.String())
	return e.result(yes)
}
