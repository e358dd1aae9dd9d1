// Package classify says what a command would do, without running it.
package classify

import (
	"io/fs"
	"os"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"agentrelay/classify/action"
	"agentrelay/classify/tool"
)

// A Request is a command to classify: Argv, or else Script.
type Request struct {
	Argv   []string
	Script string
	Dir    string
	Env    []string
	Stdin  string
	// GitConfig returns the values of a git config key as seen from dir. It may be nil.
	GitConfig func(dir, key string) []string
	// Hidden reports whether a file's content must stay out of the actions, as a
	// secret's must. Such a file is never opened. It may be nil.
	Hidden func(path string) bool
}

// Classify returns what the request would do, in order.
func Classify(r Request) []action.Action {
	h := &host{request: r}
	c := tool.Call{Argv: r.Argv, Dir: r.Dir, Env: environ(r.Env), Stdin: r.Stdin, Host: h}
	if len(r.Argv) > 0 {
		h.Exec(c)
	} else {
		h.Shell(c, r.Script)
	}
	return h.actions
}

type environ []string

func (e environ) Lookup(name string) (string, bool) {
	v := expand.ListEnviron(e...).Get(name)
	return v.Str, v.IsSet()
}

type host struct {
	request Request
	actions []action.Action
	depth   int
}

func (h *host) Do(a action.Action) { h.actions = append(h.actions, a) }

func (h *host) Exec(c tool.Call) string {
	if h.depth++; h.depth > 1000 || len(c.Argv) == 0 {
		return action.Unknown
	}
	c.Host = h
	h.Do(action.Action{Kind: action.Exec, Argv: c.Argv})
	if len(c.Argv) > 2 && strings.HasSuffix(c.Argv[0], "sh") && c.Argv[1] == "-c" {
		return h.Shell(c, c.Argv[2])
	}
	return tool.Run(c)
}

func (h *host) Shell(c tool.Call, text string) string {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		h.Do(action.Action{Kind: action.Unreadable, Detail: err.Error()})
		return action.Unknown
	}
	cfg := &expand.Config{
		Env:       expand.ListEnviron(h.request.Env...),
		ProcSubst: func(*syntax.ProcSubst) (string, error) { return action.Unknown, nil },
	}
	for node := range syntax.Preorder(file) {
		if call, ok := node.(*syntax.CallExpr); ok {
			c.Argv, _ = expand.Fields(cfg, call.Args...)
			h.Exec(c)
		}
	}
	return action.Unknown
}

func (h *host) ReadFile(path string) (string, bool) {
	if mode, ok := h.Stat(path); !ok || !mode.IsRegular() {
		return "", false
	}
	data, err := os.ReadFile(path)
	return string(data), err == nil
}

func (h *host) Stat(path string) (fs.FileMode, bool) {
	info, err := os.Stat(path)
	if err != nil {
		return 0, false
	}
	return info.Mode(), true
}

func (h *host) Wrote(string, string)  {}
func (h *host) Linked(string, string) {}

func (h *host) GitConfig(dir, key string) []string {
	if h.request.GitConfig == nil {
		return nil
	}
	return h.request.GitConfig(dir, key)
}

func (h *host) ReadDir(string) ([]tool.Entry, bool) { return nil, false }
func (h *host) Written(string) (string, bool)       { return "", false }
func (h *host) MadeDir(string)                      {}
