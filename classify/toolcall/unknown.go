package toolcall

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"agentrelay/classify/action"
	"agentrelay/internal/lazy"
	"agentrelay/internal/words"
)

// What the words in the name of a tool or an argument suggest.
var (
	commandWords = strings.Fields("command commands cmd cmdline commandline argv")
	pathWords    = strings.Fields("path paths file files filename filepath dir directory folder source src destination dest target output")
	targetWords  = strings.Fields("destination dest target output to")
	proseWords   = strings.Fields("content contents text body description title message comment query prompt string value")
	fileWords    = strings.Fields("file files filesystem fs directory folder filename filepath")
	writeWords   = strings.Fields("write edit create save append replace patch insert update move rename mkdir")
	deleteWords  = strings.Fields("delete remove rm unlink")
)

var (
	nameParts = lazy.Regexp(`[A-Z]?[a-z]+|[A-Z]+`)
	wholeURL  = lazy.Regexp(`^(?i:https?|wss?|ftps?|file)://\S+$`)
)

// A name is the words of an identifier, in lower case.
type name []string

func split(identifier string) name {
	const longest = 200
	return strings.Fields(strings.ToLower(strings.Join(nameParts().FindAllString(identifier[:min(len(identifier), longest)], -1), " ")))
}

func (n name) has(list []string) bool {
	return slices.ContainsFunc(n, func(word string) bool { return slices.Contains(list, word) })
}

// is looks at the last word alone: a "file_path" is a path, and a "file_text" is not.
func (n name) is(list []string) bool { return len(n) > 0 && slices.Contains(list, n[len(n)-1]) }

// A guesser reads the arguments of a tool that has no row.
type guesser struct {
	*reader
	tool   name
	script strings.Builder
}

func (r *reader) unknown() {
	r.do(action.Action{Kind: action.Opaque, Detail: action.Show(r.Name)})
	g := guesser{reader: r, tool: split(r.Name)}
	g.object(r.arguments(), 0)
	r.Script = g.script.String()
}

// deepest bounds the work, since each level is decoded again.
const deepest = 8

func (g *guesser) object(arguments map[string]json.RawMessage, depth int) {
	for _, key := range slices.Sorted(maps.Keys(arguments)) {
		argument := split(key)
		if !argument.is(commandWords) {
			g.value(argument, arguments[key], depth)
		} else if list, ok := texts(arguments[key]); ok {
			g.command(list, arguments["args"])
		} else {
			g.value(nil, arguments[key], depth) // it may be a list of objects, each with a command
		}
	}
}

func (g *guesser) value(argument name, value json.RawMessage, depth int) {
	var (
		object map[string]json.RawMessage
		list   []json.RawMessage
		text   string
	)
	switch value = bytes.TrimSpace(value); {
	case len(value) == 0 || depth == deepest:
	case value[0] == '{' && json.Unmarshal(value, &object) == nil:
		g.object(object, depth+1)
	case value[0] == '[' && json.Unmarshal(value, &list) == nil:
		for _, item := range list {
			g.value(argument, item, depth+1)
		}
	case argument.is(proseWords) || json.Unmarshal(value, &text) != nil || text == "" || !action.Known(text):
	case wholeURL().MatchString(text):
		g.connect(text, true)
	case argument.is(pathWords) && !strings.Contains(text, "\n"):
		g.file(argument, text)
	}
}

// command takes shell text, or a list of words, or a program with further words.
func (g *guesser) command(list []string, more json.RawMessage) {
	rest, _ := texts(more)
	if len(list) > 1 && !strings.Contains(list[0], " ") {
		list = []string{words.Join(list)}
	}
	if len(list) == 1 && len(rest) > 0 {
		list[0] += " " + words.Join(rest)
	}
	for _, text := range list {
		// Text that no shell would take is a command in some other language.
		if _, err := syntax.NewParser().Parse(strings.NewReader(text), ""); err == nil && action.Known(text) {
			g.mention(text)
			g.script.WriteString("(:\n" + text + "\n)\n")
		}
	}
}

// file reports a path. It is a guess unless the tool is plainly about files, since
// a "path" may as well be a web route.
func (g *guesser) file(argument name, path string) {
	a := action.Action{Kind: action.Read, Guessed: !g.tool.has(fileWords) && !argument.has(fileWords)}
	switch {
	case g.tool.has(deleteWords) && !a.Guessed:
		a.Kind, a.Recursive, a.NoFollow = action.Delete, true, true
	case g.tool.has(writeWords) && !a.Guessed, argument.has(targetWords) && strings.ContainsAny(path, "./") && !a.Guessed:
		a.Kind = action.Write
	}
	g.onFile(path, a)
}
