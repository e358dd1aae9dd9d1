package tool

import (
	"slices"
	"strings"

	"agentrelay/classify/action"
)

func init() { register(terminalTools) }

// terminalTools run commands in a terminal of their own.
var terminalTools = []Tool{
	{Names: "tmux byobu", Style: InOrder, Options: "c=shell f=read L= S= T=", Run: runTmux},
	{Names: "screen", Style: Raw, Run: runScreen},
	{Names: "dtach abduco", Style: InOrder, Options: "a= A= c= n= N= e= r=", Run: startsFrom(0)},
	{Names: "xterm uxterm alacritty konsole x-terminal-emulator gnome-terminal", Style: Raw, Run: runTerminal},
}

// A tmuxCommand is a command of tmux that runs something.
type tmuxCommand struct {
	name, alias string
	parse       func([]string) *Args
	run         func(Call, *Args) string
}

var tmuxCommands = []tmuxCommand{
	{"new-session", "new", Options("c= e= f= F= n= s= t= x= y=", InOrder), tmuxStart},
	{"new-window", "neww", Options("c= e= F= n= t=", InOrder), tmuxStart},
	{"split-window", "splitw", Options("c= e= F= l= p= t=", InOrder), tmuxStart},
	{"respawn-pane", "respawnp", Options("c= e= t=", InOrder), tmuxStart},
	{"respawn-window", "respawnw", Options("c= e= t=", InOrder), tmuxStart},
	{"display-popup", "popup", Options("b= c= d= e= h= s= S= t= T= w= x= y=", InOrder), tmuxStart},
	{"run-shell", "run", Options("c= d= t=", InOrder), tmuxStart},
	{"pipe-pane", "pipep", Options("t=", InOrder), tmuxStart},
	{"if-shell", "if", Options("t=", InOrder), func(c Call, a *Args) string { return c.Host.Shell(c, a.Operand(0)) }},
	{"send-keys", "send", Options("c= N= t=", InOrder), tmuxSendKeys},
}

func runTmux(c Call, a *Args) string {
	for words := a.Operands; len(words) > 0; {
		end := slices.Index(words, ";")
		if end < 0 {
			end = len(words)
		}
		for _, command := range tmuxCommands {
			if end > 0 && (words[0] == command.alias || len(words[0]) > len("new") && strings.HasPrefix(command.name, words[0])) {
				command.run(c, command.parse(words[1:end]))
				break
			}
		}
		words = words[min(end+1, len(words)):]
	}
	return action.Unknown
}

func tmuxStart(c Call, a *Args) string {
	c.Dir, c.Stdin = c.Path(a.Value("c")), ""
	c, _ = c.withAssignments(a.Values("e"))
	if len(a.Operands) == 1 {
		return startsAsText(c, a)
	}
	return c.Start(a.Operands)
}

func tmuxSendKeys(c Call, a *Args) string {
	var typed strings.Builder
	for _, key := range a.Operands {
		switch strings.ToLower(key) {
		case "enter", "kpenter", "c-m", "c-j":
			key = "\n"
		case "space":
			key = " "
		}
		typed.WriteString(key)
	}
	return c.typed(typed.String())
}

// typed evaluates keys sent to a terminal. A shell is likely to read them, but
// it may be any program, so they need not parse.
func (c Call) typed(keys string) string {
	c.FromCode, c.Stdin = true, ""
	return c.Host.Shell(c, keys)
}

var screenOptions = Options("S= c= e= h= p= s= t= T= X r,R,x,ls,list,wipe", InOrder)

func runScreen(c Call, a *Args) string {
	words := slices.Clone(a.Operands)
	if i := slices.Index(words, "-Logfile"); i >= 0 && i+1 < len(words) {
		c.Keep(words[i+1])
		words = slices.Delete(words, i, i+2)
	}
	if slices.Contains([]string{"-ls", "-list", "-wipe"}, a.Operand(0)) {
		return action.Unknown
	}
	switch a = screenOptions(words); {
	case a.Has("X") && a.Operand(0) == "stuff":
		return c.typed(strings.NewReplacer(`\n`, "\n", `\r`, "\n", "^M", "\n", "\r", "\n").Replace(a.Operand(1)))
	case a.Has("X") && (a.Operand(0) == "exec" || a.Operand(0) == "screen"):
		return c.startWrapped(a.From(1))
	case a.Has("X", "r"):
		return action.Unknown
	}
	return c.startWrapped(a.Operands)
}

func runTerminal(c Call, a *Args) string {
	i := slices.IndexFunc(a.Operands, func(word string) bool { return word == "-e" || word == "-x" || word == "--" })
	switch {
	case i < 0:
		return action.Unknown
	case len(a.From(i+1)) == 1:
		return c.Host.Shell(c, a.Operand(i+1))
	}
	return c.startWrapped(a.From(i + 1))
}
