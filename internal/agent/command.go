package agent

import (
	"path/filepath"
	"slices"
	"strings"
)

// A Command is a command line that starts a known agent.
type Command struct {
	*Profile
	// program is the words that start it, such as "npx", "-y", "@openai/codex".
	program []string
	args    arguments
}

// launchers are the programs that start another, named among their arguments.
// Each has the options that take a value, and may be followed by subcommands.
var launchers = map[string]struct{ valued, subcommands string }{
	"npx":        {valued: "-p --package --registry --prefix --cache"},
	"npm":        {valued: "-p --package --registry --prefix --cache", subcommands: "exec x"},
	"pnpm":       {valued: "--package -C --dir", subcommands: "dlx exec"},
	"pnpx":       {valued: "--package"},
	"yarn":       {valued: "-p --package", subcommands: "dlx exec run"},
	"bunx":       {valued: "-p --package"},
	"bun":        {valued: "-p --package", subcommands: "x run"},
	"node":       {valued: "-r --require --import"},
	"env":        {valued: "-u --unset -C --chdir"},
	"nice":       {valued: "-n --adjustment"},
	"timeout":    {valued: "-k --kill-after -s --signal"},
	"caffeinate": {valued: "-t -w"},
	"stdbuf":     {valued: "-i -o -e"},
	"nohup":      {},
	"time":       {valued: "-f -o"},
}

// Recognize returns the agent that argv starts: by its name, by a path, or through
// a launcher such as npx. It returns nil for any other program.
func Recognize(argv []string) *Command {
	for i := 0; i < len(argv); i = launched(argv, i) {
		p := profileOf(argv[i])
		if p == nil {
			continue
		}
		c := &Command{Profile: p, program: slices.Clone(argv[:i+1]), args: slices.Clone(argv[i+1:])}
		// npm takes any option before a "--" for its own.
		if slices.ContainsFunc(c.program, isNPM) && !slices.Contains(c.program, "--") {
			if end := slices.Index(c.args, "--"); end >= 0 {
				c.args = slices.Delete(c.args, end, end+1)
			}
			c.program = append(c.program, "--")
		}
		return c
	}
	return nil
}

func isNPM(word string) bool { return filepath.Base(word) == "npm" }

// launched returns the index of the program that argv[i] starts, or len(argv).
func launched(argv []string, i int) int {
	launcher, ok := launchers[filepath.Base(argv[i])]
	if !ok {
		return len(argv)
	}
	for i++; i < len(argv); i++ {
		word := argv[i]
		switch {
		case slices.Contains(strings.Fields(launcher.valued), word):
			i++
		case word == "" || strings.ContainsAny(word[:1], "-0123456789") || strings.Contains(word, "="):
		case !slices.Contains(strings.Fields(launcher.subcommands), word):
			return i
		}
	}
	return len(argv)
}

// profileOf returns the agent that word names as a program, a package or a script.
func profileOf(word string) *Profile {
	name := strings.TrimSuffix(filepath.Base(word), ".exe")
	for _, p := range All() {
		if name == p.Name || word == p.Package || strings.HasPrefix(word, p.Package+"@") ||
			strings.Contains(word, "/node_modules/"+p.Package+"/") || strings.HasSuffix(filepath.Dir(word), "/"+p.Name+"/versions") {
			return p
		}
	}
	return nil
}

// Headless reports whether the command works to the end and exits, as against
// holding a conversation.
func (c *Command) Headless() bool { return c.headless(c.args) }

// Works reports whether the command starts a session, as against printing help or
// managing a login.
func (c *Command) Works() bool { return c.args.works() }

func (a arguments) works() bool {
	manages := len(a) > 0 && a[:1].has("login", "logout", "auth", "setup-token", "mcp", "doctor", "update", "upgrade", "help", "version")
	return !manages && !a.has("--help", "-h", "--version", "-v", "-V")
}

// A Turn is one headless start of an agent.
type Turn struct {
	Prompt string
	// Resume is the ID of the session to go on with. It is empty for a new one.
	Resume string
	// SkipPermissions stops it from asking before it acts.
	SkipPermissions bool
	// MaxUSD is what it may spend, if it can be told so. 0 is no limit.
	MaxUSD float64
}

// Unattended returns the command line for one turn, with the owner's own arguments
// kept. The agent then prints JSON lines. Its stdin must be empty.
func (c *Command) Unattended(turn Turn) []string {
	return slices.Concat(c.program, c.unattended(c.args.options(), turn))
}
