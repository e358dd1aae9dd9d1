package tool

import (
	"strings"

	"agentrelay/classify/action"
)

func init() { register(editorTools) }

// editorTools open files for a person, and can be scripted.
var editorTools = []Tool{
	{Names: "vi vim nvim gvim ex", Options: "c= cmd= S=read u= U= i= T= t= w=keep W=write R", Run: runEditor},
	{Names: "nano pico ed red emacs emacsclient micro hx kak joe mcedit", Options: "p= T= eval= f,funcall= l,load=read", Run: runEditor},
	{Names: "view bat batcat", Options: "l,language= r,line-range= H,highlight-line= style= theme= paging= color= c=", Operands: "read..."},
	{Names: "open xdg-open code subl cursor", Options: "a= b=", Run: runOpener},
}

func runEditor(c Call, a *Args) string {
	commands := append(a.Values("c"), a.Values("cmd")...)
	for _, word := range a.Operands {
		switch command, isCommand := strings.CutPrefix(word, "+"); {
		case isCommand:
			commands = append(commands, command)
		case word == "-":
		case a.Has("R"):
			c.Read(word)
		default:
			c.Write(word)
		}
	}
	for _, command := range commands {
		command = strings.TrimPrefix(strings.TrimLeft(command, ": "), "silent ")
		verb, rest, _ := strings.Cut(command, " ")
		switch verb = strings.TrimSuffix(verb, "!"); {
		case strings.HasPrefix(command, "!"):
			c.Host.Shell(c, command[1:])
		case verb == "w" || verb == "wq" || verb == "write" || verb == "saveas":
			c.Write(c.expandHome(rest))
		case verb == "r" || verb == "read" || verb == "e" || verb == "edit":
			c.Read(c.expandHome(rest))
		}
	}
	return action.Unknown
}

func runOpener(c Call, a *Args) string {
	for _, word := range a.Operands {
		if !c.connectIfURL(word) {
			c.Read(word)
		}
	}
	return action.Unknown
}
