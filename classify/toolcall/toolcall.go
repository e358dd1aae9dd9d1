// Package toolcall says what a call of one of an agent's tools would do, in the
// same actions as a command's.
//
// A [Table] lists an agent's own tools. A call of one whose arguments can't be
// read is [action.Unreadable]. Any other tool, such as an MCP server's, is
// [action.Opaque], and is judged by the commands, paths and URLs in its arguments.
package toolcall

import (
	"encoding/json"
	"path"
	"strings"

	"agentrelay/classify/action"
	"agentrelay/classify/tool"
	"agentrelay/internal/lazy"
)

// Kind says what a tool does with its main argument.
type Kind int

// The kinds of tool.
const (
	Inert  Kind = iota // touches no file's content and no host
	Shell              // runs it as shell text
	Read               // reads that file
	Search             // reads the files and folders that it lists, if any
	Write              // creates or changes that file
	Patch              // applies it, in the format of OpenAI's apply_patch
	Fetch              // fetches each URL in it
)

// A Tool describes one of an agent's tools.
type Tool struct {
	Kind Kind
	// Argument holds the names that the main argument may have, separated by spaces.
	Argument string
	// Dir names the argument that sets the working folder, if there is one.
	Dir string
	// Filter names the argument whose globs pick the files that a search reads, if there is one.
	Filter string
}

// A Table maps names to tools. A key may hold several names, separated by spaces.
type Table map[string]Tool

func (t Table) find(name string) (Tool, bool) {
	for names, row := range t {
		for known := range strings.FieldsSeq(names) {
			if known == name {
				return row, true
			}
		}
	}
	return Tool{}, false
}

// A Call is one use of a tool.
type Call struct {
	Name string
	// Input is its arguments: a JSON object, or a string that holds one, or the
	// text of a freeform call.
	Input json.RawMessage
	// Dir is the agent's working folder, and Home what "~" stands for.
	Dir, Home string
}

// An Effect is what a call would do.
type Effect struct {
	// Script is shell text that it would run in Dir, for package classify.
	Script, Dir string
	Actions     []action.Action
	// Text is the call for people. It never holds the content of a file.
	Text string
	// Inert is set if there is nothing to judge.
	Inert bool
}

// Classify returns what a call would do.
func (t Table) Classify(c Call) Effect {
	r := reader{Call: c, Effect: Effect{Dir: c.Dir, Text: c.Name}}
	switch row, known := t.find(c.Name); {
	case !known:
		r.unknown()
	case row.Kind == Inert:
		r.Inert = true
	default:
		r.known(row)
	}
	return r.Effect
}

// A reader builds up the effect of a call.
type reader struct {
	Call
	Effect
}

// arguments returns the call's arguments by name. Freeform text has the name "".
func (r *reader) arguments() (byName map[string]json.RawMessage) {
	if json.Unmarshal(r.Input, &byName) == nil {
		return byName
	}
	var text string
	if json.Unmarshal(r.Input, &text) == nil && json.Unmarshal([]byte(text), &byName) == nil {
		return byName
	}
	return map[string]json.RawMessage{"": r.Input}
}

// texts reads a string or a list of strings. Missing and null are an empty list.
func texts(value json.RawMessage) (list []string, ok bool) {
	var one string
	if value == nil || json.Unmarshal(value, &one) == nil && one == "" {
		return nil, true
	} else if one != "" {
		return []string{one}, action.Known(one)
	}
	err := json.Unmarshal(value, &list)
	return list, err == nil && action.Known(strings.Join(list, ""))
}

func (r *reader) known(row Tool) {
	arguments := r.arguments()
	if row.Dir != "" {
		dirs, ok := texts(arguments[row.Dir])
		if !ok || len(dirs) > 1 {
			r.unreadable("its " + row.Dir + " is not a path")
			return
		} else if len(dirs) == 1 {
			r.Effect.Dir = r.path(dirs[0])
		}
	}
	names := strings.Fields(row.Argument)
	// Freeform text is a patch, even where the tool goes by an editor's name.
	if row.Kind == Patch || row.Kind == Write && arguments[""] != nil {
		row.Kind, names = Patch, append(names, "")
	}
	var values []string
	for _, name := range names {
		more, ok := texts(arguments[name])
		if values = append(values, more...); !ok || row.Kind == Shell && len(values) > 1 {
			r.unreadable("its " + names[0] + " is not text")
			return
		}
	}
	if values == nil && row.Kind != Search {
		r.unreadable("its " + names[0] + " is missing")
	}
	for _, value := range values {
		r.use(row.Kind, value)
	}
	if row.Filter != "" {
		globs, _ := texts(arguments[row.Filter])
		r.filter(values, strings.Join(globs, " "))
	}
}

// filter reports the files that a search picks by a glob such as ".env*", which names
// them as well as a path does.
func (r *reader) filter(folders []string, globs string) {
	if folders == nil {
		folders = []string{"."}
	}
	for _, glob := range strings.FieldsFunc(globs, func(c rune) bool { return c == ' ' || c == ',' }) {
		if name := strings.Trim(path.Base(glob), "*"); name != "" && glob[0] != '!' {
			r.mention(glob)
			for _, folder := range folders {
				r.do(action.Action{Kind: action.Read, Path: r.path(folder + "/" + name), Guessed: true})
			}
		}
	}
}

// urls finds the addresses in a prompt, less the punctuation that follows them.
var urls = lazy.Regexp(`(?i)\b[a-z][a-z0-9+.-]*://\S*[^\s.,;:!?)"'>]`)

func (r *reader) use(kind Kind, value string) {
	switch kind {
	case Shell:
		r.Script, r.Text = value, value
	case Read, Search:
		r.onFile(value, action.Action{Kind: action.Read, Recursive: kind == Search})
	case Write:
		r.onFile(value, action.Action{Kind: action.Write})
	case Patch:
		r.patch(value)
	case Fetch:
		found := urls().FindAllString(value, -1)
		if found == nil && !strings.ContainsAny(value, " \t\n") {
			found = []string{value}
		}
		for _, url := range found {
			r.connect(url, false)
		}
	case Inert:
	}
}

func (r *reader) do(a action.Action) {
	a.Argv = []string{r.Name}
	r.Actions = append(r.Actions, a)
}

func (r *reader) unreadable(why string) { r.do(action.Action{Kind: action.Unreadable, Detail: why}) }

// mention adds an operand to the call's text, while that is short.
func (r *reader) mention(operand string) {
	const enough = 1000
	if len(r.Text) < enough && !strings.HasSuffix(r.Text, " "+operand) {
		r.Text += " " + operand
	}
}

func (r *reader) path(name string) string {
	if name == "~" || strings.HasPrefix(name, "~/") {
		return r.Home + name[1:]
	}
	return tool.Call{Dir: r.Effect.Dir}.Path(name)
}

func (r *reader) onFile(name string, a action.Action) {
	r.mention(name)
	a.Path = r.path(name)
	r.do(a)
	// Some agents trim a path before they use it.
	if trimmed := strings.TrimSpace(name); trimmed != name && trimmed != "" {
		a.Path = r.path(trimmed)
		r.do(a)
	}
}

func (r *reader) connect(url string, guessed bool) {
	address := tool.ParseURL(url)
	if address.Scheme == "file" {
		r.onFile(address.Path, action.Action{Kind: action.Read, Guessed: guessed})
	} else if address.Host != "" {
		r.mention(url)
		r.do(action.Action{Kind: action.Connect, Host: address.Host, Port: address.Port, Guessed: guessed})
	}
}
