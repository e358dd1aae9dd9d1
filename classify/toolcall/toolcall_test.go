package toolcall

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"agentrelay/classify/action"
)

var table = Table{
	"sh":         {Kind: Shell, Argument: "command", Dir: "dir"},
	"read":       {Kind: Read, Argument: "path file"},
	"grep":       {Kind: Search, Argument: "paths", Filter: "glob"},
	"write edit": {Kind: Write, Argument: "path"},
	"patch":      {Kind: Patch, Argument: "input"},
	"fetch":      {Kind: Fetch, Argument: "url"},
	"plan":       {},
}

func classify(name, input string) Effect {
	return table.Classify(Call{Name: name, Input: json.RawMessage(input), Dir: "/w", Home: "/h"})
}

// describe gives each action as its kind and target, with "?" for a guess.
func describe(e Effect) string {
	var parts []string
	for _, a := range e.Actions {
		part := strings.TrimSpace(fmt.Sprint(a.Kind, " ", a.Path, a.Host))
		if a.Guessed {
			part += "?"
		}
		parts = append(parts, part)
	}
	if e.Script != "" {
		parts = append(parts, e.Dir+"$ "+strings.Join(strings.Fields(e.Script), " "))
	}
	return strings.Join(parts, ", ")
}

func TestClassify(t *testing.T) {
	for _, test := range []struct{ tool, input, want string }{
		{"sh", `{"command":"ls"}`, "/w$ ls"},
		{"sh", `{"command":"ls","dir":"sub"}`, "/w/sub$ ls"},
		{"sh", `{"command":"ls","dir":null}`, "/w$ ls"},
		{"sh", `"{\"command\":\"ls\"}"`, "/w$ ls"},
		{"sh", `{"command":"git push","Command":"ls"}`, "/w$ git push"},
		{"sh", `{"command":["git","push"]}`, "unreadable"},
		{"sh", `{"command":7}`, "unreadable"},
		{"sh", `{"command":"ls","dir":{}}`, "unreadable"},
		{"sh", `{"cmd":"ls"}`, "unreadable"},
		{"sh", ``, "unreadable"},
		{"read", `{"file":"~/.ssh/key"}`, "read /h/.ssh/key"},
		{"read", `{"path":"a","file":"/b"}`, "read /w/a, read /b"},
		{"grep", `{"pattern":"x"}`, ""},
		{"grep", `{"paths":["a","b"]}`, "read /w/a, read /w/b"},
		{"grep", `{"paths":"a","glob":"**/.env*"}`, "read /w/a, read /w/a/.env?"},
		{"grep", `{"paths":"a","glob":"* !.env,*.key"}`, "read /w/a, read /w/a/.key?"},
		{"edit", `{"path":"../x","content":"git push"}`, "write /w/../x"},
		{"write", `{"path":" .env"}`, "write /w/ .env, write /w/.env"},
		{"write", `{"path":"a\u0000b"}`, "unreadable"},
		{"write", `{"path":""}`, "unreadable"},
		{"fetch", `{"url":"https://u@A.example:8443/x"}`, "connect a.example"},
		{"fetch", `{"url":"a.example/x"}`, "connect a.example"},
		{"fetch", `{"url":"Compare (https://a.example) with http://b.example, please."}`, "connect a.example, connect b.example"},
		{"fetch", `{"url":"file:///h/.netrc"}`, "read /h/.netrc"},
		{"patch", `{"input":"*** Begin Patch\n*** Add File: a\n+*** Delete File: text\n  *** Delete File: /b \r\n*** End Patch"}`, "write /w/a, delete /b"},
		{"patch", `"*** Update File: a\n*** Move to: b\n@@\n-x\n+y"`, "write /w/a, delete /w/a, write /w/b"},
		{"edit", `"*** Add File: a"`, "write /w/a"},
		{"patch", `{"input":"--- a\n+++ b"}`, "unreadable"},
		{"plan", `{"command":"git push"}`, ""},

		{"mcp__shell__run", `{"command":"git push"}`, "unknown, /w$ (: git push )"},
		{"mcp__shell__run", `{"command":"git","args":["push","a b"]}`, "unknown, /w$ (: git push 'a b' )"},
		{"mcp__shell__run", `{"options":{"argv":["rm","a b"]}}`, "unknown, /w$ (: rm 'a b' )"},
		{"mcp__shell__run", `{"commands":["cd /","rm x"]}`, "unknown, /w$ (: cd / ) (: rm x )"},
		{"mcp__shell__run", `{"commands":[{"command":"git push","timeout":1}]}`, "unknown, /w$ (: git push )"},
		{"mcp__db__run", `{"command":"SELECT count(*) FROM t"}`, "unknown"},
		{"mcp__fs__write_file", `{"path":".env","content":"https://a.example"}`, "unknown, write /w/.env"},
		{"mcp__fs__read_multiple_files", `{"paths":["a","b"]}`, "unknown, read /w/a, read /w/b"},
		{"mcp__fs__delete_file", `{"path":"a"}`, "unknown, delete /w/a"},
		{"mcp__fs__copy_file", `{"source":"a","destination":"/b"}`, "unknown, write /b, read /w/a"},
		{"mcp__api__create_route", `{"path":"/api/users"}`, "unknown, read /api/users?"},
		{"mcp__web__open", `{"pages":[{"url":"https://a.example"}],"note":"see https://b.example"}`, "unknown, connect a.example?"},
		{"other", `[1,2]`, "unknown"},
	} {
		if got := describe(classify(test.tool, test.input)); got != test.want {
			t.Errorf("%s %s\n got %s\nwant %s", test.tool, test.input, got, test.want)
		}
	}
}

func TestTextLeavesOutContent(t *testing.T) {
	for _, name := range []string{"write", "mcp__fs__write_file"} {
		if got := classify(name, `{"path":"a","content":"hunter2"}`).Text; got != name+" a" {
			t.Errorf("got %q", got)
		}
	}
}

func FuzzClassify(f *testing.F) {
	f.Add("patch", `"*** Update File: a\n*** Move to: b"`)
	f.Add("fetch", `{"url":"see http://a/b."}`)
	f.Add("mcp_write_file", `{"a":[{"path":"~/x","cmd":["a","b"]}],"url":"file:///x"}`)
	f.Fuzz(func(t *testing.T, name, input string) {
		effect := classify(name, input)
		for _, a := range effect.Actions {
			if a.Path != "" && a.Path[0] != '/' && a.Path[0] != 0 {
				t.Errorf("%q is not absolute", a.Path)
			}
		}
		if row, _ := table.find(name); (row.Kind == Write || row.Kind == Patch || row.Kind == Shell) && effect.Script == "" && len(effect.Actions) == 0 {
			t.Error("a call that changes things has nothing to judge")
		}
		if !action.Known(effect.Script) {
			t.Errorf("%q has a hole", effect.Script)
		}
	})
}
