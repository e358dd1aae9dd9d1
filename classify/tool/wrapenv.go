package tool

import (
	"slices"
	"strings"

	"agentrelay/classify/action"
)

// An editedEnv is an environment with some variables set, or removed where the
// value is nil. Without a base it has no others.
type editedEnv struct {
	base   Env
	values map[string]*string
}

func (e editedEnv) Lookup(name string) (string, bool) {
	switch value, edited := e.values[name]; {
	case value != nil:
		return *value, true
	case edited || e.base == nil:
		return "", false
	}
	return e.base.Lookup(name)
}

func (e editedEnv) Changed(name string) bool {
	_, edited := e.values[name]
	return edited || e.base != nil && e.base.Changed(name)
}

// withAssignments applies the NAME=value words at the start of words, and
// returns the rest.
func (c Call) withAssignments(words []string) (Call, []string) {
	env := editedEnv{c.Env, map[string]*string{}}
	for ; len(words) > 0 && strings.Contains(words[0], "="); words = words[1:] {
		name, value, _ := strings.Cut(words[0], "=")
		env.values[name] = &value
	}
	c.Env = env
	return c, words
}

const envOptions = "i,ignore-environment u,unset= C,chdir=dir S,split-string= a,argv0= P= 0,null"

func runEnv(c Call, a *Args) string {
	words := a.Operands
	if a.Operand(0) == "-" {
		words = words[1:]
	}
	env := editedEnv{c.Env, map[string]*string{}}
	if a.Has("i") || a.Operand(0) == "-" {
		env.base = nil
	}
	for _, name := range a.Values("u") {
		env.values[name] = nil
	}
	c.Env = env
	if at := slices.IndexFunc(c.Argv, startsSplitString); a.Has("S") && at > 0 {
		// What follows -S's value is read again too, options and all.
		rest := c.Argv[at+1:]
		text := a.Values("S")[0]
		if len(rest) > 0 && rest[0] == text {
			rest = rest[1:]
		}
		return c.Start(slices.Concat([]string{"env"}, c.splitString(text), rest))
	}
	c, words = c.withAssignments(words)
	// An unknown word, as from $(cat vars), is far likelier a setting than a program.
	if len(words) > 1 && words[0] == action.Unknown {
		c.Report(action.Opaque, "a word of env that is not known")
		return c.Start(append([]string{"env"}, words[1:]...))
	}
	return c.startWrapped(words)
}

func startsSplitString(word string) bool {
	return strings.HasPrefix(word, "--s") || strings.HasPrefix(word, "-") && strings.HasPrefix(strings.TrimLeft(word[1:], "iv0"), "S")
}

// splitString splits the value of env -S, which knows quotes and ${NAME}.
func (c Call) splitString(text string) []string {
	words := splitQuoted(strings.ReplaceAll(text, `\_`, " "))
	for i, word := range words {
		var b strings.Builder
		for {
			before, rest, _ := strings.Cut(word, "${")
			name, after, closed := strings.Cut(rest, "}")
			if !closed || b.Len() > maxOutput {
				break
			}
			b.WriteString(before + c.Getenv(name))
			word = after
		}
		words[i] = b.String() + word
	}
	return words
}

// splitQuoted splits text at white space, minding quotes and backslashes as
// xargs does. Unlike a shell it knows no operators.
func splitQuoted(text string) (words []string) {
	var word []byte
	var quote byte
	started := false
	for i := 0; i < len(text); i++ {
		switch ch := text[i]; {
		case quote != 0 && ch == quote:
			quote = 0
		case quote != 0:
			word = append(word, ch)
		case ch == '\'' || ch == '"':
			quote, started = ch, true
		case ch == '\\' && i+1 < len(text):
			i++
			word, started = append(word, text[i]), true
		case ch != ' ' && ch != '\t' && ch != '\n':
			word, started = append(word, ch), true
		case started:
			words, word, started = append(words, string(word)), word[:0], false
		}
	}
	if started {
		words = append(words, string(word))
	}
	return words
}
